import { NotFoundError } from '../contract/errors.js';
import { hasEnded, type RunSummary, type Status } from '../contract/run.js';
import { inOrder } from '../local/in-order.js';
import type { Store } from '../store/store.js';
import { summarize } from './summary.js';

const SEARCHED_LENGTH = 2000;

export interface ListOptions {
  status?: Status;
  /** Text that the id, the task or the model must hold, in any letter case. */
  search?: string;
  /** 50 by default. */
  limit?: number;
  /** Only runs older than the run of this id. */
  before?: string;
}

function textOf({ id, model, task }: RunSummary): string {
  return `${id}\n${model ?? ''}\n${task.slice(0, SEARCHED_LENGTH)}`.toLowerCase();
}

/** Finds runs. An ended run never changes, so a later search reads only the open runs and its matches. */
export class Listing {
  private readonly texts = new Map<string, string>();

  constructor(private readonly store: Store) {}

  async find({ status, search = '', limit = 50, before }: ListOptions): Promise<RunSummary[]> {
    const wanted = search.trim().toLowerCase();
    const [all, mayHaveStatus] = await Promise.all([this.store.runIds(), status && this.store.statusSieve(status)]);
    if (this.texts.size > all.length) this.texts.clear();
    const first = before === undefined ? 0 : all.indexOf(before) + 1;
    if (before !== undefined && first === 0) throw new NotFoundError(`The run ${before} is not on the list.`);
    const mayFit = (id: string): boolean =>
      (mayHaveStatus?.(id) ?? true) && (this.texts.get(id)?.includes(wanted) ?? true);
    const found: RunSummary[] = [];
    for await (const run of inOrder(all.slice(first).filter(mayFit), (id) => summarize(this.store.run(id)))) {
      if (found.length >= limit) break;
      if (!run || run.pruned) continue;
      const text = wanted && textOf(run);
      if (text && hasEnded(run.status)) this.texts.set(run.id, text);
      if ((status ?? run.status) === run.status && text.includes(wanted)) found.push(run);
    }
    return found;
  }
}
