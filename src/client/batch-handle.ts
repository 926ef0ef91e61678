import { type BatchRecord, type BatchSummary, type RowResult, rowResultSchema } from '../contract/batch.js';
import { runCount } from '../contract/batch-runs.js';
import { NotFoundError } from '../contract/errors.js';
import type { StoredBatch } from '../store/stored-batch.js';
import { summarizeBatch } from './batch-summary.js';
import type { Client } from './client.js';
import { currentResult } from './summary.js';

const READ_AT_ONCE = 50;

/** One batch, open or ended. It holds nothing but the id. */
export class BatchHandle {
  readonly id: string;

  constructor(
    private readonly client: Client,
    private readonly stored: StoredBatch,
  ) {
    this.id = stored.id;
  }

  async exists(): Promise<boolean> {
    return (await this.stored.record()) !== undefined;
  }

  /** @internal */
  async record(): Promise<BatchRecord> {
    const record = await this.stored.record();
    if (!record) throw new NotFoundError(`There is no batch ${this.id}.`);
    return record;
  }

  async status(): Promise<BatchSummary> {
    return summarizeBatch(await this.record(), await this.stored.ledger());
  }

  /** Where each run stands, in the order of the rows. `from` is an `index`, and counts from 1. */
  async rows({ from = 1, limit = Infinity }: { from?: number; limit?: number } = {}): Promise<RowResult[]> {
    const [record, ledger] = await Promise.all([this.record(), this.stored.ledger()]);
    const read = async (index: number): Promise<RowResult> => {
      const open = ledger?.open.find((row) => row.index === index && !row.problem);
      if (!open)
        return rowResultSchema.parse(
          (await this.stored.result(index)) ?? (await this.stored.blankResult(record, index)),
        );
      const run = this.client.store.run(open.id);
      const [blank, result] = await Promise.all([
        this.stored.blankResult(record, index),
        currentResult(run, await run.state()),
      ]);
      return rowResultSchema.parse({ ...blank, ...result, attempt: open.attempt });
    };
    const last = Math.min(runCount(record), from + limit - 1);
    const rows: RowResult[] = [];
    for (let first = Math.max(1, from); first <= last; first += READ_AT_ONCE) {
      const length = Math.min(READ_AT_ONCE, last - first + 1);
      rows.push(...(await Promise.all(Array.from({ length }, (_, offset) => read(first + offset)))));
    }
    return rows;
  }
}
