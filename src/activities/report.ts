import { activityInfo } from '@temporalio/activity';
import proto from '@temporalio/proto';
import type { RunState } from '../contract/run.js';
import type { Step } from '../contract/step.js';
import type { AgentContext } from './context.js';

interface Report extends Omit<RunState, 'version' | 'updatedAt'> {
  /** It may not be in the store yet. */
  latest?: Step;
}

/** Writes where the run stands to the store, where `status` and `list` read it with no worker. */
export async function report({ store }: AgentContext, { latest, ...state }: Report): Promise<void> {
  const run = store.run(state.result.id);
  // First, so that whoever sees that the run has ended finds all of its steps.
  if (latest) await run.saveStep(latest);
  await run.saveStateInOrder(state, activityInfo().scheduledTimestampMs);
}

/** The last report of a workflow execution. It also keeps the execution's history, which Temporal will delete. */
export async function finish(context: AgentContext, last: Report): Promise<void> {
  const { workflowId = '', runId = '' } = activityInfo().workflowExecution ?? {};
  const history = await context.client.workflow.getHandle(workflowId, runId).fetchHistory();
  await context.store
    .run(last.result.id)
    .saveHistory(workflowId, runId, proto.temporal.api.history.v1.History.encode(history).finish());
  await report(context, last);
}
