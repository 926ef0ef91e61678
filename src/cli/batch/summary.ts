import type { BatchHandle } from '../../client/batch-handle.js';
import type { BatchSummary, ModelSummary, RowResult } from '../../contract/batch.js';
import { hasEnded } from '../../contract/run.js';
import { NO_USAGE } from '../../contract/usage.js';
import { cost, count, duration, oneLine } from '../../contract/wording.js';
import { table } from '../format.js';
import { type JsonFlag, print } from '../output.js';

const MOST_LISTED = 20;

function modelLine({
  model,
  runs,
  completed,
  failed,
  errors,
  successRate,
  meanSteps,
  meanActiveMs,
  usd,
}: ModelSummary): string[] {
  return [
    model ?? 'none',
    ...[runs, completed, failed, errors].map(String),
    successRate === null ? '-' : `${(successRate * 100).toFixed(1)}%`,
    meanSteps?.toFixed(1) ?? '-',
    meanActiveMs === null ? '-' : duration(meanActiveMs),
    cost({ ...NO_USAGE, usd }),
  ];
}

function batchText(summary: BatchSummary, rows: RowResult[]): string {
  const { id, status, reason, counts, usage, models, recipe, pruned } = summary;
  const tally = Object.entries(counts).flatMap(([name, number]) => (number > 0 ? `${number} ${name}` : []));
  const troubled = rows.filter(
    (row) => row.status === 'waiting' || (hasEnded(row.status) && row.status !== 'completed'),
  );
  const uncertain = rows.filter((row) => row.uncertain).length;
  const heading = ['MODEL', 'RUNS', 'COMPLETED', 'FAILED', 'ERRORS', 'SUCCESS', 'STEPS', 'TIME', 'COST'];
  const isSweep = models.length > 1 || rows.some(({ repeat }) => repeat > 1);
  return [
    `${id}: ${status} (${tally.join(', ')}; ${count(usage.modelCalls, 'model call')}, ${cost(usage)})`,
    reason,
    pruned && 'Its rows have been pruned.',
    !pruned &&
      recipe &&
      recipe.repairs > 0 &&
      `The recipe had ${count(recipe.repairs, 'repair')}. Save it with: steadyhand recipe ${id} -o FILE`,
    table(
      troubled
        .slice(0, MOST_LISTED)
        .map((row) => [row.id ?? `row ${row.row}`, row.status, oneLine(row.reason ?? '', 200)]),
    ),
    troubled.length > MOST_LISTED && `and ${troubled.length - MOST_LISTED} more`,
    uncertain > 0 &&
      `${count(uncertain, 'row')} may have sent an action whose outcome is not known, and only --retry unknown redoes such a row. Look at the site first.`,
    isSweep && table([heading, ...models.map(modelLine)]),
  ]
    .filter(Boolean)
    .join('\n');
}

export async function printBatch(flags: JsonFlag, batch: BatchHandle): Promise<void> {
  const [summary, rows] = await Promise.all([batch.status(), batch.rows()]);
  print(flags, { ...summary, rows }, () => batchText(summary, rows));
}
