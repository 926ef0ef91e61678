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
import type { DeviceOptions, Log } from './options.js';
import { isOrphan } from './orphans.js';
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
  stop(): Promise<void>;
}

/** A worker's dealings with its host: who sits where, and that no session outlives its run. */
export async function openPlatformSide(temporal: Temporal, store: Store, plan: Plan): Promise<PlatformSide> {
  const { queue, log, headed = false, app, reset } = plan;
  const host = new Host(plan.hostName);
  const seats = new Seats(seatsFor(plan.platforms, plan.sessions, plan));
  const opening = new Set<string>();
  const releasing = new Map<string, Promise<void>>();
  const ours = async (): Promise<SessionSpec[]> =>
    (await host.sessions()).filter(({ cluster }) => cluster === temporal.cluster);

  async function releaseOnce(spec: SessionSpec): Promise<void> {
    const wasThere = await host.call('close', { session: spec.id, since: 0 }).catch((error: unknown) => {
      if (!(error instanceof HostError && error.kind === 'no-session')) throw error;
    });
    // The session stays on disk until its reset has worked, so no run ever gets a device that another has used.
    if (wasThere && reset && spec.queue === queue) {
      await promisify(exec)(reset, { env: { ...process.env, STEADYHAND_DEVICE: spec.address }, timeout: RESET_MS });
    }
    await host.call('discard', { session: spec.id });
    seats.release(spec.id);
  }

  function release(spec: SessionSpec): Promise<void> {
    const released = releasing.get(spec.id) ?? releaseOnce(spec).finally(() => releasing.delete(spec.id));
    releasing.set(spec.id, released);
    return released;
  }

  async function reconcile(): Promise<void> {
    for (const spec of await ours()) {
      const isOpening = (): boolean => opening.has(spec.id) || spec.queue !== queue;
      if (!(await isOrphan(temporal.client, spec, isOpening))) continue;
      log('info', 'Closing a session that its run has left.', { run: spec.run });
      await release(spec);
    }
  }

  for (const { id, platform, address, ...spec } of await ours()) {
    if (spec.queue === queue) seats.restore(id, platform.name, address);
  }
  let reconciling: Promise<void> | undefined;
  const tend = (): void => {
    reconciling ??= host
      // The call also keeps the host up, and its browser warm, for as long as this worker runs.
      .call('hello', {})
      .then(reconcile)
      .catch((error: unknown) => log('warn', `Could not reconcile sessions: ${messageOf(error)}`))
      .finally(() => {
        reconciling = undefined;
      });
  };
  const timer = setInterval(tend, RECONCILE_EVERY_MS);
  tend();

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
      secrets: await readSecretsFile(plan.secrets),
      seat: async (session, platform, signal, open) => {
        opening.add(session);
        try {
          return await open(await seats.claim(session, platform, signal));
        } finally {
          opening.delete(session);
        }
      },
    },
    stop: async () => {
      clearInterval(timer);
      await reconciling;
      host.disconnect();
    },
  };
}
