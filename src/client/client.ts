import { randomBytes } from 'node:crypto';
import { isDeepStrictEqual } from 'node:util';
import type { BatchSummary } from '../contract/batch.js';
import { UsageError } from '../contract/errors.js';
import type { JobInput } from '../contract/job.js';
import { SHARED_QUEUE } from '../contract/queues.js';
import type { RunSummary } from '../contract/run.js';
import { loadDotEnv } from '../local/dot-env.js';
import { mapInOrder } from '../local/in-order.js';
import { openStore } from '../store/open.js';
import type { Store } from '../store/store.js';
import type { Temporal } from '../temporal/connect.js';
import { BatchHandle } from './batch-handle.js';
import { Listing, type ListOptions } from './listing.js';
import { type PreparedJob, prepareJob } from './prepare.js';
import type { BatchJob, BatchOptions, BatchRows, PreparedBatch } from './prepare-batch.js';
import { type Pruned, prune } from './prune.js';
import { RunHandle } from './run-handle.js';

export interface ConnectOptions {
  /** Hears of slow first-time work, such as fetching Temporal. */
  say?(this: void, message: string): void;
}

/** Sorts by time, and is short enough to type. */
export function newId(prefix = 'run'): string {
  return `${prefix}-${new Date().toISOString().slice(0, 10).replaceAll('-', '')}-${randomBytes(4).toString('hex')}`;
}

/** Starts, follows and steers runs. Reading needs only the store, so Temporal is not reached until it has to be. */
export class Client {
  private connection: Promise<Temporal> | undefined;
  private readonly listing: Listing;

  constructor(
    /** @internal */
    readonly store: Store,
    private readonly options: ConnectOptions,
  ) {
    this.listing = new Listing(store);
  }

  /** Submits a job to the shared queues. If its id exists, this is that run, and nothing is done again. */
  async start(job: JobInput): Promise<RunHandle> {
    return this.submit(await prepareJob(job), SHARED_QUEUE);
  }

  /** @internal */
  async submit({ job, uploads }: PreparedJob, queue: string): Promise<RunHandle> {
    const id = job.id ?? newId();
    const stored = this.store.run(id);
    let record = await stored.record();
    if (!record) {
      if (await this.batch(id).exists()) throw new UsageError(`The id ${id} belongs to a batch. Choose a new one.`);
      const { cluster } = await this.temporal();
      await Promise.all(uploads.map((bytes) => stored.putBlob(bytes, 'bin')));
      record = await stored.claim({ job: { ...job, id }, queue, cluster });
    }
    if (!isDeepStrictEqual([record.job.task, record.job.inputs, record.job.url], [job.task, job.inputs, job.url])) {
      throw new UsageError(`The id ${id} belongs to another job, and an id is never run twice. Choose a new one.`);
    }
    const run = this.run(id);
    await run.ensureStarted();
    return run;
  }

  run(id: string): RunHandle {
    return new RunHandle(this, this.store.run(id));
  }

  /** Submits one run a row to the shared queues. If the batch's id exists, only what is left of it is done. */
  async startBatch(job: BatchJob, rows: BatchRows, options: BatchOptions = {}): Promise<BatchHandle> {
    const { prepareBatch } = await import('./prepare-batch.js');
    const prepared = await prepareBatch(job, rows, options);
    await this.recordBatch(prepared, SHARED_QUEUE);
    const batch = this.batch(prepared.id);
    await batch.ensureStarted();
    return batch;
  }

  /** @internal */
  async recordBatch(prepared: PreparedBatch, queue: string): Promise<void> {
    const [{ submitBatch }, { cluster }] = await Promise.all([import('./submit-batch.js'), this.temporal()]);
    await submitBatch(this.store, prepared, queue, cluster);
    await this.batch(prepared.id).resume();
  }

  batch(id: string): BatchHandle {
    return new BatchHandle(this, this.store.batch(id));
  }

  /** Batches, newest first. */
  async listBatches(): Promise<BatchSummary[]> {
    const found = await mapInOrder(await this.store.batchIds(), async (id) => {
      const record = await this.store.batch(id).record();
      return record && !record.pruned ? this.batch(id).status() : [];
    });
    return found.flat().sort((a, b) => b.createdAt.localeCompare(a.createdAt));
  }

  /** Runs, newest first. */
  list(options: ListOptions = {}): Promise<RunSummary[]> {
    return this.listing.find(options);
  }

  /** Deletes the steps and files of the runs, and the rows of the batches, that ended before a time. Ids stay claimed. */
  prune(endedBefore: Date): Promise<Pruned> {
    return prune(this.store, endedBefore);
  }

  /** @internal */
  temporal(): Promise<Temporal> {
    this.connection ??= import('../temporal/connect.js')
      .then(({ connectTemporal }) => connectTemporal(this.options))
      .catch((error: unknown) => {
        this.connection = undefined;
        throw error;
      });
    return this.connection;
  }

  async close(): Promise<void> {
    const connection = this.connection;
    this.connection = undefined;
    await connection?.then(
      (temporal) => temporal.close(),
      () => undefined,
    );
  }
}

/** Reads `.env`, and opens the store and the Temporal server that the environment selects. */
export async function connect(options: ConnectOptions = {}): Promise<Client> {
  loadDotEnv();
  return new Client(await openStore(), options);
}
