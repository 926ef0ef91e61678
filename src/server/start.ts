import type { Client } from '../client/client.js';
import { mapPaths, parseJob, prepareJob } from '../client/prepare.js';
import { UsageError } from '../contract/errors.js';
import type { Job } from '../contract/job.js';
import { SHARED_QUEUE } from '../contract/queues.js';
import type { RunSummary } from '../contract/run.js';

/** The run exists, but is not in a state that allows the call. */
export class ConflictError extends UsageError {
  override name = 'ConflictError';
}

export function asConflict(error: unknown): never {
  throw error instanceof UsageError && error.name === 'UsageError' ? new ConflictError(error.message) : error;
}

function refusePath(path: string): never {
  throw new UsageError(
    `The job names the local file ${JSON.stringify(path)}, and a job sent here may name none. Give a recipe inline and a prompt as engine.template; for uploads, use \`steadyhand start\`.`,
  );
}

async function check(job: Job): Promise<void> {
  await (await import('../workers/preflight.js')).checkForAnyWorker(job);
}

/** Submits a job from a caller who may not read this machine's files. If its id exists, this is that run. */
export async function startUntrusted(client: Client, job: unknown): Promise<{ run: RunSummary; isNew: boolean }> {
  const { id } = mapPaths(parseJob(job), refusePath);
  const prepared = await prepareJob(job);
  await check(prepared.job);
  const isNew = id === undefined || !(await client.run(id).exists());
  const run = await client.submit(prepared, SHARED_QUEUE).catch(asConflict);
  return { run: await run.status(), isNew };
}
