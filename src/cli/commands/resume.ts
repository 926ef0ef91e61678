import { Command } from 'commander';
import { conclude } from '../follow.js';
import { type JsonFlag, openClient } from '../output.js';

export const resumeCommand = new Command('resume')
  .description('go on with a run or a batch that was killed, parked or paused, and follow it to its end')
  .argument('<ID>')
  .action(async (id: string, flags: JsonFlag) => {
    const [client, { goOn }] = await Promise.all([openClient(), import('../go-on.js')]);
    const batch = client.batch(id);
    if (await batch.exists()) {
      const { concludeBatch, resumeBatch } = await import('../batch/serve.js');
      await resumeBatch(client, batch);
      return concludeBatch(flags, batch);
    }
    conclude(flags, await goOn(client, client.run(id)));
  });
