import type { Client } from '../client/client.js';
import { UsageError } from '../contract/errors.js';
import type { Job } from '../contract/job.js';
import { napsDuring } from '../local/nap.js';
import { startEarly } from '../workers/early.js';
import type { DeviceOptions } from '../workers/options.js';
import { lockOwnQueue, restoreOwnSettings, saveOwnSettings } from '../workers/own-queue.js';
import { checkForThisWorker, endpointVariables, keysMissing, withModel } from '../workers/preflight.js';
import { warmAgent } from '../workers/warm.js';
import { exit, isTerminal, logWarnings, say } from './output.js';

// For the commands that do the work in their own process.

const TAKE_OVER_MS = 500;

/** Settles the job's model, asks for missing keys on a terminal, and throws if this process could not do the job. */
export async function getReady(written: Job, options: DeviceOptions, baseUrl?: string): Promise<Job> {
  const settle = (): Job => {
    const job = withModel(written, process.env);
    return baseUrl && job.model ? { ...job, model: { ...job.model, baseUrl } } : job;
  };
  if (baseUrl && !(/^https?:/.test(baseUrl) && URL.canParse(baseUrl)))
    throw new UsageError('--base-url takes an http or https URL.');
  if (isTerminal()) {
    const { askForKey, askForModel } = await import('./prompts.js');
    if (!settle().model && !written.recipe) await askForModel();
    for (const variable of keysMissing(settle(), process.env)) await askForKey(variable);
  }
  const job = settle();
  await checkForThisWorker(job, options);
  return job;
}

export function rememberSettings(queue: string, job: Job, options: DeviceOptions): Promise<void> {
  return saveOwnSettings(queue, {
    ...options,
    version: 1,
    folder: process.cwd(),
    endpoints: endpointVariables(job, process.env),
  });
}

export async function recallSettings(id: string, queue: string): Promise<DeviceOptions> {
  const settings = await restoreOwnSettings(queue);
  if (!settings)
    throw new UsageError(
      `${id} was started on another machine or with another STEADYHAND_HOME, and can go on only there.`,
    );
  return settings;
}

export interface OwnWork {
  /** The workflow, of a run or a batch, that the queue exists for. */
  id: string;
  queue: string;
  job: Job;
  options: DeviceOptions;
  sessions?: number;
  /** An earlier worker of this queue may have died holding tasks. */
  isResumed: boolean;
  /** Workflows on the queue that the first may no longer know as its children. */
  children?: string[];
  /** How to go on after Ctrl-C, if not with `resume`. */
  goOn?: string;
  /** Starts or signals the workflow. It runs before this worker takes any task. */
  before?(): Promise<unknown>;
}

/** Serves a private queue while `work` lasts, unless another process is doing so. Ctrl-C parks the work. */
export async function asOwnWorker<T>(client: Client, own: OwnWork, work: () => Promise<T>): Promise<T> {
  const { id, queue, job, options, sessions = 1, goOn = `steadyhand resume ${id}` } = own;
  const park = (): void => {
    say(`\nParked. Go on with: ${goOn}\nOr end it with:    steadyhand cancel ${id}`, 'yellow');
    void exit(130);
  };
  let unlock = await lockOwnQueue(queue);
  if (!unlock) await own.before?.();
  const following = unlock ? undefined : work();
  if (following) {
    const nap = napsDuring(following);
    // The other process can die, and then this one takes its place.
    while (!unlock) {
      if (await nap(TAKE_OVER_MS)) return following;
      unlock = await lockOwnQueue(queue);
    }
  }
  process.once('SIGINT', park).once('SIGTERM', park);
  try {
    await startEarly(job, options, say);
    const [temporal, { startPrivateWorker }, { wake }] = await Promise.all([
      client.temporal(),
      import('../workers/private.js'),
      import('../workers/wake.js'),
    ]);
    // First, or the task that a signal makes would wait for the dead worker.
    if (own.isResumed) await Promise.all([id, ...(own.children ?? [])].map((workflow) => wake(temporal, workflow)));
    if (!following) await own.before?.();
    const [worker] = await Promise.all([
      startPrivateWorker(client, queue, job.platform.name, { ...options, sessions, log: logWarnings }),
      warmAgent(job),
    ]);
    const failed = worker.done.then(() => new Promise<never>(() => undefined));
    return await Promise.race([following ?? work(), failed]).finally(() => void worker.stop().catch(() => undefined));
  } finally {
    process.off('SIGINT', park).off('SIGTERM', park);
    await unlock?.();
  }
}
