import { randomBytes } from 'node:crypto';
import { readFile, writeFile } from 'node:fs/promises';
import { UsageError } from '../contract/errors.js';
import type { PlatformName } from '../contract/platform.js';
import { workerQueue } from '../contract/queues.js';
import { LOCAL_HOST } from '../host/process.js';
import { homePath } from '../local/home.js';
import { tryLock, withLock } from '../local/lock.js';
import type { Temporal } from '../temporal/connect.js';

/** A live worker starts a new poll at least once a minute. */
const POLLED_WITHIN_MS = 75_000;
/** Temporal's `TaskQueueType` for activities. */
const ACTIVITY_QUEUE = 2;

export interface WorkerName {
  name: string;
  /** What Temporal shows of the worker: its name, and the home folder that holds its sessions. */
  identity: string;
  release(): Promise<void>;
}

export function nameLock(name: string): string {
  return homePath('workers', name);
}

/** Tells this home folder from any other, whatever its machine is called today. */
function homeId(): Promise<string> {
  return withLock(homePath('workers', '.id'), async () => {
    await writeFile(homePath('id'), randomBytes(3).toString('hex'), { flag: 'wx' }).catch(() => undefined);
    return readFile(homePath('id'), 'utf8');
  });
}

async function rivalOf({ client, namespace }: Temporal, name: string, identity: string): Promise<string | undefined> {
  const { pollers } = await client.workflowService.describeTaskQueue({
    namespace,
    taskQueue: { name: workerQueue(name) },
    taskQueueType: ACTIVITY_QUEUE,
  });
  const live = pollers.filter(
    ({ lastAccessTime }) => Date.now() - Number(lastAccessTime?.seconds) * 1000 < POLLED_WITHIN_MS,
  );
  return live.find((poller) => poller.identity !== identity)?.identity ?? undefined;
}

/** The name under which a platform worker finds its sessions again. With none given, it is the same after a restart. */
export async function takeName(
  temporal: Temporal,
  platforms: PlatformName[],
  wanted: string | undefined,
): Promise<WorkerName> {
  if (wanted !== undefined && (!/^\w[\w.-]{0,39}$/.test(wanted) || wanted === LOCAL_HOST)) {
    throw new UsageError(`A worker's name is at most 40 letters, digits and . _ -, and is not "${LOCAL_HOST}".`);
  }
  const home = await homeId();
  for (let number = 1; ; number++) {
    const name = wanted ?? `${platforms.toSorted().join('-')}-${home}-${number}`;
    const release = await tryLock(nameLock(name));
    if (!release && !wanted) continue;
    const identity = `${name}@${home}`;
    const rival = release ? await rivalOf(temporal, name, identity) : 'on this machine';
    if (release && !rival) return { name, identity, release };
    await release?.();
    throw new UsageError(`The name ${name} is taken by another worker (${rival}). Choose another with --name.`);
  }
}
