import { hasEnded, type Status } from '../contract/run.js';
import { mapInOrder } from '../local/in-order.js';
import type { Store } from '../store/store.js';
import { summarizeBatch } from './batch-summary.js';

/** The ids of what was pruned. */
export interface Pruned {
  runs: string[];
  batches: string[];
}

export async function prune(store: Store, endedBefore: Date): Promise<Pruned> {
  const isOld = (status: Status, updatedAt: string): boolean => hasEnded(status) && new Date(updatedAt) < endedBefore;

  async function pruneRun(id: string): Promise<string | []> {
    const run = store.run(id);
    const state = await run.state();
    const record = state && isOld(state.result.status, state.updatedAt) && (await run.record());
    if (!record) return [];
    // A parked batch has yet to read this row's steps, which say whether it is safe to redo.
    if (record.batch && (await store.batch(record.batch).ledger())?.open.some((row) => row.id === id)) return [];
    await run.prune(record, state);
    return id;
  }

  async function pruneBatch(id: string): Promise<string | []> {
    const batch = store.batch(id);
    const record = await batch.record();
    if (!record) return [];
    const { status, updatedAt } = summarizeBatch(record, await batch.ledger());
    if (!isOld(status, updatedAt)) return [];
    // Again if it is marked already, since a kill may have come before its rows were gone.
    await batch.prune(record);
    return record.pruned ? [] : id;
  }

  return {
    runs: (await mapInOrder(await store.runIds(), pruneRun)).flat(),
    batches: (await mapInOrder(await store.batchIds(), pruneBatch)).flat(),
  };
}
