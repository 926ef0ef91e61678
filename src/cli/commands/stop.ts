import { Command } from 'commander';
import { loadDotEnv } from '../../local/dot-env.js';
import { count } from '../../contract/wording.js';
import { type JsonFlag, print } from '../output.js';

export const stopCommand = new Command('stop')
  .description('end the embedded Temporal server and the hosts; open runs go on with resume')
  .action(async (flags: JsonFlag) => {
    loadDotEnv();
    const stopped = await (await import('../../workers/stop.js')).stopBackground();
    print(
      flags,
      stopped,
      () => `Stopped ${count(stopped.hosts, 'host')}${stopped.server ? ' and the embedded Temporal server' : ''}.`,
    );
  });
