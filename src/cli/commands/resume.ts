import { Command } from 'commander';
import { conclude } from '../follow.js';
import { type JsonFlag, openClient } from '../output.js';

export const resumeCommand = new Command('resume')
  .description('go on with a run that was killed, parked or paused, and follow it to its end')
  .argument('<ID>')
  .action(async (id: string, flags: JsonFlag) => {
    const [client, { goOn }] = await Promise.all([openClient(), import('../go-on.js')]);
    conclude(flags, await goOn(client, client.run(id)));
  });
