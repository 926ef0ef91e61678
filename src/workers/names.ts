import { randomBytes } from 'node:crypto';
import { readFile } from 'node:fs/promises';
import { setTimeout as sleep } from 'node:timers/promises';
import { NotFoundError, UsageError } from '../contract/errors.js';
import { workerQueue } from '../contract/queues.js';
import { LOCAL_HOST } from '../host/process.js';
import { writePrivate } from '../local/files.js';
import { homePath } from '../local/home.js';
import { tryLock, withLock } from '../local/lock.js';
import type { Store } from '../store/store.js';
import type { Term } from '../store/worker-names.js';
import type { Temporal } from '../temporal/connect.js';
import type { Backing } from './options.js';

/** A live worker starts a new poll at least once a minute. */
const POLLED_WITHIN_MS = 75_000;
/** Temporal's `TaskQueueType` for activities. */
const ACTIVITY_QUEUE = 2;
const DRAINED_POLL_MS = 500;

export interface WorkerName {
  name: string;
  /** What Temporal shows of the worker: its name, and the home folder that holds its sessions. */
  identity: string;
  term: Term;
  release(): Promise<void>;
}

/** Tells this home folder from any other, whatever its machine is called today. */
function homeId(): Promise<string> {
  return withLock(homePath('workers', '.id'), async () => {
    const known = await readFile(homePath('id'), 'utf8').catch(() => '');
    const id = known || randomBytes(3).toString('hex');
    if (!known) await writePrivate(homePath('id'), id);
    return id;
  });
}

/** Temporal also knows of a rival that has another store. */
async function pollersOf({ client, namespace }: Temporal, name: string): Promise<string[]> {
  const { pollers } = await client.workflowService.describeTaskQueue({
    namespace,
    taskQueue: { name: workerQueue(name) },
    taskQueueType: ACTIVITY_QUEUE,
  });
  return pollers
    .filter(({ lastAccessTime }) => Date.now() - Number(lastAccessTime?.seconds) * 1000 < POLLED_WITHIN_MS)
    .map(({ identity }) => identity ?? '');
}

function taken(name: string, rival: string): UsageError {
  return new UsageError(`The name ${name} is taken by another worker (${rival}). Choose another with --name.`);
}

async function claim(temporal: Temporal, store: Store, name: string, identity: string): Promise<Term> {
  for (;;) {
    const term = await store.workerTerm(temporal.cluster, name);
    const [holder, hasLeft] = await Promise.all([term.holder(), term.is('drained')]);
    if (holder?.identity === identity && !hasLeft) return term;
    // One that has only just taken the name has not polled yet.
    const isStarting = holder && Date.now() - Date.parse(holder.since) < POLLED_WITHIN_MS;
    const live = hasLeft ? [] : [...(await pollersOf(temporal, name)), ...(isStarting ? [holder.identity] : [])];
    const rival = live.find((other) => other !== identity);
    if (rival) throw taken(name, rival);
    if (await term.next().take(identity)) return term.next();
  }
}

/** The name under which a worker finds its sessions again. With none given, it is the same after a restart. */
export async function takeName(
  temporal: Temporal,
  store: Store,
  roles: string[],
  wanted: string | undefined,
): Promise<WorkerName> {
  if (wanted !== undefined && (!/^\w[\w.-]{0,39}$/.test(wanted) || wanted === LOCAL_HOST)) {
    throw new UsageError(`A worker's name is at most 40 letters, digits and . _ -, and is not "${LOCAL_HOST}".`);
  }
  const home = await homeId();
  for (let number = 1; ; number++) {
    const name = wanted ?? `${roles.toSorted().join('-')}-${home}-${number}`;
    const release = await tryLock(homePath('workers', name));
    if (!release && !wanted) continue;
    if (!release) throw taken(name, 'on this machine');
    const identity = `${name}@${home}`;
    try {
      return { name, identity, release, term: await claim(temporal, store, name, identity) };
    } catch (error) {
      await release();
      throw error;
    }
  }
}

/** Asks a worker, on any machine, to drain. The request outlasts a restart of the worker. */
export async function askToDrain(client: Backing, name: string): Promise<{ drained(): Promise<void> }> {
  const term = await client.store.workerTerm((await client.temporal()).cluster, name);
  if (!(await term.holder()))
    throw new NotFoundError(`No worker has had the name ${name} with this store and this Temporal server.`);
  await term.mark('draining');
  return {
    async drained() {
      while (!(await term.is('drained')) && !(await term.next().holder())) await sleep(DRAINED_POLL_MS);
    },
  };
}
