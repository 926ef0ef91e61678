import { type Client, WorkflowNotFoundError } from '@temporalio/client';
import { isPrivateQueue } from '../contract/queues.js';
import type { SessionSpec } from '../host/protocol.js';

const ASK_MS = 5000;
/** Temporal's `PendingActivityState` of an activity that waits for a worker. */
const SCHEDULED = 1;

/** Whether a session's run is over, or is still looking for a session and so has never heard of this one. */
export async function isOrphan(client: Client, spec: SessionSpec, isOpening: () => boolean): Promise<boolean> {
  try {
    const { status, raw } = await client.withDeadline(Date.now() + ASK_MS, () =>
      client.workflow.getHandle(spec.run).describe(),
    );
    if (status.name !== 'RUNNING' && status.name !== 'CONTINUED_AS_NEW') return true;
    const seeksSession = raw.pendingActivities?.some(
      ({ activityType, state }) => activityType?.name === 'open' && Number(state) === SCHEDULED,
    );
    // On a private queue the retried `open` is sure to come back to this session.
    return Boolean(seeksSession) && !isPrivateQueue(spec.queue) && !isOpening();
  } catch (error) {
    if (error instanceof WorkflowNotFoundError) return true;
    throw error;
  }
}
