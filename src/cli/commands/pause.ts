import { Command } from 'commander';
import { type JsonFlag, openClient, print } from '../output.js';

export const pauseCommand = new Command('pause')
  .description('hold a run, or a batch and its rows, before the next action; a person can then use the screen')
  .argument('<ID>')
  .action(async (id: string, flags: JsonFlag) => {
    const client = await openClient();
    const batch = client.batch(id);
    const held = (await batch.exists()) ? batch : client.run(id);
    await held.pause();
    print(flags, await held.status(), () => `${id} sends no further action until: steadyhand resume ${id}`);
  });
