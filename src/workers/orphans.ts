import { type Client, WorkflowNotFoundError } from '@temporalio/client';
import { isPrivateQueue } from '../contract/queues.js';
import type { SessionSpec } from '../host/protocol.js';
import type { Store } from '../store/store.js';

const ASK_MS = 5000;
/** Temporal's `PendingActivityState` of an activity that waits for a worker. */
const SCHEDULED = 1;

async function hasMoved(store: Store, { run, queue, askedAt = 0 }: SessionSpec): Promise<boolean> {
  const { session } = (await store.run(run).state()) ?? {};
  // The store can still name the session before this one.
  return session !== undefined && session.queue !== queue && session.askedAt >= askedAt;
}

/** Whether a session's run is over, has moved to another worker, or has never heard of it and is still looking. */
export async function isOrphan(
  client: Client,
  store: Store,
  spec: SessionSpec,
  isOpening: () => boolean,
): Promise<boolean> {
  try {
    const { status, raw } = await client.withDeadline(Date.now() + ASK_MS, () =>
      client.workflow.getHandle(spec.run).describe(),
    );
    if (status.name !== 'RUNNING' && status.name !== 'CONTINUED_AS_NEW') return true;
    // On a private queue a run never moves, and a retried `open` is sure to come back to this session.
    if (isPrivateQueue(spec.queue) || isOpening()) return false;
    const seeksSession = raw.pendingActivities?.some(
      ({ activityType, state }) => activityType?.name === 'open' && Number(state) === SCHEDULED,
    );
    return seeksSession || (await hasMoved(store, spec));
  } catch (error) {
    if (error instanceof WorkflowNotFoundError) return true;
    throw error;
  }
}
