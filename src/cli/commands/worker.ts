import { Command, InvalidArgumentError } from 'commander';
import { PLATFORM_NAMES, type PlatformName } from '../../contract/platform.js';
import type { Log } from '../../workers/options.js';
import { type DeviceFlags, deviceOptions, wholeNumber, withDeviceFlags } from '../job-flags.js';
import { openClient, say } from '../output.js';

interface Flags extends DeviceFlags {
  agent?: boolean;
  platform?: PlatformName[];
  sessions?: number;
  name?: string;
  lostAfter?: number;
}

function platforms(text: string, earlier: PlatformName[] = []): PlatformName[] {
  const platform = PLATFORM_NAMES.find((name) => name === text);
  if (!platform) throw new InvalidArgumentError(`The platforms are ${PLATFORM_NAMES.join(', ')}.`);
  return [...earlier, platform];
}

const log: Log = (level, message, fields) =>
  say(JSON.stringify({ time: new Date().toISOString(), level, message, ...fields }));

export const workerCommand = withDeviceFlags(new Command('worker'))
  .description('serve the shared queues; with no role, as agent and for the web')
  .option('--agent', 'run workflows and call models')
  .option('--platform <NAME>', 'hold sessions of this platform; repeatable', platforms)
  .option('--sessions <N>', 'how many browsers or virtual displays at once (default: 4)', wholeNumber)
  .option('--name <NAME>', 'under which it finds its sessions again after a restart')
  .option(
    '--lost-after <SECONDS>',
    'how long its runs wait for it before they move to another worker (default: 120)',
    wholeNumber,
  )
  .action(async (flags: Flags) => {
    const [client, { startWorkers }] = await Promise.all([openClient(), import('../../workers/shared.js')]);
    const { agent, platform, sessions, name, lostAfter } = flags;
    const workers = await startWorkers(client, {
      ...deviceOptions(flags),
      agent,
      platforms: platform,
      sessions,
      name,
      lostAfterSeconds: lostAfter,
      log,
    });
    const stop = (): void => void workers.stop();
    process.once('SIGINT', stop).once('SIGTERM', stop);
    process.once('SIGUSR2', () => void workers.drain());
    log('info', `Worker ${workers.name ?? 'agent'} is ready.`);
    await workers.done;
  });
