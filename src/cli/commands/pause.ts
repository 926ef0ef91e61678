import { Command } from 'commander';
import { type JsonFlag, openClient, print } from '../output.js';

export const pauseCommand = new Command('pause')
  .description('hold a run before its next action, so that a person can use its screen')
  .argument('<ID>')
  .action(async (id: string, flags: JsonFlag) => {
    const run = (await openClient()).run(id);
    await run.pause();
    print(flags, await run.status(), () => `${id} sends no further action until: steadyhand resume ${id}`);
  });
