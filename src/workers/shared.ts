import { agentActivities, platformActivities } from '../activities/index.js';
import { webhookOf } from '../activities/webhook.js';
import type { PlatformName } from '../contract/platform.js';
import { platformQueue, SHARED_QUEUE, workerQueue } from '../contract/queues.js';
import { warmAgent, warmPlatform } from './warm.js';
import { takeName } from './names.js';
import { type Backing, type DeviceOptions, type Log, logToConsole } from './options.js';
import { openPlatformSide } from './platform-side.js';
import { type Polling, Pollers, WORKFLOWS } from './runtime.js';

const DEFAULT_SESSIONS = 4;
const DEFAULT_LOST_AFTER_SECONDS = 120;
/** An activity that holds no seat mostly waits, for a model or a screen. */
export const MOST_ACTIVITIES = 1000;
const ONE_SLOT = { type: 'fixed-size', numSlots: 2 } as const;

export interface WorkerOptions extends DeviceOptions {
  /** Run workflows and call models. With neither this nor `platforms`, the worker is an agent and serves the web. */
  agent?: boolean;
  platforms?: PlatformName[];
  /** How many browsers or virtual displays at once. */
  sessions?: number;
  name?: string;
  /** How long runs wait for this worker to come back before they move to another. */
  lostAfterSeconds?: number;
  log?: Log;
}

export interface Workers {
  /** The platform worker's name. */
  name?: string;
  /** Settles once the workers have stopped, and rejects if one of them fails. */
  done: Promise<void>;
  /** Stops at once. Sessions stay with the host, and go on when a worker of this name is back. */
  stop(): Promise<void>;
  /** Takes no more runs, waits for those that it has, and stops. */
  drain(): Promise<void>;
}

/** Serves the shared queues in this process. A job from there is untrusted: it cannot say where a key goes. */
export async function startWorkers(client: Backing, options: WorkerOptions = {}): Promise<Workers> {
  const { store } = client;
  const { log = logToConsole, agent = !options.platforms?.length } = options;
  const platforms = [
    ...new Set(options.platforms?.length ? options.platforms : options.agent ? [] : (['web'] as const)),
  ];
  const temporal = await client.temporal();
  const pollers = await Pollers.connect(temporal, log);
  const cleanUps: (() => Promise<void>)[] = [() => pollers.stop()];
  let stopping: Promise<void> | undefined;
  const stop = (): Promise<void> =>
    (stopping ??= cleanUps.reduce((before, cleanUp) => before.then(cleanUp), Promise.resolve()));
  let emptied = async (): Promise<void> => undefined;
  let name: string | undefined;

  try {
    if (platforms.length > 0) {
      const taken = await takeName(temporal, platforms, options.name);
      cleanUps.push(() => taken.release());
      ({ name } = taken);
      const queue = workerQueue(name);
      const { sessions = DEFAULT_SESSIONS, lostAfterSeconds = DEFAULT_LOST_AFTER_SECONDS } = options;
      const side = await openPlatformSide(temporal, store, {
        ...options,
        hostName: name,
        queue,
        platforms,
        sessions,
        log,
        lostAfterMs: lostAfterSeconds * 1000,
      });
      cleanUps.push(() => side.stop());
      await Promise.all(
        platforms.map((platform) => warmPlatform(taken.name, platform, options, (message) => log('info', message))),
      );
      const common = { activities: platformActivities(side.context), identity: taken.identity };
      await pollers.poll({ ...common, taskQueue: queue, maxConcurrentActivityTaskExecutions: MOST_ACTIVITIES });
      const doors: Polling[] = [];
      for (const platform of platforms) {
        const idle = {
          workflowTaskSlotSupplier: ONE_SLOT,
          localActivityTaskSlotSupplier: ONE_SLOT,
          nexusTaskSlotSupplier: ONE_SLOT,
        };
        doors.push(
          await pollers.poll({
            ...common,
            taskQueue: platformQueue(platform),
            tuner: { ...idle, activityTaskSlotSupplier: side.seats.slots(platform) },
          }),
        );
      }
      emptied = () => Promise.all(doors.map((door) => door.stop())).then(() => side.seats.emptied());
    }
    if (agent) {
      webhookOf(process.env);
      const warn = (run: string, message: string): void => log('warn', message, { run });
      const activities = agentActivities({
        store,
        warn,
        client: temporal.client,
        sealed: temporal.sealed,
        env: process.env,
        trusted: false,
      });
      await pollers.poll({
        ...WORKFLOWS,
        taskQueue: SHARED_QUEUE,
        activities,
        maxConcurrentActivityTaskExecutions: MOST_ACTIVITIES,
      });
      await warmAgent();
    }
  } catch (error) {
    await stop();
    throw error;
  }
  return { name, stop, done: pollers.done().finally(stop), drain: () => emptied().then(stop) };
}
