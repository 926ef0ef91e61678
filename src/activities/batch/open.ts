import { isDeepStrictEqual } from 'node:util';
import { MOST_WAITING, type OpenRow, type Row } from '../../contract/batch.js';
import { isRetried, jobOfRow, modelsOf, placeOf, runCount } from '../../contract/batch-runs.js';
import { UsageError } from '../../contract/errors.js';
import type { Job } from '../../contract/job.js';
import { fillInputs } from '../../contract/placeholders.js';
import { digest } from '../../store/stored.js';
import { modelNeed, withModel } from '../admit.js';
import { type Share, shareOf } from './budget.js';
import type { Pass } from './context.js';
import { count } from './settle.js';

/** While the row that a recipe is to come from waits for a person, this many may be with the model in all. */
const MOST_TEACHERS = 3;
const PLAIN_KEY = /^[\w-]{1,48}$/;

function runIdOf({ record }: Pass, { key }: Row, index: number, attempt: number): string {
  const { repeat, slot } = placeOf(record, index);
  const name = PLAIN_KEY.test(key)
    ? key
    : `${key.replaceAll(/[^\w-]+/g, '_').slice(0, 36)}=${digest(key).slice(0, 10)}`;
  const marks = [
    record.models.length > 0 && `m${slot + 1}`,
    record.repeat > 1 && `r${repeat}`,
    attempt > 1 && `try${attempt}`,
  ];
  return [`${record.id}-${name}`, ...marks].filter(Boolean).join('.');
}

export function isHeld({ status }: OpenRow): boolean {
  return status === 'waiting' || status === 'paused';
}

/** How many more rows may start now. One that waits for a person has given up its place; a paused one keeps it. */
function freePlaces({ record, ledger }: Pass): number {
  const waiting = ledger.open.filter(({ status }) => status === 'waiting').length;
  const isLearning = record.learn && !ledger.recipe;
  // Until a row has ended, nothing says what one costs.
  const isProbing = record.maxUsd !== undefined && !ledger.dearest && !ledger.recipe;
  if (waiting >= (isLearning ? MOST_TEACHERS : MOST_WAITING)) return 0;
  return (isLearning || isProbing ? 1 : record.concurrency) - (ledger.open.length - waiting);
}

/** Past the cap, a recipe that needs no model can still be played, without one. */
function playsFree({ ledger }: Pass, job: Job): boolean {
  return !ledger.recipe?.isPartial && !modelNeed(job);
}

function withShare(job: Job, share: Share | undefined): Job {
  if (share) return { ...job, limits: { ...job.limits, usd: share.limit } };
  return { ...job, model: undefined, planModel: undefined, grounder: undefined, fallback: [] };
}

/** Writes the run's record, or says why the row gets no run. */
async function claim({ context, batch, record }: Pass, id: string, job: Job): Promise<string | undefined> {
  try {
    fillInputs(job);
  } catch (error) {
    if (error instanceof UsageError) return error.message;
    throw error;
  }
  const run = context.store.run(id);
  const { queue, cluster } = record;
  const holder = await run.claim({ job: { ...job, id }, queue, cluster, batch: record.id });
  if (holder.id !== id || holder.batch !== record.id) return `The id ${id} belongs to another run.`;
  // A pass that was killed before it saved the ledger has claimed the id with the row as it was then.
  if (!isDeepStrictEqual([holder.job.inputs, holder.job.task, holder.job.url], [job.inputs, job.task, job.url]))
    return `The row has changed since ${id} was prepared, and was not run. Run it with --retry error.`;
  for (const { blob } of job.files) await run.putBlob(await batch.blob(blob), 'bin');
  return undefined;
}

/** Opens rows while there are places for them. Says so if the cost cap is what holds back the next. */
export async function openRows(pass: Pass): Promise<'capped' | undefined> {
  const { context, batch, record, ledger } = pass;
  for (; ledger.next <= runCount(record) && freePlaces(pass) > 0; ledger.next++) {
    const index = ledger.next;
    if (ledger.open.some((row) => row.index === index)) continue;
    const earlier = await batch.result(index);
    if (earlier && !isRetried(record, earlier)) continue;
    const place = placeOf(record, index);
    const row = await batch.row(record, place.row);
    const recipe = ledger.recipe && (await batch.recipe(ledger.recipe.blob));
    const own = { ...jobOfRow(record.job, row), model: modelsOf(record)[place.slot] };
    // The model that taught the recipe stays at hand to repair it.
    const job = { ...(record.learn ? withModel(own, context.env) : own), recipe };
    const cap = row.problem || (!job.model && recipe && job.fallback.length === 0) ? undefined : record.maxUsd;
    const share = cap === undefined ? undefined : shareOf(cap, record, ledger, freePlaces(pass));
    const mayBeFreed = ledger.open.some(({ reserved }) => reserved > 0);
    if (cap !== undefined && !share && (mayBeFreed || !playsFree(pass, job))) return 'capped';

    const attempt = (earlier?.attempt ?? 0) + 1;
    const id = runIdOf(pass, row, index, attempt);
    const problem = row.problem ?? (await claim(pass, id, cap === undefined ? job : withShare(job, share)));
    if (earlier) count(pass, earlier, -1);
    ledger.open.push({ index, id, attempt, status: 'running', reserved: share?.reserved ?? 0, problem });
  }
  return undefined;
}
