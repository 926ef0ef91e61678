import type { Client } from './client/client.js';
import type { WorkerOptions, Workers } from './workers/shared.js';

export type { BatchHandle } from './client/batch-handle.js';
export { type Client, type ConnectOptions, connect } from './client/client.js';
export type { ListOptions } from './client/listing.js';
export type { ExportFormat } from './client/export/formats.js';
export type { BatchJob, BatchOptions, BatchRows } from './client/prepare-batch.js';
export type { Pruned } from './client/prune.js';
export type { RunEvent, RunHandle, VerdictOptions } from './client/run-handle.js';
export type { Action, ActionResult, PerformedAction, Target } from './contract/action.js';
export type { BatchSummary, ModelSummary, RowResult } from './contract/batch.js';
export { NotFoundError, UsageError } from './contract/errors.js';
export type { Job, JobInput } from './contract/job.js';
export type { Recipe } from './contract/recipe.js';
export type { PersonRequest, RunFile, RunResult, RunSummary, Status } from './contract/run.js';
export type { Step, Usage } from './contract/step.js';
export { sealedDataConverter } from './temporal/codec.js';
export type { WorkerOptions, Workers };

/** Serves the shared queues in this process, so that a script needs no second terminal. */
export async function startWorkers(client: Client, options?: WorkerOptions): Promise<Workers> {
  // A program that only starts and reads runs never loads the worker's native code.
  return (await import('./workers/shared.js')).startWorkers(client, options);
}
