import { setTimeout as sleep } from 'node:timers/promises';
import { agentActivities, platformActivities } from '../activities/index.js';
import { webhookOf } from '../activities/webhook.js';
import { messageOf, UsageError } from '../contract/errors.js';
import type { PlatformName } from '../contract/platform.js';
import { platformQueue, SHARED_QUEUE, workerQueue } from '../contract/queues.js';
import { registerPort } from '../local/ports.js';
import type { Store } from '../store/store.js';
import type { Temporal } from '../temporal/connect.js';
import { type Checks, checkDisk, listenAddress, serveHealth } from './health.js';
import { takeName, type WorkerName } from './names.js';
import { type Backing, type DeviceOptions, type Log, logToConsole } from './options.js';
import { openPlatformSide } from './platform-side.js';
import { repeat } from './repeat.js';
import { installRuntime, MOST_ACTIVITIES, type Polling, Pollers, WORKFLOWS } from './runtime.js';
import { measureSeats, observedAgent, observedPlatform } from './telemetry.js';
import { warmAgent, warmPlatform } from './warm.js';

const DEFAULT_SESSIONS = 4;
const LOST_AFTER_SECONDS = { usual: 120, least: 10 };
/** For a step or a model call under way when the worker stops. It fits in the 10 s that Docker allows. */
const GRACE_MS = 5000;
const ORDERS_EVERY_MS = 2000;
/** How long a drained worker stays for its last runs to store their results. */
const LAST_WORDS_MS = 30_000;
const UNUSED = { type: 'fixed-size', numSlots: 2 } as const;

export interface WorkerOptions extends DeviceOptions {
  /** Run workflows and call models. With neither this nor `platforms`, the worker is an agent and serves the web. */
  agent?: boolean;
  platforms?: PlatformName[];
  /** How many browsers or virtual displays at once. */
  sessions?: number;
  name?: string;
  /** How long runs wait for this worker to come back before they move to another. */
  lostAfterSeconds?: number;
  /** Where to serve Prometheus metrics: `PORT` on loopback, or `IP:PORT`. They are those of the whole process. */
  metrics?: string;
  /** Where to serve the health check, in the same form. */
  health?: string;
  log?: Log;
}

export interface Workers {
  name: string;
  /** Settles once the workers have stopped, and rejects if one of them fails. */
  done: Promise<void>;
  /** Stops within seconds. Sessions stay with the host, and go on when a worker of this name is back. */
  stop(): Promise<void>;
  /** Takes no more runs, waits for those that it has, and stops. */
  drain(): Promise<void>;
}

/** What the roles of one process share. */
interface Crew {
  temporal: Temporal;
  store: Store;
  pollers: Pollers;
  self: WorkerName;
  log: Log;
  checks: Checks;
  /** Run in order when the process stops serving. */
  cleanUps: (() => Promise<void> | void)[];
}

/** Returns what closes the doors and waits for the seats to empty, which gives the runs that sat there. */
async function servePlatforms(
  { temporal, store, pollers, self, log, checks, cleanUps }: Crew,
  platforms: PlatformName[],
  options: WorkerOptions,
): Promise<() => Promise<string[]>> {
  const { sessions = DEFAULT_SESSIONS, lostAfterSeconds = LOST_AFTER_SECONDS.usual } = options;
  if (lostAfterSeconds < LOST_AFTER_SECONDS.least)
    throw new UsageError(
      `--lost-after is at least ${LOST_AFTER_SECONDS.least} seconds, or no action could be in time.`,
    );
  const queue = workerQueue(self.name);
  const lostAfterMs = lostAfterSeconds * 1000;
  const plan = { ...options, hostName: self.name, queue, platforms, sessions, log, lostAfterMs };
  const { context, seats, stop } = await openPlatformSide(temporal, store, plan);
  cleanUps.push(stop);
  checks.host = () => context.host.call('hello', {});
  measureSeats(seats, self.name, platforms);
  const say = (message: string): void => log('info', message);
  await Promise.all(platforms.map((platform) => warmPlatform(self.name, platform, options, say)));

  const activities = observedPlatform(platformActivities(context), log);
  const common = { activities, identity: self.identity, shutdownGraceTime: GRACE_MS };
  await pollers.poll({ ...common, taskQueue: queue, maxConcurrentActivityTaskExecutions: MOST_ACTIVITIES });
  const doors: Polling[] = [];
  // A worker that was restarted while it drained lets no run in.
  for (const platform of (await self.term.is('draining')) ? [] : platforms) {
    const tuner = {
      workflowTaskSlotSupplier: UNUSED,
      localActivityTaskSlotSupplier: UNUSED,
      nexusTaskSlotSupplier: UNUSED,
      activityTaskSlotSupplier: seats.slots(platform),
    };
    doors.push(await pollers.poll({ ...common, taskQueue: platformQueue(platform), tuner }));
  }
  return async () => {
    await Promise.all(doors.map((door) => door.stop()));
    const runs = (await context.host.sessions()).map(({ run }) => run);
    log('info', 'Draining: no more runs are taken.', { runs: runs.length });
    await seats.emptied();
    return runs;
  };
}

async function serveAgent({ temporal: { client, sealed }, store, pollers, self, log }: Crew): Promise<void> {
  webhookOf(process.env);
  const warn = (run: string, message: string): void => log('warn', message, { run });
  const activities = agentActivities({ store, warn, client, sealed, env: process.env, trusted: false });
  await pollers.poll({
    ...WORKFLOWS,
    taskQueue: SHARED_QUEUE,
    identity: self.identity,
    activities: observedAgent(activities, log),
    maxConcurrentActivityTaskExecutions: MOST_ACTIVITIES,
    shutdownGraceTime: GRACE_MS,
  });
  await warmAgent();
}

async function muster(client: Backing, roles: string[], options: WorkerOptions): Promise<Crew> {
  const { store } = client;
  const { log = logToConsole } = options;
  const metrics = options.metrics === undefined ? undefined : listenAddress(options.metrics);
  installRuntime(log, metrics);
  if (metrics) await registerPort(metrics.port);
  const temporal = await client.temporal();
  const self = await takeName(temporal, store, roles, options.name);
  const pollers = await Pollers.connect(temporal, log).catch(async (error: unknown) => {
    await self.release();
    throw error;
  });
  const checks = {
    temporal: () => temporal.client.workflowService.getSystemInfo({}),
    store: () => self.term.holder(),
    disk: checkDisk,
  };
  return { temporal, store, pollers, self, log, checks, cleanUps: [() => pollers.stop()] };
}

/** Serves the shared queues in this process. A job from there is untrusted: it cannot say where a key goes. */
export async function startWorkers(client: Backing, options: WorkerOptions = {}): Promise<Workers> {
  const { agent = !options.platforms?.length } = options;
  const platforms = [
    ...new Set(options.platforms?.length ? options.platforms : options.agent ? [] : (['web'] as const)),
  ];
  const crew = await muster(client, platforms.length > 0 ? platforms : ['agent'], options);
  const { self, log, cleanUps } = crew;
  let stopping: Promise<void> | undefined;
  async function stopOnce(): Promise<void> {
    for (const cleanUp of cleanUps) await cleanUp();
    await self.release();
  }
  const stop = (): Promise<void> => (stopping ??= stopOnce());

  let vacate = async (): Promise<string[]> => [];
  try {
    if (options.health !== undefined) cleanUps.push(await serveHealth(listenAddress(options.health), crew.checks));
    if (platforms.length > 0) vacate = await servePlatforms(crew, platforms, options);
    if (agent) await serveAgent(crew);
  } catch (error) {
    await stop();
    throw error;
  }

  let draining: Promise<void> | undefined;
  async function drainOnce(): Promise<void> {
    const runs = await vacate();
    // This may be the only agent worker, and a run needs one after its session has closed.
    const endings = (agent ? runs : []).map((run) => crew.temporal.client.workflow.getHandle(run).result());
    await Promise.race([Promise.allSettled(endings), sleep(LAST_WORDS_MS, undefined, { ref: false })]);
    cleanUps.push(() => self.term.mark('drained'));
    await stop();
  }
  const drain = (): Promise<void> => (draining ??= drainOnce());

  let failure: Error | undefined;
  async function obey(): Promise<void> {
    const [isToDrain, successor] = await Promise.all([self.term.is('draining'), self.term.next().holder()]);
    if (successor) {
      failure = new UsageError(`While this worker was away, ${successor.identity} took the name ${self.name}.`);
      await stop();
    } else if (isToDrain) drain().catch(warn);
  }
  const warn = (error: unknown): void => log('warn', `Could not follow the store's orders: ${messageOf(error)}`);
  cleanUps.unshift(repeat(ORDERS_EVERY_MS, obey, warn));

  const done = crew.pollers
    .done()
    .finally(stop)
    .then(() => failure && Promise.reject(failure));
  return { name: self.name, stop, drain, done };
}
