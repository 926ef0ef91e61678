import { ApplicationFailure } from '@temporalio/common';
import type { Temporal } from '../temporal/connect.js';

/** Temporal's `PendingActivityState` of an activity that a worker has taken. */
const STARTED = 2;

/**
 * Tells Temporal that the last worker of a private queue is dead, which it would take some seconds to find out.
 * Only the holder of the queue's lock knows that. Each call is a shortcut, so one that fails does no harm.
 */
export async function wake(temporal: Temporal, workflowId: string): Promise<void> {
  const { client, namespace } = temporal;
  const description = await client.workflow
    .getHandle(workflowId)
    .describe()
    .catch(() => undefined);
  if (!description) return;
  const { runId, raw } = description;
  const lost = ApplicationFailure.create({ message: 'Its worker was killed.', nextRetryDelay: 1 });
  await client.workflowService
    .resetStickyTaskQueue({ namespace, execution: { workflowId, runId } })
    .catch(() => undefined);
  await Promise.allSettled([
    ...(raw.pendingActivities ?? [])
      .filter(({ state }) => Number(state) === STARTED)
      .map(({ activityId }) => client.activity.fail({ workflowId, runId, activityId: activityId ?? '' }, lost)),
    ...(raw.pendingChildren ?? []).map((child) => wake(temporal, child.workflowId ?? '')),
  ]);
}
