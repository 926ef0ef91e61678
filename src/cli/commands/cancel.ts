import { existsSync } from 'node:fs';
import { setTimeout as sleep } from 'node:timers/promises';
import { Command } from 'commander';
import type { BatchHandle } from '../../client/batch-handle.js';
import type { Client } from '../../client/client.js';
import type { RunHandle } from '../../client/run-handle.js';
import { isPrivateQueue } from '../../contract/queues.js';
import { hasEnded } from '../../contract/run.js';
import { printBatch } from '../batch/summary.js';
import { resultText } from '../format.js';
import { type JsonFlag, openClient, print } from '../output.js';

/** Long enough for a live worker to end the run, so that the status shown is the last. */
const SHARED_WAIT_MS = 3000;

async function cancel(client: Client, run: RunHandle): Promise<void> {
  const { queue, job, batch } = await run.record();
  if (!isPrivateQueue(queue) || batch) {
    await run.cancel();
    await Promise.race([run.result(), sleep(SHARED_WAIT_MS)]);
    return;
  }
  // Nobody else may ever serve this queue, so a worker is brought up to close the session.
  const [{ asOwnWorker, recallSettings }, { seeOut }] = await Promise.all([
    import('../own-worker.js'),
    import('../go-on.js'),
  ]);
  const { secrets, ...devices } = await recallSettings(run.id, queue);
  // Closing needs no secret, so a file that has gone must not prevent it.
  const options = { ...devices, secrets: secrets && existsSync(secrets) ? secrets : undefined };
  await asOwnWorker(client, { id: run.id, queue, job, options, isResumed: true, before: () => run.cancel() }, () =>
    seeOut(run, () => run.result()),
  );
}

async function cancelBatch(client: Client, batch: BatchHandle): Promise<void> {
  await batch.cancel();
  if (isPrivateQueue((await batch.record()).queue))
    await (await import('../batch/serve.js')).resumeBatch(client, batch);
  else await Promise.race([batch.result(), sleep(SHARED_WAIT_MS)]);
}

export const cancelCommand = new Command('cancel')
  .description('end a run, or a batch and its rows, before the next action')
  .argument('<ID>')
  .action(async (id: string, flags: JsonFlag) => {
    const client = await openClient();
    const batch = client.batch(id);
    if (await batch.exists()) {
      if (!hasEnded((await batch.status()).status)) await cancelBatch(client, batch);
      return printBatch(flags, batch);
    }
    const run = client.run(id);
    if (!hasEnded((await run.status()).status)) await cancel(client, run);
    const status = await run.status();
    print(flags, status, () =>
      hasEnded(status.status)
        ? resultText(status)
        : `${id} sends no further action, and ends when its worker is next up.`,
    );
  });
