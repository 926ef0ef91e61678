import { exec } from 'node:child_process';
import { promisify } from 'node:util';
import type { PlatformContext } from '../activities/context.js';
import { messageOf } from '../contract/errors.js';
import type { PlatformName } from '../contract/platform.js';
import { HostError, type SessionSpec } from '../host/protocol.js';
import { Host } from '../host/stub.js';
import { deviceEnv } from '../local/device-env.js';
import type { Store } from '../store/store.js';
import type { Temporal } from '../temporal/connect.js';
import { seatsFor } from './devices.js';
import { checkDisk } from './health.js';
import type { DeviceOptions, Log } from './options.js';
import { isOrphan } from './orphans.js';
import { repeat } from './repeat.js';
import { Seats } from './seats.js';
import { readSecretsFile } from './secrets-file.js';

const RECONCILE_EVERY_MS = 5000;
const RESET_MS = 10 * 60_000;

interface Plan extends DeviceOptions {
  hostName: string;
  /** The queue that serves this worker's sessions. */
  queue: string;
  platforms: PlatformName[];
  sessions: number;
  lostAfterMs?: number;
  log: Log;
}

export interface PlatformSide {
  context: PlatformContext;
  seats: Seats;
  stop(this: void): void;
}

/** A worker's dealings with its host: who sits where, and that no session outlives its run. */
export async function openPlatformSide(temporal: Temporal, store: Store, plan: Plan): Promise<PlatformSide> {
  const { queue, log, headed = false, app, reset } = plan;
  const host = new Host(plan.hostName);
  const seats = new Seats(seatsFor(plan.platforms, plan.sessions, plan));
  const opening = new Set<string>();
  const releasing = new Map<string, Promise<void>>();
  const warn = (error: unknown): void => log('warn', `Could not reconcile sessions: ${messageOf(error)}`);
  const ours = async (): Promise<SessionSpec[]> =>
    (await host.sessions()).filter(({ cluster }) => cluster === temporal.cluster);

  async function releaseOnce(spec: SessionSpec): Promise<void> {
    const wasThere = await host.call('close', { session: spec.id, since: 0 }).catch((error: unknown) => {
      if (!(error instanceof HostError && error.kind === 'no-session')) throw error;
    });
    const isOurDevice = spec.queue === queue || plan.devices?.includes(spec.address ?? '');
    // The session stays on disk until its reset has worked, so no run ever gets a device that another has used.
    if (wasThere && reset && isOurDevice && !(await resets(reset, spec))) return;
    await host.call('discard', { session: spec.id });
    seats.release(spec.id);
  }

  /** A failure is the device's and not the run's, whose result stands. The next reconciling tries again. */
  async function resets(command: string, { run, address }: SessionSpec): Promise<boolean> {
    try {
      await promisify(exec)(command, { env: { ...process.env, STEADYHAND_DEVICE: address }, timeout: RESET_MS });
      return true;
    } catch (error) {
      log('warn', `The reset command failed, so its device takes no run until it works. ${messageOf(error)}`, { run });
      return false;
    }
  }

  function release(spec: SessionSpec): Promise<void> {
    const released = releasing.get(spec.id) ?? releaseOnce(spec).finally(() => releasing.delete(spec.id));
    releasing.set(spec.id, released);
    return released;
  }

  async function closeIfOrphan(spec: SessionSpec): Promise<void> {
    const isOpening = (): boolean => opening.has(spec.id) || spec.queue !== queue;
    if (!(await isOrphan(temporal.client, store, spec, isOpening)) || releasing.has(spec.id)) return;
    log('info', 'Closing a session that its run has left.', { run: spec.run });
    // Not waited for: one slow reset must not keep the other sessions open.
    release(spec).catch(warn);
  }

  async function reconcile(): Promise<void> {
    await checkDisk().catch((error: unknown) => log('warn', messageOf(error)));
    // The call also keeps the host up, and its browser warm, for as long as this worker runs.
    await host.call('hello', {});
    const seated = seats.sessions().filter((id) => !opening.has(id));
    const specs = await ours();
    // A session can be deleted from under its seat, by hand or by a call whose reply was lost.
    for (const id of seated) if (!opening.has(id) && !specs.some((spec) => spec.id === id)) seats.release(id);
    await Promise.all(specs.map(closeIfOrphan));
  }

  const secrets = await readSecretsFile(plan.secrets);
  for (const { id, platform, address, ...spec } of await ours()) {
    if (spec.queue === queue) seats.assign(id, platform.name, address);
  }
  const stopReconciling = repeat(RECONCILE_EVERY_MS, reconcile, warn);

  return {
    seats,
    context: {
      store,
      host,
      release,
      client: temporal.client,
      warn: (run, message) => log('warn', message, { run }),
      settings: { cluster: temporal.cluster, queue, headed, app, env: deviceEnv() },
      lostAfterMs: plan.lostAfterMs,
      secrets,
      seat: async (session, platform, signal, open) => {
        opening.add(session);
        try {
          return await open(await seats.claim(session, platform, signal));
        } finally {
          opening.delete(session);
        }
      },
    },
    stop: () => {
      stopReconciling();
      host.disconnect();
    },
  };
}
