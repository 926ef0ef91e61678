import type { Backend } from './backend.js';
import { INDEX, StoredRun } from './stored-run.js';

export class Store {
  constructor(readonly backend: Backend) {}

  run(id: string): StoredRun {
    return new StoredRun(this.backend, id);
  }

  /** The ids of all runs, newest first. */
  async runIds(): Promise<string[]> {
    const entries = await this.backend.list(INDEX);
    return entries.reverse().map((entry) => decodeURIComponent(entry.slice(entry.indexOf('_') + 1)));
  }
}
