import { Command } from 'commander';
import type { Log } from '../../workers/options.js';
import { openClient, say } from '../output.js';
import { type WorkerFlags, withWorkerFlags, workersFrom } from '../worker-flags.js';

const log: Log = (level, message, fields) =>
  say(JSON.stringify({ time: new Date().toISOString(), level, message, ...fields }));

export const workerCommand = withWorkerFlags(new Command('worker'))
  .description('serve the shared queues; with no role, as agent and for the web')
  .action(async (flags: WorkerFlags) => {
    const workers = await workersFrom(await openClient(), flags, log);
    const stop = (): void => void workers.stop();
    process.once('SIGINT', stop).once('SIGTERM', stop);
    process.once('SIGUSR2', () => void workers.drain());
    log('info', `Worker ${workers.name ?? 'agent'} is ready.`);
    await workers.done;
  });
