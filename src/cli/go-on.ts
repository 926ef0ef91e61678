import { rm } from 'node:fs/promises';
import { type Client, newId } from '../client/client.js';
import type { PreparedJob } from '../client/prepare.js';
import type { RunHandle } from '../client/run-handle.js';
import { ownEngine } from '../contract/job.js';
import { modelLabel } from '../contract/model.js';
import { isPrivateQueue, privateQueue } from '../contract/queues.js';
import { hasEnded, type RunResult } from '../contract/run.js';
import type { DeviceOptions } from '../workers/options.js';
import { hasOwnSettings, ownFolder } from '../workers/own-queue.js';
import { follow } from './follow.js';
import { say } from './output.js';
import { asOwnWorker, getReady, recallSettings, rememberSettings } from './own-worker.js';

/** Stays with a run that this process serves. The workflow has a little left to do once the result is stored. */
export async function seeOut(run: RunHandle, watch: (run: RunHandle) => Promise<unknown>): Promise<RunResult> {
  await watch(run);
  await (await run.execution()).closed();
  await rm(ownFolder(privateQueue(run.id)), { recursive: true, force: true });
  return run.result();
}

/** Does a new job with this process as its worker. */
export async function runHere(
  client: Client,
  prepared: PreparedJob,
  { baseUrl, ...options }: DeviceOptions & { baseUrl?: string },
  watch: (run: RunHandle) => Promise<unknown> = follow,
): Promise<RunResult> {
  const id = prepared.job.id ?? newId();
  const queue = privateQueue(id);
  const job = await getReady({ ...prepared.job, id }, options, baseUrl);
  say(
    `Run ${id}: ${job.recipe ? 'playing a recipe' : `${ownEngine(job).name} engine`}, ${job.model ? modelLabel(job.model) : 'no model'}`,
    'bold',
  );
  await rememberSettings(queue, job, options);
  const before = (): Promise<unknown> => client.submit({ ...prepared, job }, queue);
  return asOwnWorker(client, { id, queue, job, options, isResumed: false, before }, () =>
    seeOut(client.run(id), watch),
  );
}

/** Lifts any pause and follows a run to its end, as its worker if it was its own. */
export async function goOn(client: Client, run: RunHandle): Promise<RunResult> {
  const { status, steps } = await run.status();
  const { queue, job, batch } = await run.record();
  // A kill can come after the result is stored, and before the webhook is sent.
  if (hasEnded(status) && (batch || !hasOwnSettings(queue))) return run.result();
  const unpause = (): Promise<void> =>
    run.resume().catch(async (error: unknown) => {
      if (!hasEnded((await run.status()).status)) throw error;
    });
  // A row of a batch is served by its batch.
  if (!isPrivateQueue(queue) || batch) {
    await unpause();
    return follow(run, { from: steps + 1, showQueue: true });
  }
  const options = await recallSettings(run.id, queue);
  if (!hasEnded(status)) await getReady(job, options);
  const watch = (): Promise<unknown> => follow(run, { from: steps + 1 });
  return asOwnWorker(client, { id: run.id, queue, job, options, isResumed: true, before: unpause }, () =>
    seeOut(run, watch),
  );
}
