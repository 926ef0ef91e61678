import { activityInfo } from '@temporalio/activity';
import { z } from 'zod';
import { UsageError } from '../contract/errors.js';
import { jobSchema } from '../contract/job.js';
import type { Begun } from '../contract/loop.js';
import { blankResult } from '../contract/result.js';
import { admit } from './admit.js';
import type { AgentContext } from './context.js';
import { STORES_DIFFER } from './jobs.js';
import { webhookOf } from './webhook.js';

interface Beginning {
  run: string;
  execution: string;
  job: unknown;
  /** Our client started the run, so its record must be in the store already. */
  claimed: boolean;
}

/** Validates the job and binds its id to this execution. Throws where the run has no record of its own to end. */
export async function begin(context: AgentContext, input: Beginning): Promise<Begun> {
  const parsed = jobSchema.safeParse(input.job);
  if (!parsed.success) throw new UsageError(`The job is not valid: ${z.prettifyError(parsed.error)}`);
  // A sealed job copied into another workflow must not run again.
  if ((parsed.data.id ?? input.run) !== input.run) throw new UsageError("The job's id is not its workflow's id.");

  const run = context.store.run(input.run);
  const found = await run.record();
  if (!found && input.claimed)
    throw new UsageError(`The agent worker has no record of the run at ${run.location}. ${STORES_DIFFER}`);
  const record = found ?? (await run.claim({ job: parsed.data, queue: activityInfo().taskQueue }));
  const state = await run.state();
  if (state && state.execution !== input.execution)
    throw new UsageError(`The id ${run.id} has been run before, and is never run twice.`);
  if (!state) await run.saveStateInOrder({ execution: input.execution, result: blankResult(run.id) }, 0);

  const notifies = webhookOf(context.env) !== undefined;
  try {
    const rules = await admit(record.job, context);
    return { rules: { ...rules, sealed: context.sealed, notifies } };
  } catch (error) {
    if (error instanceof UsageError) return { refusal: error.message, notifies };
    throw error;
  }
}
