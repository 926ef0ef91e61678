import type { Backend } from './backend.js';
import { BATCHES, StoredBatch } from './stored-batch.js';
import { INDEX, StoredRun } from './stored-run.js';

export class Store {
  constructor(readonly backend: Backend) {}

  run(id: string): StoredRun {
    return new StoredRun(this.backend, id);
  }

  batch(id: string): StoredBatch {
    return new StoredBatch(this.backend, id);
  }

  async batchIds(): Promise<string[]> {
    return (await this.backend.list(BATCHES)).map(decodeURIComponent);
  }

  /** The ids of all runs, newest first. */
  async runIds(): Promise<string[]> {
    const entries = await this.backend.list(INDEX);
    return entries.reverse().map((entry) => decodeURIComponent(entry.slice(entry.indexOf('_') + 1)));
  }
}
