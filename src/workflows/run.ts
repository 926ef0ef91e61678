import {
  allHandlersFinished,
  ApplicationFailure,
  CancellationScope,
  condition,
  continueAsNew,
  TemporalFailure,
  workflowInfo,
} from '@temporalio/workflow';
import { messageOf } from '../contract/errors.js';
import type { Begun } from '../contract/loop.js';
import { blankResult } from '../contract/result.js';
import type { RunResult } from '../contract/run.js';
import { notify, type Run, report, sendNotification } from './context.js';
import { answerQueries } from './handlers.js';
import { loop } from './loop.js';
import { bookkeeping, causeOf } from './proxies.js';
import { closeSession } from './session.js';
import { type Ending, newState, type State } from './state.js';
import { Steering } from './steering.js';
import { portable } from './subtask.js';

/** The second argument, which a plain Temporal client leaves out. */
interface Start {
  claimed?: boolean;
  carried?: State;
}

/** Runs the loop. A fault that its retries did not mend is an ending like any other. */
async function loopToEnd(run: Run): Promise<Ending | 'roll-over'> {
  try {
    return await loop(run);
  } catch (error) {
    // Anything else is a bug in this code. Temporal then holds the run until a mended worker arrives.
    if (!(error instanceof TemporalFailure)) throw error;
    return run.steering.cancelled ? { status: 'cancelled' } : { status: 'error', reason: messageOf(causeOf(error)) };
  }
}

async function end(run: Run, { status, reason, answer, output }: Ending): Promise<RunResult> {
  const { result } = run.state;
  result.waiting = undefined;
  result.status = 'running';
  await closeSession(run);
  result.answer = answer ?? (status === 'completed' ? null : result.answer);
  result.output = output ?? null;
  await report(run, status, reason ?? null, true);
  notify(run);
  await Promise.all(run.pending);
  await condition(allHandlersFinished);
  return result;
}

async function begin(job: unknown, claimed: boolean): Promise<Begun> {
  const { workflowId, firstExecutionRunId } = workflowInfo();
  return bookkeeping
    .begin({ run: workflowId, execution: firstExecutionRunId, job, claimed })
    .catch((error: unknown) => {
      throw ApplicationFailure.nonRetryable(messageOf(causeOf(error)), 'Refused');
    });
}

/** One run of a job, from its first look to its result. */
export async function agentRun(job: unknown, start?: Start): Promise<RunResult> {
  const { workflowId, firstExecutionRunId, continuedFromExecutionRunId } = workflowInfo();
  const carried = continuedFromExecutionRunId ? start?.carried : undefined;
  const steering = new Steering(carried);
  const blank = blankResult(workflowId);
  let run: Run | undefined;
  answerQueries(blank, () => run);

  // A cancel is a flag that the loop reads, so that the step in flight is recorded and the session closed.
  return CancellationScope.nonCancellable(async () => {
    const begun = carried ?? (await begin(job, start?.claimed === true));
    if ('refusal' in begun) {
      const result = { ...blank, status: 'error', reason: begun.refusal } as const;
      await bookkeeping.finish({ execution: firstExecutionRunId, result });
      if (begun.notifies) await sendNotification(result);
      return result;
    }
    steering.sealed = begun.rules.sealed;
    run = { state: carried ?? newState(firstExecutionRunId, begun.rules, blank), steering, pending: [] };
    const ending = await loopToEnd(run);
    if (ending !== 'roll-over') return end(run, ending);

    await report(run, run.state.result.status, null, true);
    await Promise.all(run.pending);
    await condition(allHandlersFinished);
    if (steering.cancelled) return end(run, { status: 'cancelled' });
    return continueAsNew<typeof agentRun>(null, { carried: portable(run) });
  });
}

/** One subtask of a planned run: the same loop on the same session, with a mind of its own. */
export async function subtaskRun(state: State): Promise<{ state: State; ending: Ending }> {
  const { parent } = workflowInfo();
  if (!parent || parent.workflowId !== state?.result.id)
    throw ApplicationFailure.nonRetryable('Only a run starts a subtask.', 'Refused');
  const run: Run = { state, steering: new Steering(), pending: [] };
  return CancellationScope.nonCancellable(async () => {
    const ending = await loopToEnd(run);
    await report(run, 'running', null, true);
    await Promise.all([...run.pending, run.steering.sent]);
    return { state: portable(run), ending: ending === 'roll-over' ? { status: 'exhausted', ofTask: true } : ending };
  });
}
