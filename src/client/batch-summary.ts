import type { BatchRecord, BatchSummary, Ledger, ModelSummary, Tally } from '../contract/batch.js';
import { modelsOf, NO_TALLY, runCount } from '../contract/batch-runs.js';
import { type Model, modelLabel } from '../contract/model.js';
import { ENDED_STATUSES, hasEnded, type Status } from '../contract/run.js';
import { NO_USAGE } from '../contract/usage.js';

function summarizeModel(model: Model | undefined, { counts, steps, activeMs, usd, unpriced }: Tally): ModelSummary {
  const { completed = 0, failed = 0, exhausted = 0, stuck = 0, error = 0, cancelled = 0 } = counts;
  const judged = completed + failed + exhausted + stuck;
  const mean = (sum: number): number | null => (judged > 0 ? sum / judged : null);
  return {
    model: model ? modelLabel(model) : null,
    runs: judged + error + cancelled,
    completed,
    failed: judged - completed,
    errors: error,
    successRate: mean(completed),
    meanSteps: mean(steps),
    meanActiveMs: mean(activeMs),
    usd: unpriced > 0 ? null : usd,
  };
}

export function summarizeBatch(record: BatchRecord, ledger: Ledger | undefined): BatchSummary {
  const { tallies = [], open = [] } = ledger ?? {};
  const count = (status: Status): number =>
    tallies.reduce((sum, { counts }) => sum + (counts[status] ?? 0), 0) +
    open.filter((row) => row.status === status).length;
  const total = runCount(record);
  const ended = ENDED_STATUSES.reduce((sum, status) => sum + count(status), 0);
  const [running, paused, waiting] = [count('running'), count('paused'), count('waiting')];
  // A ledger of an earlier round says how that round ended.
  const current = ledger?.round === record.round ? ledger : undefined;
  const { status = 'queued', reason = null } = current ?? {};
  return {
    id: record.id,
    ...(record.paused && !hasEnded(status) ? { status: 'paused', reason: null } : { status, reason }),
    task: record.job.task,
    createdAt: record.createdAt,
    updatedAt: ledger?.updatedAt ?? record.createdAt,
    total,
    ended,
    counts: {
      queued: total - ended - running - paused - waiting,
      running,
      paused,
      waiting,
      completed: count('completed'),
      failed: count('failed'),
      exhausted: count('exhausted'),
      stuck: count('stuck'),
      cancelled: count('cancelled'),
      error: count('error'),
    },
    open: open.filter(({ problem }) => !problem).map(({ index, id, status }) => ({ index, id, status })),
    usage: ledger?.usage ?? NO_USAGE,
    maxUsd: record.maxUsd ?? null,
    models: modelsOf(record).map((model, slot) => summarizeModel(model, tallies[slot] ?? NO_TALLY)),
    recipe: ledger?.recipe ? { repairs: ledger.recipe.repairs } : null,
    pruned: record.pruned,
  };
}
