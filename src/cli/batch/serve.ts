import { rm } from 'node:fs/promises';
import type { BatchHandle } from '../../client/batch-handle.js';
import type { Client } from '../../client/client.js';
import { MOST_WAITING } from '../../contract/batch.js';
import { modelsOf } from '../../contract/batch-runs.js';
import type { Job } from '../../contract/job.js';
import { inputsNamed } from '../../contract/placeholders.js';
import { isPrivateQueue } from '../../contract/queues.js';
import { hasEnded } from '../../contract/run.js';
import type { DeviceOptions } from '../../workers/options.js';
import { ownFolder } from '../../workers/own-queue.js';
import type { JsonFlag } from '../output.js';
import { asOwnWorker, getReady, type OwnWork, recallSettings } from '../own-worker.js';
import { followBatch } from './progress.js';
import { printBatch } from './summary.js';

/** The job as any row would have it, for the checks that do not depend on the row. */
export function sampleJob(job: Job, maxUsd: number | undefined): Job {
  const inputs = Object.fromEntries(inputsNamed(job).map((name) => [name, 'x']));
  const url = job.url?.includes('{{') ? undefined : job.url;
  return { ...job, inputs, url, limits: { ...job.limits, usd: job.limits.usd ?? maxUsd } };
}

/** Is the batch's worker until it ends. */
export async function serveBatch(
  client: Client,
  batch: BatchHandle,
  options: DeviceOptions,
  { isResumed, goOn }: Pick<OwnWork, 'isResumed' | 'goOn'>,
): Promise<void> {
  const [{ id, queue, job, concurrency }, { open }] = await Promise.all([batch.record(), batch.status()]);
  // A row that waits for a person keeps its seat, and must not take it from the rows that can work.
  const sessions = concurrency + MOST_WAITING;
  const children = open.map((row) => row.id);
  const before = (): Promise<void> => batch.ensureStarted();
  return asOwnWorker(client, { id, queue, job, options, sessions, isResumed, goOn, children, before }, async () => {
    await followBatch(client, batch);
    await batch.closed();
    await rm(ownFolder(queue), { recursive: true, force: true });
  });
}

/** Lifts any pause and follows a batch to its end, as its worker if it was its own. */
export async function resumeBatch(client: Client, batch: BatchHandle): Promise<void> {
  if (hasEnded((await batch.status()).status)) return;
  const record = await batch.record();
  if (!isPrivateQueue(record.queue)) return batch.resume().then(() => followBatch(client, batch));
  const options = await recallSettings(batch.id, record.queue);
  for (const model of record.cancelled ? [] : modelsOf(record))
    await getReady(sampleJob({ ...record.job, model }, record.maxUsd), options);
  await batch.resume();
  await serveBatch(client, batch, options, { isResumed: true });
}

export async function concludeBatch(flags: JsonFlag, batch: BatchHandle): Promise<void> {
  await printBatch(flags, batch);
  process.exitCode = (await batch.status()).status === 'completed' ? 0 : 1;
}
