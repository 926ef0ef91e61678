import { agentActivities, platformActivities } from '../activities/index.js';
import type { PlatformName } from '../contract/platform.js';
import { LOCAL_HOST } from '../host/process.js';
import type { Backing, DeviceOptions, Log } from './options.js';
import { openPlatformSide } from './platform-side.js';
import { MOST_ACTIVITIES, Pollers, unhookPromises, WORKFLOWS } from './runtime.js';

/** One worker for all of one run or batch. The job is its own user's, so it is trusted. */
export async function startPrivateWorker(
  client: Backing,
  queue: string,
  platform: PlatformName,
  options: DeviceOptions & { sessions: number; log: Log },
): Promise<{ done: Promise<void>; stop(): Promise<void> }> {
  const { store } = client;
  const { log } = options;
  const temporal = await client.temporal();
  const [pollers, side] = await Promise.all([
    Pollers.connect(temporal, log),
    openPlatformSide(temporal, store, { ...options, hostName: LOCAL_HOST, queue, platforms: [platform] }),
  ]);
  const { warn } = side.context;
  const activities = {
    ...agentActivities({
      store,
      warn,
      client: temporal.client,
      sealed: temporal.sealed,
      env: process.env,
      trusted: true,
    }),
    ...platformActivities(side.context),
  };
  const { done } = await pollers.poll({
    ...WORKFLOWS,
    // Runs workflows on this thread. A second one would load the SDK again, and pass each task across.
    debugMode: true,
    taskQueue: queue,
    activities,
    maxConcurrentActivityTaskExecutions: MOST_ACTIVITIES,
  });
  unhookPromises();
  return { done, stop: () => pollers.stop().finally(() => side.stop()) };
}
