import { WorkflowNotFoundError } from '@temporalio/client';
import { type OpenRow, type RowResult, rowResultSchema } from '../../contract/batch.js';
import { NO_TALLY, placeOf, tallied } from '../../contract/batch-runs.js';
import { hasEnded, type RunResult } from '../../contract/run.js';
import { sumUsage } from '../../contract/usage.js';
import { readSteps } from '../../store/recording.js';
import type { StoredRun } from '../../store/stored-run.js';
import { noteCost } from './budget.js';
import type { Pass } from './context.js';
import { learnFrom } from './learn.js';

const CUT_OFF = 'The workflow was ended from outside.';

export function count({ record, ledger }: Pass, result: RowResult, sign: 1 | -1): void {
  const { slot } = placeOf(record, result.index);
  ledger.tallies[slot] = tallied(ledger.tallies[slot] ?? NO_TALLY, result, sign);
}

export async function isClosed({ context }: Pass, id: string): Promise<boolean> {
  try {
    const { status } = await context.client.workflow.getHandle(id).describe();
    return status.name !== 'RUNNING' && status.name !== 'CONTINUED_AS_NEW';
  } catch (error) {
    if (error instanceof WorkflowNotFoundError) return true;
    throw error;
  }
}

async function isUncertain(run: StoredRun, { status }: RunResult): Promise<boolean> {
  if (status === 'completed') return false;
  const state = await run.state();
  if (state?.cutOff || state?.pruned) return true;
  return (await readSteps(run)).some(({ actions }) => actions.some(({ outcome }) => outcome === 'unknown'));
}

async function close(pass: Pass, row: OpenRow, outcome: Partial<RowResult>): Promise<void> {
  const { batch, record, ledger } = pass;
  const result = rowResultSchema.parse({
    ...(await batch.blankResult(record, row.index)),
    ...outcome,
    attempt: row.attempt,
  });
  await batch.saveResult(result, record.round);
  count(pass, result, 1);
  ledger.usage = sumUsage([ledger.usage, result.usage]);
  ledger.open = ledger.open.filter((other) => other !== row);
}

/** Brings the open rows up to date, and closes those that have ended. A `thorough` look asks Temporal as well. */
export async function settleRows(pass: Pass, thorough: boolean): Promise<void> {
  const { context, ledger } = pass;
  const read = async (row: OpenRow): Promise<{ row: OpenRow; run: StoredRun; result?: RunResult }> => {
    const run = context.store.run(row.id);
    if (row.problem) return { row, run };
    if (thorough && (await isClosed(pass, run.id))) await run.endCutOff(CUT_OFF);
    return { row, run, result: (await run.state())?.result };
  };
  for (const { row, run, result } of await Promise.all(ledger.open.map(read))) {
    if (row.problem) await close(pass, row, { status: 'error', reason: row.problem });
    if (!result) continue;
    if (!hasEnded(result.status)) {
      // A run is queued for a moment at its start, which is not worth an entry in the batch's history.
      row.status = result.status === 'queued' ? 'running' : result.status;
      continue;
    }
    if (result.status === 'completed' && result.usage.modelCalls > 0) await learnFrom(pass, run);
    if (result.status !== 'error' || result.usage.modelCalls > 0) noteCost(ledger, result.usage);
    await close(pass, row, { ...result, uncertain: await isUncertain(run, result) });
    ledger.closing.push(row.id);
  }
}
