import {
  ApplicationFailure,
  CancellationScope,
  defineQuery,
  defineUpdate,
  setHandler,
  workflowInfo,
} from '@temporalio/workflow';
import type { Session } from '../contract/loop.js';
import type { RunResult } from '../contract/run.js';
import { STATUS, STEPS, TAKE_OVER, type TakeoverInput, type TakeoverView } from '../contract/steering.js';
import type { Step } from '../contract/step.js';
import type { Run } from './context.js';
import { onQueue } from './proxies.js';

const PAGE = 20;
/** Well short of Temporal's limit of 51,200, which would end the run. */
const MOST_EVENTS = 30_000;

function sessionToTakeOver(run: Run | undefined): Session {
  const { status } = run?.state.result ?? {};
  const isIdle = status === 'waiting' || (status === 'paused' && run?.steering.paused);
  if (!run?.state.session || !isIdle || workflowInfo().historyLength > MOST_EVENTS) {
    throw ApplicationFailure.nonRetryable('The screen can be used only while the run is paused or waiting.', 'Refused');
  }
  return run.state.session;
}

/** The queries, and a person's use of the screen. They can arrive before the run has begun. */
export function answerQueries(blank: RunResult, current: () => Run | undefined): void {
  setHandler(defineQuery<RunResult>(STATUS), () => current()?.state.result ?? blank);
  setHandler(defineQuery<Step[], [{ before?: number; limit?: number }?]>(STEPS), (page) =>
    (current()?.state.latest ?? [])
      .filter(({ index }) => index < (page?.before ?? Infinity))
      .slice(-(page?.limit ?? PAGE)),
  );
  let inputs = 0;
  setHandler(
    defineUpdate<TakeoverView, [TakeoverInput?]>(TAKE_OVER),
    (input) => {
      const run = current();
      const session = sessionToTakeOver(run);
      if (input?.action) run?.steering.interrupt();
      const key = `person-${workflowInfo().runId}-${++inputs}`;
      const { takeOver } = onQueue(session.queue, {
        scheduleToCloseTimeout: '30s',
        summary: 'A person uses the screen',
      });
      return CancellationScope.nonCancellable(() => takeOver({ session, key, action: input?.action }));
    },
    { validator: (_input?: TakeoverInput) => void sessionToTakeOver(current()) },
  );
}
