import { Command } from 'commander';
import { type JsonFlag, openClient, print, say } from '../output.js';

export const drainCommand = new Command('drain')
  .description('have a worker, on any machine, finish its runs, take no more, and exit')
  .argument('<NAME>')
  .option('--no-wait', 'return as soon as the worker has been asked')
  .action(async (name: string, flags: JsonFlag & { wait: boolean }) => {
    const [client, { askToDrain }] = await Promise.all([openClient(), import('../../workers/names.js')]);
    const request = await askToDrain(client, name);
    if (flags.wait) {
      say(`Waiting for ${name} to finish its runs. Ctrl-C stops the waiting, but not the drain.`, 'dim');
      await request.drained();
    }
    const status = flags.wait ? 'drained' : 'draining';
    print(flags, { name, status }, () => `${name}: ${status}`);
  });
