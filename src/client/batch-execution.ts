import { WorkflowFailedError } from '@temporalio/client';
import type { BatchRecord } from '../contract/batch.js';
import { BATCH_WORKFLOW } from '../contract/batch-runs.js';
import { clip } from '../contract/describe.js';
import { messageOf } from '../contract/errors.js';
import { WORKFLOW_TASK_TIMEOUT_MS } from '../contract/queues.js';
import { requireOwnCluster, type Temporal } from '../temporal/connect.js';

/** Starts a batch's workflow unless it is running. All that it needs is in the store, so that is always safe. */
export async function startWorkflow(temporal: Temporal, record: BatchRecord): Promise<void> {
  requireOwnCluster(temporal, record);
  await temporal.client.workflow.start(BATCH_WORKFLOW, {
    workflowId: record.id,
    taskQueue: record.queue,
    workflowIdConflictPolicy: 'USE_EXISTING',
    workflowTaskTimeout: WORKFLOW_TASK_TIMEOUT_MS,
    staticSummary: clip(record.job.task, 150),
  });
}

/** Waits until the workflow has closed or the server is out of reach. Throws if the workflow failed or was terminated. */
export async function workflowLeft({ client }: Temporal, id: string, signal: AbortSignal): Promise<void> {
  try {
    await client.withAbortSignal(signal, () => client.workflow.getHandle(id).result());
  } catch (error) {
    if (error instanceof WorkflowFailedError)
      throw new Error(
        `The workflow of the batch ${id} was ended: ${messageOf(error.cause ?? error)}. Start the batch again to go on.`,
      );
  }
}
