import { rm } from 'node:fs/promises';
import type { Client } from '../client/client.js';
import type { RunHandle } from '../client/run-handle.js';
import { isPrivateQueue, privateQueue } from '../contract/queues.js';
import { hasEnded, type RunResult } from '../contract/run.js';
import { ownFolder } from '../workers/own-queue.js';
import { follow } from './follow.js';
import { asOwnWorker, getReady, recallSettings } from './own-worker.js';

/** Follows a run that this process serves. The workflow has a little left to do once the result is stored. */
export async function followToClose(run: RunHandle, from = 1): Promise<RunResult> {
  const result = await follow(run, { from });
  await (await run.execution()).closed();
  await rm(ownFolder(privateQueue(run.id)), { recursive: true, force: true });
  return result;
}

/** Lifts any pause and follows a run to its end, as its worker if it was its own. */
export async function goOn(client: Client, run: RunHandle): Promise<RunResult> {
  const { status, steps } = await run.status();
  if (hasEnded(status)) return run.result();
  const { queue, job, batch } = await run.record();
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
  await getReady(job, options);
  const from = Math.max(1, steps);
  return asOwnWorker(client, { id: run.id, queue, job, options, isResumed: true, before: unpause }, () =>
    followToClose(run, from),
  );
}
