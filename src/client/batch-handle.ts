import { setTimeout as sleep } from 'node:timers/promises';
import { type BatchRecord, type BatchSummary, type RowResult, rowResultSchema } from '../contract/batch.js';
import { runCount } from '../contract/batch-runs.js';
import { NotFoundError, UsageError } from '../contract/errors.js';
import type { Recipe } from '../contract/recipe.js';
import { hasEnded } from '../contract/run.js';
import { mapInOrder, range } from '../local/in-order.js';
import type { StoredBatch } from '../store/stored-batch.js';
import { summarizeBatch } from './batch-summary.js';
import type { Client } from './client.js';
import type { RunHandle } from './run-handle.js';
import { currentResult } from './summary.js';

const POLL_MS = 200;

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

  /** Where each run stands, in the order of the rows. `from` is an `index`, and counts from 1. Empty once pruned. */
  async rows({ from = 1, limit = Infinity }: { from?: number; limit?: number } = {}): Promise<RowResult[]> {
    const [record, ledger] = await Promise.all([this.record(), this.stored.ledger()]);
    if (record.pruned) return [];
    const read = async (index: number): Promise<RowResult> => {
      const open = ledger?.open.find((row) => row.index === index && !row.problem);
      if (!open)
        return rowResultSchema.parse(
          (await this.stored.result(index)) ?? (await this.stored.blankResult(record, index)),
        );
      const run = this.client.store.run(open.id);
      const blank = await this.stored.blankResult(record, index);
      const result = await currentResult(run, await run.state());
      return rowResultSchema.parse({ ...blank, ...result, attempt: open.attempt });
    };
    return mapInOrder(range(Math.max(1, from), Math.min(runCount(record), from + limit - 1)), read);
  }

  /** Where the batch stands, each time that changes. The last is its result. */
  async *progress({ signal }: { signal?: AbortSignal } = {}): AsyncGenerator<BatchSummary> {
    const left = new AbortController();
    let watching: Promise<void> | undefined;
    let failure: { error: unknown } | undefined;
    try {
      for (let shown = ''; !signal?.aborted; ) {
        const summary = await this.status();
        const version = `${summary.updatedAt} ${summary.status}`;
        if (version !== shown) yield summary;
        shown = version;
        if (hasEnded(summary.status)) return;
        watching ??= this.keepStarted(left.signal).catch((error: unknown) => void (failure = { error }));
        await sleep(POLL_MS);
        if (failure) throw failure.error;
      }
    } finally {
      left.abort();
    }
  }

  /** Waits for the batch to end. */
  async result(): Promise<BatchSummary> {
    let last = await this.status();
    for await (const summary of this.progress()) last = summary;
    return last;
  }

  /** The recipe that the rows play, with its repairs. */
  async recipe(): Promise<Recipe> {
    if ((await this.record()).pruned) throw new UsageError(`The batch ${this.id} has been pruned.`);
    const blob = (await this.stored.ledger())?.recipe?.blob;
    if (!blob) throw new NotFoundError(`The batch ${this.id} has no recipe.`);
    return this.stored.recipe(blob);
  }

  /** Pauses the open rows, and starts no other until `resume`. It needs no worker. */
  async pause(): Promise<void> {
    await this.mark({ paused: true });
    await this.steerRows((run) => run.pause());
  }

  async resume(): Promise<void> {
    if (!(await this.record()).paused) return;
    await this.steerRows((run) => run.resume());
    await this.stored.saveRecord({ ...(await this.record()), paused: undefined });
  }

  /** Cancels the open rows, and starts no other. It needs no worker. */
  async cancel(): Promise<void> {
    await this.mark({ cancelled: true, paused: undefined });
    await this.steerRows((run) => run.cancel());
  }

  /** @internal */
  async ensureStarted(): Promise<void> {
    const [temporal, { startWorkflow }] = await Promise.all([this.client.temporal(), import('./batch-execution.js')]);
    await startWorkflow(temporal, await this.record());
  }

  /** @internal The workflow has a little left to do once the result is stored. */
  async closed(signal = new AbortController().signal): Promise<void> {
    const [temporal, { workflowLeft }] = await Promise.all([this.client.temporal(), import('./batch-execution.js')]);
    await workflowLeft(temporal, this.id, signal);
  }

  private async mark(fields: Pick<BatchRecord, 'paused' | 'cancelled'>): Promise<void> {
    const { status } = await this.status();
    if (hasEnded(status)) throw new UsageError(`The batch ${this.id} has already ended as ${status}.`);
    await this.stored.saveRecord({ ...(await this.record()), ...fields });
  }

  /** The batch does this too, but a worker that comes back might send a row's next action first. */
  private async steerRows(send: (run: RunHandle) => Promise<void>): Promise<void> {
    const record = await this.record();
    const { open } = summarizeBatch(record, await this.stored.ledger());
    if (open.length === 0) return;
    // First, since the wrong server must not pass for a row that has ended.
    const { requireOwnCluster } = await import('../temporal/connect.js');
    requireOwnCluster(await this.client.temporal(), record);
    await mapInOrder(open, ({ id }) =>
      send(this.client.run(id)).catch((error: unknown) => {
        // The row has just ended, or is yet to be started.
        if (!(error instanceof UsageError)) throw error;
      }),
    );
  }

  /** A workflow can close just as the next round is written, and a kill can come before it is started at all. */
  private async keepStarted(signal: AbortSignal): Promise<void> {
    for (;;) {
      await this.closed(signal);
      if (signal.aborted || hasEnded((await this.status()).status)) return;
      await this.ensureStarted().catch((error: unknown) => {
        if (error instanceof UsageError) throw error;
      });
      await sleep(POLL_MS);
    }
  }
}
