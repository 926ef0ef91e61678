import { type Command, InvalidArgumentError } from 'commander';
import type { Client } from '../client/client.js';
import { PLATFORM_NAMES, type PlatformName } from '../contract/platform.js';
import type { Log } from '../workers/options.js';
import type { Workers } from '../workers/shared.js';
import { type DeviceFlags, deviceOptions, wholeNumber, withDeviceFlags } from './job-flags.js';
import { logWarnings } from './output.js';

export interface WorkerFlags extends DeviceFlags {
  agent?: boolean;
  platform?: PlatformName[];
  sessions?: number;
  name?: string;
  lostAfter?: number;
  metrics?: string;
  health?: string;
}

function platforms(text: string, earlier: PlatformName[] = []): PlatformName[] {
  const platform = PLATFORM_NAMES.find((name) => name === text);
  if (!platform) throw new InvalidArgumentError(`The platforms are ${PLATFORM_NAMES.join(', ')}.`);
  return [...earlier, platform];
}

export function withWorkerFlags(command: Command): Command {
  return withDeviceFlags(command)
    .option('--agent', 'run workflows and call models')
    .option('--platform <NAME>', 'hold sessions of this platform; repeatable', platforms)
    .option('--sessions <N>', 'how many browsers or virtual displays at once (default: 4)', wholeNumber)
    .option('--name <NAME>', 'under which it finds its sessions again after a restart')
    .option(
      '--lost-after <SECONDS>',
      'how long its runs wait for it before they move to another worker (default: 120)',
      wholeNumber,
    )
    .option('--metrics <[IP:]PORT>', 'serve Prometheus metrics there; on loopback unless an IP is given')
    .option('--health <[IP:]PORT>', 'serve a health check there');
}

export async function workersFrom(client: Client, flags: WorkerFlags, log: Log): Promise<Workers> {
  const { startWorkers } = await import('../workers/shared.js');
  const { agent, platform, sessions, name, lostAfter, metrics, health } = flags;
  return startWorkers(client, {
    ...deviceOptions(flags),
    agent,
    platforms: platform,
    sessions,
    name,
    lostAfterSeconds: lostAfter,
    metrics,
    health,
    log,
  });
}

/** Of a command that has workers beside its own work. */
export interface SideWorkerFlags extends WorkerFlags {
  workers: boolean;
}

export function withSideWorkerFlags(command: Command): Command {
  return withWorkerFlags(command.option('--no-workers', 'leave the work to `steadyhand worker`'));
}

/** Runs the workers, if any are wanted, until `stopped` settles or one of them fails. */
export async function serveQueues(
  client: Client,
  flags: SideWorkerFlags,
  stopped: Promise<unknown>,
  onReady?: () => void,
): Promise<void> {
  const workers = flags.workers ? await workersFrom(client, flags, logWarnings) : undefined;
  onReady?.();
  await Promise.race([stopped, workers?.done ?? stopped]);
  await workers?.stop();
}
