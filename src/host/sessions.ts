import { readdir, rm } from 'node:fs/promises';
import { join } from 'node:path';
import { ActionError, messageOf } from '../contract/errors.js';
import type { PlatformName } from '../contract/platform.js';
import { readJson, writePrivate } from '../local/files.js';
import type { Platform } from '../platforms/device.js';
import { platforms } from '../platforms/registry.js';
import { act } from './act.js';
import { checkProblem } from './check.js';
import {
  type CallName,
  HostError,
  type InputOf,
  type OutputOf,
  PROTOCOL_VERSION,
  type Secret,
  sessionSpecSchema,
} from './protocol.js';
import { Session } from './session.js';
import { sessionFolder, specFile, storedSessions } from './session-folder.js';

type Handlers = { [Name in CallName]: (input: InputOf<Name>, callerGone: AbortSignal) => Promise<OutputOf<Name>> };

/** The host's sessions, and its answer to each call. */
export class Sessions {
  private readonly loaded = new Map<string, Session>();
  private readonly platforms = new Map<PlatformName, Promise<Platform>>();
  /** Sessions are made, loaded and deleted one at a time, so that none exists twice and no device is given twice. */
  private turnstile: Promise<unknown> = Promise.resolve();

  private readonly handlers: Handlers = {
    hello: async () => ({ protocol: PROTOCOL_VERSION }),
    warm: async ({ platform, headed }) => {
      await (await this.platform(platform)).warm?.(headed);
      return {};
    },
    open: async (input) => {
      await this.inTurn(() => this.create(input));
      return this.inSession({ session: input.spec.id, secrets: input.secrets }, (session) =>
        session.withDevice(async ({ abilities }) => ({ abilities, sealingKey: session.journal.keys.publicKey })),
      );
    },
    observe: (input) => this.inSession(input, (session) => session.observe(input.needs, input.since)),
    act: (input, callerGone) => this.inSession(input, (session) => act(session, input, callerGone)),
    check: (input) =>
      this.inSession(input, async (session) => ({ problem: await checkProblem(session, input.check, input.files) })),
    close: (input) =>
      this.inSession(input, async (session) => {
        await session.close();
        return { events: session.journal.events.slice(input.since) };
      }),
    discard: ({ session }) => this.inTurn(() => this.discard(session)),
  };

  constructor(private readonly folder: string) {}

  handle<Name extends CallName>(name: Name, input: InputOf<Name>, callerGone: AbortSignal): Promise<OutputOf<Name>> {
    return this.handlers[name](input, callerGone);
  }

  holdsDevices(): boolean {
    return [...this.loaded.values()].some((session) => session.hasDevice());
  }

  mask(text: string): string {
    return [...this.loaded.values()].reduce((masked, session) => session.secrets.mask(masked), text);
  }

  /** Frees the devices. The sessions stay on disk for the next host. */
  async shutdown(): Promise<void> {
    await Promise.allSettled([...this.loaded.values()].map((session) => session.abandon()));
    await Promise.allSettled([...this.platforms.values()].map(async (platform) => (await platform).shutdown?.()));
  }

  private platform(name: PlatformName): Promise<Platform> {
    const platform = this.platforms.get(name) ?? platforms[name]();
    this.platforms.set(name, platform);
    return platform;
  }

  private inTurn<T>(work: () => Promise<T>): Promise<T> {
    const done = this.turnstile.then(work);
    this.turnstile = done.catch(() => undefined);
    return done;
  }

  private async inSession<T>(
    { session: id, secrets }: { session: string; secrets?: Secret[] },
    work: (session: Session) => Promise<T>,
  ): Promise<T> {
    const session = this.loaded.get(id) ?? (await this.inTurn(() => this.load(id)));
    return session.serially(async () => {
      try {
        if (secrets) await session.secrets.learn(secrets);
        return await work(session);
      } catch (error) {
        if (error instanceof Error) error.message = session.secrets.mask(messageOf(error));
        throw error;
      }
    });
  }

  private async create({ spec, uploads }: InputOf<'open'>): Promise<void> {
    const stored = await storedSessions(this.folder);
    if (stored.some(({ id }) => id === spec.id)) return;
    const holder = stored.find(
      ({ address }) => address === spec.address && address !== undefined && address !== 'virtual',
    );
    if (holder)
      throw new ActionError(
        `The device ${spec.address} is held by run ${holder.run}. Resume or cancel that run first.`,
      );
    const folder = sessionFolder(this.folder, spec.id);
    for (const { name, bytes } of uploads) await writePrivate(join(folder, 'uploads', name), bytes);
    await writePrivate(specFile(folder), JSON.stringify(spec));
  }

  private async load(id: string): Promise<Session> {
    const known = this.loaded.get(id);
    if (known) return known;
    const folder = sessionFolder(this.folder, id);
    const spec = await readJson(specFile(folder), sessionSpecSchema);
    if (!spec) throw new HostError('no-session', 'The session is gone from its host.');
    const session = await Session.load(spec, folder, await this.platform(spec.platform.name));
    this.loaded.set(id, session);
    return session;
  }

  private async discard(id: string): Promise<OutputOf<'discard'>> {
    const folder = sessionFolder(this.folder, id);
    await this.loaded.get(id)?.journal.close();
    this.loaded.delete(id);
    // The spec goes first, since a session without its journal would forget what it has sent.
    await rm(specFile(folder), { force: true });
    await rm(folder, { recursive: true, force: true, maxRetries: 5 });
    await this.removeRemains();
    return {};
  }

  /** A kill in the middle of `create` or `discard` leaves a folder with no spec. */
  private async removeRemains(): Promise<void> {
    const whole = new Set((await storedSessions(this.folder)).map(({ id }) => id));
    for (const id of await readdir(sessionFolder(this.folder, ''))) {
      if (!whole.has(id)) await rm(sessionFolder(this.folder, id), { recursive: true, force: true });
    }
  }
}
