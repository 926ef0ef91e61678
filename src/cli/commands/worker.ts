import { Command } from 'commander';
import { messageOf } from '../../contract/errors.js';
import type { Log } from '../../workers/options.js';
import { openClient, say } from '../output.js';
import { type WorkerFlags, withWorkerFlags, workersFrom } from '../worker-flags.js';

const log: Log = (level, message, fields) =>
  say(JSON.stringify({ time: new Date().toISOString(), level, message, ...fields }));

export const workerCommand = withWorkerFlags(new Command('worker'))
  .description('serve the shared queues; with no role, as agent and for the web')
  .action(async (flags: WorkerFlags) => {
    const workers = await workersFrom(await openClient(), flags, log);
    const failed = (error: unknown): void => log('error', messageOf(error));
    const stop = (): void => void workers.stop().catch(failed);
    process.once('SIGINT', stop).once('SIGTERM', stop);
    process.on('SIGUSR2', () => void workers.drain().catch(failed));
    log('info', `Worker ${workers.name} is ready.`, { worker: workers.name });
    await workers.done;
    log('info', `Worker ${workers.name} has stopped.`, { worker: workers.name });
  });
