import { hasEnded, type RunSummary, type Status } from '../contract/run.js';
import type { Store } from '../store/store.js';
import { summarize } from './summary.js';

const READ_AT_ONCE = 64;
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

interface Traits {
  status: Status;
  text: string;
}

function traitsOf({ status, id, model, task }: RunSummary): Traits {
  return { status, text: `${id}\n${model ?? ''}\n${task.slice(0, SEARCHED_LENGTH)}`.toLowerCase() };
}

/** Finds runs. An ended run never changes, so a filter that is asked again reads only the open runs and its matches. */
export class Listing {
  private ended = new Map<string, Traits>();

  constructor(private readonly store: Store) {}

  async find({ status, search = '', limit = 50, before }: ListOptions): Promise<RunSummary[]> {
    const wanted = search.trim().toLowerCase();
    const fits = (traits: Traits | undefined): boolean =>
      !traits || ((status ?? traits.status) === traits.status && traits.text.includes(wanted));
    const all = await this.store.runIds();
    if (this.ended.size > all.length) this.ended = new Map();
    const ids = all.slice(before === undefined ? 0 : all.indexOf(before) + 1).filter((id) => fits(this.ended.get(id)));
    const found: RunSummary[] = [];
    while (ids.length > 0 && found.length < limit) {
      for (const run of await Promise.all(ids.splice(0, READ_AT_ONCE).map((id) => summarize(this.store.run(id))))) {
        if (!run) continue;
        const traits = traitsOf(run);
        if (hasEnded(run.status)) this.ended.set(run.id, traits);
        if (fits(traits)) found.push(run);
      }
    }
    return found.slice(0, limit);
  }
}
