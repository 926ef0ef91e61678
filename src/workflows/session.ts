import { TimeoutFailure, workflowInfo } from '@temporalio/workflow';
import type { PlatformActivities } from '../activities/index.js';
import { type Screen, SESSION_GONE, type Session } from '../contract/loop.js';
import type { Needs } from '../contract/observation.js';
import { platformQueue } from '../contract/queues.js';
import { isPrivate, type Run, report } from './context.js';
import { causeOf, isFailure, onQueue } from './proxies.js';
import { currentAgent, nextKey, takeIn, tell } from './state.js';

/** If the worker is away for longer, it closes the session itself when it is back. */
const CLOSE_WITHIN_MS = 15_000;

/** Waits for a seat on a worker of the run's platform, and takes the first look. */
export async function openSession(run: Run): Promise<undefined> {
  const { state, steering } = run;
  const { platform } = state.rules;
  const resumeAt = state.result.steps === 0 ? undefined : { url: state.lastUrl };
  // Once a worker has begun to open it, the run must hear of the session, or nobody would close it.
  const { open } = onQueue(isPrivate() ? workflowInfo().taskQueue : platformQueue(platform), {
    cancellationType: 'WAIT_CANCELLATION_COMPLETED',
  });
  const opening = { run: state.result.id, key: `${state.execution}/${nextKey(state)}`, resumeAt };
  const [session] = await Promise.all([
    steering.unless(
      () => steering.cancelled,
      () => open(opening),
    ),
    report(run, 'queued', `Waiting for a ${platform} worker with a free seat.`),
  ]);
  state.session = session;
  if (session) await Promise.all([report(run, 'running'), look(run, currentAgent(state).needs)]);
  return undefined;
}

function isUnanswered(error: unknown): boolean {
  const cause = causeOf(error);
  return cause instanceof TimeoutFailure && cause.timeoutType === 'SCHEDULE_TO_START';
}

/** Calls the worker that holds the session. If that worker or the session is lost, there is no result and no session. */
export async function onDevice<T>(
  { state }: Run,
  summary: string,
  call: (device: PlatformActivities, session: Session) => Promise<T>,
): Promise<T | undefined> {
  const { session } = state;
  if (!session) return undefined;
  const { queue, lostAfterMs } = session;
  const device = onQueue(queue, { summary, scheduleToStartTimeout: lostAfterMs && lostAfterMs / 2 });
  try {
    // In two halves, since an outage of the server runs out a time-out too, however well the worker is.
    return await call(device, session).catch((error: unknown) => {
      if (!isUnanswered(error)) throw error;
      return call(device, { ...session, isUnconfirmed: true });
    });
  } catch (error) {
    if (!isUnanswered(error) && !isFailure(error, SESSION_GONE)) throw error;
    state.session = state.screen = undefined;
    tell(state, 'The machine that held the screen was lost. This is a new session: logins and unsaved input are gone.');
    return undefined;
  }
}

export async function look(run: Run, needs: Needs): Promise<Screen | undefined> {
  const seen = await onDevice(run, 'Look', (device, session) => device.observe({ session, needs }));
  return seen && takeIn(run.state, seen);
}

export async function closeSession({ state }: Run): Promise<void> {
  const { session, result } = state;
  const queue = isPrivate() ? workflowInfo().taskQueue : session?.queue;
  if (!queue) return;
  const { close } = onQueue(queue, { scheduleToStartTimeout: isPrivate() ? undefined : CLOSE_WITHIN_MS });
  // The result stands even if the session cannot be closed now.
  result.files.push(...(await close({ run: result.id, session }).catch(() => [])));
  state.session = undefined;
}
