import { isDeepStrictEqual } from 'node:util';
import type { BatchRecord, Row } from '../contract/batch.js';
import { isRetried, placeOf } from '../contract/batch-runs.js';
import { UsageError } from '../contract/errors.js';
import { modelLabel } from '../contract/model.js';
import { hasEnded } from '../contract/run.js';
import type { Store } from '../store/store.js';
import type { StoredBatch } from '../store/stored-batch.js';
import type { PreparedBatch } from './prepare-batch.js';
import { columnKey } from './rows-file.js';

function refuse(id: string, why: string): never {
  throw new UsageError(
    `The batch ${id} exists, and ${why}. If this is new work, give it a new id: every row is then done.`,
  );
}

/** What gives a result its meaning. Limits, checks, a recipe and a single model may change from call to call. */
function identityOf({
  job,
  key,
  models,
  repeat,
}: Pick<BatchRecord, 'job' | 'key' | 'models' | 'repeat'>): Record<string, unknown> {
  const { task, url, inputs } = job;
  return { task, url, inputs, key: key && columnKey(key), models: models.map(modelLabel), repeat };
}

function contentOf({ inputs, task, url, setup, check }: Row): unknown {
  return JSON.parse(JSON.stringify({ inputs, task, url, setup, check }));
}

/** The rows that have a run which will not be replaced, and so must stay as they are. */
async function boundRows(stored: StoredBatch, record: BatchRecord): Promise<Set<number>> {
  const bound = new Set((await stored.ledger())?.open.map(({ index }) => placeOf(record, index).row));
  for await (const result of stored.results()) {
    if (result.status === 'completed' || !isRetried(record, result)) bound.add(result.row);
  }
  return bound;
}

/** The rows in the order in which the batch has them, and then the new ones. */
async function mergeRows(stored: StoredBatch, earlier: BatchRecord, next: BatchRecord, rows: Row[]): Promise<Row[]> {
  const unplaced = new Map(rows.map((row) => [row.key, row]));
  const merged: Row[] = [];
  let bound: Set<number> | undefined;
  for (let number = 1; number <= earlier.rows; number++) {
    const before = await stored.row(earlier, number);
    const row = unplaced.get(before.key);
    unplaced.delete(before.key);
    // A row that had no key cannot be recognised once it has one.
    if (!row && !(before.problem && earlier.key))
      refuse(stored.id, `its row ${before.key} is no longer among the rows`);
    merged.push(row ?? before);
    if (!row || isDeepStrictEqual(contentOf(before), contentOf(row))) continue;
    bound ??= await boundRows(stored, next);
    if (bound.has(number)) {
      refuse(
        stored.id,
        `its row ${before.key} has changed since it was begun. Only a row that did not complete may change, with --retry and its status`,
      );
    }
  }
  return [...merged, ...unplaced.values()];
}

/** Writes the batch's record: its first, or the next round of the one that has its id. */
export async function submitBatch(
  store: Store,
  prepared: PreparedBatch,
  queue: string,
  cluster: string,
): Promise<void> {
  const { uploads, rows: given, retry: statuses, ...settings } = prepared;
  const { id } = prepared;
  if (await store.run(id).record()) throw new UsageError(`The id ${id} belongs to a run. Choose a new one.`);
  const stored = store.batch(id);
  const save = async (rows: Row[]): Promise<Pick<BatchRecord, 'rows' | 'pages'>> => {
    for (const bytes of uploads) await stored.putBlob(bytes, 'bin');
    return { rows: rows.length, pages: await stored.putRows(rows) };
  };
  const earlier = await stored.record();
  if (!earlier) {
    if (statuses.length > 0)
      throw new UsageError(
        `There is no batch ${id} to retry. Give the id of the earlier batch, or leave out --retry to do every row.`,
      );
    const first = { ...settings, ...(await save(given)), version: 1, queue, cluster, round: 1 } as const;
    const isNew = await stored.claim({ ...first, createdAt: new Date().toISOString() });
    return isNew ? undefined : submitBatch(store, prepared, queue, cluster);
  }

  if (earlier.pruned) refuse(id, 'has been pruned');
  const [was, now] = [identityOf(earlier), identityOf(prepared)];
  const changed = Object.keys(now).find((field) => !isDeepStrictEqual(was[field], now[field]));
  if (changed) refuse(id, `was begun with ${changed} ${JSON.stringify(was[changed] ?? null)}`);
  if (earlier.queue !== queue) refuse(id, 'was started in another way: by the command, or by the library');
  if (earlier.cluster !== cluster) refuse(id, `is on another Temporal server (${earlier.cluster})`);

  const ledger = await stored.ledger();
  if (settings.maxUsd && ledger?.usage.usd === null)
    refuse(id, 'has used a model with no known price, so no cap can be kept');
  const isUnderWay = !earlier.cancelled && !(ledger?.round === earlier.round && hasEnded(ledger.status));
  const round = earlier.round + 1;
  // A retry that was killed goes on, and does not redo what it has redone.
  const goesOn = isUnderWay && (statuses.length === 0 || isDeepStrictEqual(statuses, earlier.retry?.statuses));
  const next: BatchRecord = {
    ...earlier,
    ...settings,
    // Leaving out the cap must not lift it.
    maxUsd: settings.maxUsd ?? earlier.maxUsd,
    learn: settings.learn || earlier.learn,
    retry: goesOn ? earlier.retry : { statuses, round },
    cancelled: undefined,
    round,
  };
  await stored.saveRecord({ ...next, ...(await save(await mergeRows(stored, earlier, next, given))) });
}
