// How a batch's rows, models and repeats become runs, and how their results add up.
import type { BatchRecord, Row, RowResult, Tally } from './batch.js';
import type { Job } from './job.js';
import type { Model } from './model.js';

export const BATCH_WORKFLOW = 'batchRun';

export const NO_TALLY: Tally = { counts: {}, steps: 0, activeMs: 0, usd: 0, unpriced: 0 };

type Shape = Pick<BatchRecord, 'rows' | 'models' | 'repeat'>;

export function modelsOf({ models, job }: BatchRecord): (Model | undefined)[] {
  return models.length > 0 ? models : [job.model];
}

export function runCount({ rows, models, repeat }: Shape): number {
  return rows * repeat * Math.max(1, models.length);
}

/** The models take turns, so that a sweep that is cut short has tried them on the same rows. `slot` counts from 0. */
export function placeOf({ models, repeat }: Shape, index: number): { row: number; repeat: number; slot: number } {
  const width = Math.max(1, models.length);
  const turn = Math.floor((index - 1) / width);
  return { row: Math.floor(turn / repeat) + 1, repeat: (turn % repeat) + 1, slot: (index - 1) % width };
}

/** The tally with a result added, or with a `sign` of -1, taken out again. */
export function tallied(tally: Tally, { status, steps, activeMs, usage }: RowResult, sign: 1 | -1): Tally {
  const weight = status === 'error' || status === 'cancelled' ? 0 : sign;
  return {
    counts: { ...tally.counts, [status]: (tally.counts[status] ?? 0) + sign },
    steps: tally.steps + weight * steps,
    activeMs: tally.activeMs + weight * activeMs,
    usd: Math.round((tally.usd + sign * (usage.usd ?? 0)) * 1e9) / 1e9,
    unpriced: tally.unpriced + (usage.usd === null ? sign : 0),
  };
}

export function isRetried({ retry }: Pick<BatchRecord, 'retry'>, result: RowResult & { round: number }): boolean {
  if (!retry || result.round >= retry.round) return false;
  return retry.statuses.some((status) => status === (result.uncertain ? 'unknown' : result.status));
}

export function jobOfRow(job: Job, row: Row): Job {
  const { task = job.task, url = job.url, setup = job.setup, check = job.check } = row;
  return { ...job, task, url, setup, check, inputs: { ...job.inputs, ...row.inputs } };
}
