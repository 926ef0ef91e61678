import type { Status } from '../contract/status.js';
import type { Backend } from './backend.js';
import { RateLimit } from './rate-limit.js';
import { BATCHES, StoredBatch } from './stored-batch.js';
import { ENDINGS, INDEX, StoredRun } from './stored-run.js';
import { Term } from './worker-names.js';

export class Store {
  private readonly limits = new Map<string, RateLimit>();

  constructor(readonly backend: Backend) {}

  run(id: string): StoredRun {
    return new StoredRun(this.backend, id);
  }

  batch(id: string): StoredBatch {
    return new StoredBatch(this.backend, id);
  }

  rateLimit(account: string): RateLimit {
    const limit = this.limits.get(account) ?? new RateLimit(this.backend, account);
    this.limits.set(account, limit);
    return limit;
  }

  workerTerm(cluster: string, name: string): Promise<Term> {
    return Term.latest(this.backend, cluster, name);
  }

  async batchIds(): Promise<string[]> {
    return (await this.backend.list(BATCHES)).map(decodeURIComponent);
  }

  /** The ids of all runs, newest first. */
  async runIds(): Promise<string[]> {
    const entries = await this.backend.list(INDEX);
    // A claim that was killed leaves an entry of its own.
    return [...new Set(entries.reverse().map((entry) => decodeURIComponent(entry.slice(entry.indexOf('_') + 1))))];
  }

  /** Tells by its id whether a run may have a status. Only one that is known to have ended otherwise may not. */
  async statusSieve(status: Status): Promise<(id: string) => boolean> {
    const endings = new Set((await this.backend.list(ENDINGS)).map(decodeURIComponent));
    const ended = new Set([...endings].map((ending) => ending.slice(0, ending.lastIndexOf('.'))));
    return (id) => !ended.has(id) || endings.has(`${id}.${status}`);
  }
}
