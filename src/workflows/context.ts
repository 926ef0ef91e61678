import { getExternalWorkflowHandle, setCurrentDetails, workflowInfo } from '@temporalio/workflow';
import { isPrivateQueue } from '../contract/queues.js';
import type { RunResult, Status } from '../contract/run.js';
import type { Step } from '../contract/step.js';
import { bookkeeping, notifying } from './proxies.js';
import type { State } from './state.js';
import type { Steering } from './steering.js';

/** How a subtask keeps its run's queries current. */
export const MIRROR = 'mirror';
export type Mirrored = Pick<State, 'result' | 'session'> & { step?: Step };
const LATEST_STEPS = 100;

export interface Run {
  state: State;
  steering: Steering;
  /** Notifications under way. The execution waits for them before it closes. */
  pending: Promise<unknown>[];
}

export function isPrivate(): boolean {
  return isPrivateQueue(workflowInfo().taskQueue);
}

/** Adds a step to those that the `steps` query shows, or replaces the one of its index. */
export function addLatest(state: State, step: Step): void {
  state.latest = [...state.latest.filter(({ index }) => index < step.index), step].slice(-LATEST_STEPS);
}

export function mirror({ state, steering }: Run): void {
  const { mind, result, session, latest } = state;
  const news: Mirrored = { result, session, step: latest.at(-1) };
  if (mind.subtask) steering.send(getExternalWorkflowHandle(result.id), MIRROR, news);
}

/** Stores where the run stands. The `last` report of an execution keeps its history as well. */
export async function report(run: Run, status: Status, reason: string | null = null, last = false): Promise<void> {
  const { state } = run;
  Object.assign(state.result, { status, reason });
  setCurrentDetails(status);
  mirror(run);
  await (last ? bookkeeping.finish : bookkeeping.report)({
    execution: state.execution,
    model: state.rules.agents.find(({ model }) => model)?.model ?? undefined,
    sealingKey: state.session?.sealingKey,
    session: state.session && { queue: state.session.queue, askedAt: state.session.askedAt },
    result: state.result,
    latest: state.latest.at(-1),
  });
}

/** A command that is its own worker stays until this is over, so it tries for half a minute and not for half an hour. */
export function sendNotification(result: RunResult): Promise<void> {
  return notifying(isPrivate() ? 6 : 15)
    .notify(result)
    .catch(() => undefined);
}

export function notify({ state, pending }: Run): void {
  if (state.rules.notifies) pending.push(sendNotification(state.result));
}
