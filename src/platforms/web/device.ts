import type { DeviceAction } from '../../contract/action.js';
import { ActionError } from '../../contract/errors.js';
import type { Capture, Element, Needs } from '../../contract/observation.js';
import type { Abilities, Setup } from '../../contract/platform.js';
import { HOST_OS } from '../common.js';
import { type Device, DeviceLost, type PreparedAction } from '../device.js';
import type { Recorder } from '../recorder.js';
import { ACTIONS, prepareAction } from './actions.js';
import { firstLine } from './browser.js';
import { type Checkpoint, readLogin, restoreTabs, takeCheckpoint } from './checkpoint.js';
import { afresh, Blocked, ignore, Stale } from './doc.js';
import { type Login, mergeProfile } from './login.js';
import { destination, load } from './navigation.js';
import { observe } from './observe.js';
import { findAll } from './reading.js';
import { record } from './recording.js';
import type { Session } from './session.js';
import { settle } from './settle.js';
import { DIALOG_OPEN, type Tab } from './tab.js';

const SCRIPT_MS = 30_000;
const WATCH_MS = 5000;

export class WebDevice implements Device {
  readonly abilities: Abilities = { actions: ACTIONS, os: HOST_OS };
  private recorder?: Recorder;
  private lost?: DeviceLost;
  private readonly waiting = new Set<(error: Error) => void>();
  private actedOn?: Tab;
  private latest?: Login;
  private closing?: Promise<void>;

  /** `profile` is the saved login as it was when the session began. */
  constructor(
    private readonly session: Session,
    private readonly profile: Login,
  ) {
    session.browserContext.on('close', () => this.lose());
  }

  /** Opens the first tab, or those of a checkpoint. */
  open(checkpoint: Checkpoint | undefined): Promise<void> {
    return this.guarded(async () => {
      if (this.session.context.record) this.recorder = record(this.session);
      if (checkpoint) await restoreTabs(this.session, checkpoint);
      await this.session.tabs.active();
    });
  }

  start(url: string | undefined, setup: Setup | undefined): Promise<void> {
    const { session } = this;
    return this.guarded(async () => {
      const tab = await session.tabs.active();
      if (url) {
        await session.begin(tab);
        await load(session, tab, destination(session, url, ''));
        await settle(session);
      }
      if (!setup?.script) return;
      await session.begin(tab);
      await this.run(setup.script).catch((error: unknown) => {
        // A script may well end by leaving the page, or by opening a dialog.
        if (!tab.dialog && !/navigated or closed|context was destroyed/.test(firstLine(error))) throw error;
      });
      await settle(session);
    });
  }

  screenId(): string {
    return this.session.tabs.screenId;
  }

  observe(needs: Needs): Promise<Capture> {
    return this.guarded(() => observe(this.session, needs));
  }

  find(role: string, name?: string): Promise<Element[]> {
    const { tabs, refs, size } = this.session;
    return this.guarded(async () => {
      const tab = await tabs.active();
      const parts = tab.dialog?.elements(size, refs);
      if (parts) return parts.filter((part) => part.role === role && (name ?? part.name) === part.name);
      const found = await afresh(() => findAll(tab.main, refs, role, name)).catch((error: unknown) => {
        if (error instanceof Blocked || error instanceof Stale) return [];
        throw error;
      });
      const exact = found.filter((element) => element.name === name);
      return exact.length > 0 ? exact : found;
    });
  }

  prepare(action: DeviceAction): Promise<PreparedAction> {
    const { session } = this;
    return this.guarded(async () => {
      const tab = await session.tabs.active();
      const { dialog } = tab;
      const prepared = await prepareAction(session, tab, action);
      const perform = async (secretText?: string): Promise<string | undefined> => {
        await session.begin(tab);
        if (tab.dialog !== dialog) throw new ActionError(tab.dialog ? DIALOG_OPEN : 'The dialog has closed.');
        if (tab.page.isClosed()) throw new ActionError('The tab has closed.');
        session.tabs.typing = (action.type === 'type' || action.type === 'key') && !prepared.submits;
        return prepared.perform(secretText);
      };
      this.actedOn = tab;
      return { ...prepared, pageUrl: tab.url, perform: (secretText) => this.guarded(() => perform(secretText)) };
    });
  }

  async settle(): Promise<void> {
    // A frozen browser only runs out the waits, and may never do what it was sent. So it or its page must answer.
    await this.guarded(async () => {
      if (!(await settle(this.session))) await this.checkBrowser();
    });
    // Not an ActionError: nobody knows how far the page had got with the input.
    if (this.actedOn?.crashed) throw new Error('The page crashed.');
  }

  evaluate(expression: string): Promise<unknown> {
    return this.guarded(() => this.run(expression));
  }

  checkpoint(): Promise<Checkpoint> {
    return this.guarded(async () => {
      const checkpoint = await takeCheckpoint(this.session);
      this.latest = checkpoint.login;
      return checkpoint;
    });
  }

  close(): Promise<void> {
    this.closing ??= this.free();
    return this.closing;
  }

  private async free(): Promise<void> {
    const { context, connection, browserContext, borrowed, tabs } = this.session;
    this.session.closing = true;
    try {
      if (context.profileFile) {
        const login = (await this.guarded(() => readLogin(this.session)).catch(ignore)) ?? this.latest;
        if (login) await mergeProfile(context.profileFile, this.profile, login);
      }
    } finally {
      await this.recorder?.stop();
      // Held keys and buttons belong to a page, and go with it.
      const closeTabs = (): Promise<unknown> =>
        borrowed ? Promise.all([...tabs.list].map((tab) => tabs.close(tab))) : browserContext.close();
      await this.guarded(closeTabs).catch(ignore);
      connection.gate.guests.delete(this.session);
      // For an attached browser this only ends the connection.
      if (context.address) await connection.browser.close().catch(ignore);
    }
  }

  private async run(expression: string): Promise<unknown> {
    const tab = await this.session.tabs.active();
    // The console's mode allows `await` at the top level, but leaves a resulting promise to be awaited.
    const work = async (): Promise<unknown> => {
      let reply = await tab.session.send('Runtime.evaluate', { expression, replMode: true, awaitPromise: true });
      const { objectId } = reply.result;
      if (objectId && !reply.exceptionDetails) {
        const functionDeclaration =
          'async function () { const value = await this; try { return JSON.parse(JSON.stringify(value)) } catch { return value && {} } }';
        reply = await tab.session.send('Runtime.callFunctionOn', {
          objectId,
          functionDeclaration,
          awaitPromise: true,
          returnByValue: true,
        });
      }
      const thrown = reply.exceptionDetails?.exception;
      if (thrown)
        throw new ActionError(`The script failed: ${String(thrown.description ?? thrown.value).split('\n')[0]}`);
      return reply.result.value;
    };
    if (tab.dialog) throw new ActionError(DIALOG_OPEN);
    return tab.bounded(work(), SCRIPT_MS);
  }

  private lose(): void {
    this.lost ??= new DeviceLost('The browser has gone.');
    for (const reject of this.waiting) reject(this.lost);
  }

  private async checkBrowser(): Promise<void> {
    if (!this.lost && !(await this.session.connection.gate.isAlive())) this.lose();
  }

  /** Tells a browser that has gone from a page that misbehaves. */
  private async guarded<T>(work: () => Promise<T>): Promise<T> {
    let abort: (error: Error) => void = ignore;
    const before = this.session.tabs.current;
    const watch = setInterval(() => void this.checkBrowser(), WATCH_MS);
    try {
      const result = await new Promise<T>((resolve, reject) => {
        if (this.lost) return reject(this.lost);
        abort = reject;
        this.waiting.add(abort);
        work().then(resolve, reject);
      });
      if (before?.page.isClosed() || before?.crashed) await this.checkBrowser();
      if (this.lost) throw this.lost;
      return result;
    } catch (error) {
      await this.checkBrowser();
      throw this.lost ?? (error instanceof ActionError ? error : new ActionError(firstLine(error), { cause: error }));
    } finally {
      clearInterval(watch);
      this.waiting.delete(abort);
    }
  }
}
