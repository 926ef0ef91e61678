import { CancellationScope, continueAsNew, proxyActivities, startChild, workflowInfo } from '@temporalio/workflow';
import type { AgentActivities } from '../activities/index.js';
import type { Ledger } from '../contract/batch.js';
import { WORKFLOW_TASK_TIMEOUT_MS } from '../contract/queues.js';
import { RUN_WORKFLOW } from '../contract/steering.js';
import { UNTIL_STORED } from './proxies.js';

/** A few dozen rows. Each pass holds a ledger, and all must replay within a workflow task's time-out. */
const ROLL_OVER_EVENTS = 600;

// A pass that has opened rows must be heard out, or nobody would start them.
const { advanceBatch } = proxyActivities<AgentActivities>({
  ...UNTIL_STORED,
  cancellationType: 'WAIT_CANCELLATION_COMPLETED',
});

/** The run takes its job from its record, so a batch's history holds no row. */
async function startRow(id: string): Promise<void> {
  try {
    await startChild(RUN_WORKFLOW, {
      workflowId: id,
      args: [{ id, task: 'The job is in the store.' }, { claimed: true }],
      parentClosePolicy: 'ABANDON',
      workflowIdReusePolicy: 'REJECT_DUPLICATE',
      workflowTaskTimeout: WORKFLOW_TASK_TIMEOUT_MS,
    });
  } catch (error) {
    if (!(error instanceof Error && error.name === 'WorkflowExecutionAlreadyStartedError')) throw error;
  }
}

/** One child run for each row of the batch that the store keeps under this workflow's id. */
export async function batchRun(carried?: { ledger?: Ledger; cancelled?: boolean }): Promise<void> {
  const { workflowId: id, continuedFromExecutionRunId } = workflowInfo();
  let { ledger, cancelled = false } = (continuedFromExecutionRunId && carried) || {};
  let watch = new CancellationScope();
  CancellationScope.current().cancelRequested.catch(() => {
    cancelled = true;
    watch.cancel();
  });

  await CancellationScope.nonCancellable(async () => {
    while (workflowInfo().historyLength < ROLL_OVER_EVENTS && !workflowInfo().continueAsNewSuggested) {
      const started = new Set(ledger?.open.map((row) => row.id));
      watch = new CancellationScope();
      const next = await watch
        .run(() => advanceBatch({ id, ledger, cancelled }))
        .catch((error: unknown) => {
          // If its worker dies, an activity that was being cancelled ends as a time-out.
          if (!watch.consideredCancelled) throw error;
        });
      if (!next) continue;
      ledger = next;
      if (next.status !== 'running' && next.status !== 'waiting') return;
      await Promise.all(next.open.filter((row) => !row.problem && !started.has(row.id)).map((row) => startRow(row.id)));
    }
    await continueAsNew<typeof batchRun>({ ledger, cancelled });
  });
}
