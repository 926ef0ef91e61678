import type { CDPSession, FileChooser, Frame, Page } from 'playwright-core';
import type { Image } from '../../contract/blob.js';
import { messageOf } from '../../contract/errors.js';
import type { Point } from '../../contract/geometry.js';
import type { Activity } from './activity.js';
import type { OpenDialog } from './dialog.js';
import { afresh, Blocked, Doc, type DocHost, ignore } from './doc.js';
import type { Dropdown } from './dropdown.js';
import type { StoredItems } from './page/types.js';
import { cutOff } from './policy.js';

export const NEW_TAB = Symbol('new tab');
export const NAVIGATION_ASKED = Symbol('navigation asked');
/** How long the browser may take to act on a page's wish to navigate or to open a tab. */
export const REACTION_MS = 2000;
const INPUT_PATIENCE_MS = 10_000;
const STALLED_PATIENCE_MS = 300;
export const DIALOG_OPEN = 'A dialog is open. Accept or dismiss it first.';

export interface TabEvents {
  activity: Activity;
  /** `route` is set when only the history moved, and says whether the path changed. */
  replaced(tab: Tab, route?: { samePath: boolean }): void;
  stored(origin: string, change: (items: Record<string, string>) => Record<string, string>): void;
}

/** One page, with the protocol sessions and the state that belong to it. */
export class Tab implements DocHost {
  dialog?: OpenDialog;
  dropdown?: Dropdown;
  chooser?: FileChooser;
  pointer: Point = { x: 0, y: 0 };
  /** The last screenshot, which stands in while the page cannot be drawn. */
  picture?: Image;
  title = '';
  url: string;
  /** The document came in answer to a form post. */
  posted = false;
  crashed = false;
  uploading = false;
  readonly sessionStorage = new Map<string, StoredItems['session']>();
  readonly held = new Set<string>();
  readonly frameIds = new Set<string>();
  /** Settles once the page reports its navigations. */
  readonly listening: Promise<unknown>;
  private doc?: Doc;
  private ports: number[] = [];
  private historyMark = Promise.resolve('');
  private readonly waiting = new Set<(reason: string) => void>();
  private readonly stalled = new Set<object>();
  private readonly remote = new Map<Frame, Promise<{ session: CDPSession; id: string } | undefined>>();

  constructor(
    readonly page: Page,
    readonly session: CDPSession,
    readonly id: string,
    private readonly events: TabEvents,
  ) {
    this.url = page.url();
    this.frameIds.add(id);
    this.listening = this.listen(session);
    session.on('Page.frameNavigated', ({ frame }) => {
      if (frame.parentId) return;
      this.url = frame.unreachableUrl ?? frame.url + (frame.urlFragment ?? '');
      this.forget();
      this.historyMark = this.readHistory();
      events.replaced(this);
    });
    session.on('Page.navigatedWithinDocument', ({ frameId, url }) => {
      if (frameId === id) void this.moved(url);
    });
    page.on('framenavigated', (frame) => this.dropRemote(frame)).on('framedetached', (frame) => this.dropRemote(frame));
    page.on('close', () => {
      this.forget();
      this.interrupt('The tab has closed.');
    });
    if (this.url !== 'about:blank') this.historyMark = this.readHistory();
    this.watchStorage();
  }

  get main(): Doc {
    if (!this.doc || this.doc.dead) this.doc = new Doc(this, async () => ({ session: this.session, frameId: this.id }));
    return this.doc;
  }

  /** The documents that have been looked into. */
  get docs(): Doc[] {
    return this.doc ? this.main.family() : [];
  }

  get frozen(): boolean {
    return this.doc !== undefined && this.stalled.has(this.doc);
  }

  bounded<T>(work: Promise<T>, ms: number, waiter?: object): Promise<T> {
    return new Promise((resolve, reject) => {
      const stop = (reason: string): void => {
        release();
        reject(new Blocked(reason));
      };
      const release = (): void => {
        clearTimeout(timer);
        this.waiting.delete(stop);
      };
      const timer = setTimeout(
        () => {
          if (waiter) this.stalled.add(waiter);
          stop('The page is not responding. Wait, or reload it.');
        },
        waiter && this.stalled.has(waiter) ? STALLED_PATIENCE_MS : ms,
      );
      this.waiting.add(stop);
      void work.then(resolve, reject).finally(() => {
        release();
        if (waiter) this.stalled.delete(waiter);
      });
      if (this.dialog) stop(DIALOG_OPEN);
    });
  }

  /** Waits until the page has taken an input. False if the input met a dialog, or closed or froze the page. */
  async input(sent: Promise<unknown>): Promise<boolean> {
    try {
      await this.bounded(sent, INPUT_PATIENCE_MS, this.main);
      return true;
    } catch (error) {
      if (error instanceof Blocked || /has been closed|crashed/.test(messageOf(error))) return false;
      throw error;
    }
  }

  /** Ends every wait on the page. */
  interrupt(reason: string): void {
    for (const stop of this.waiting) stop(reason);
  }

  keepOff(ports: number[]): void {
    this.ports = ports;
    cutOff(this.session, ports).catch(ignore);
    for (const attached of this.remote.values())
      void attached.then((frame) => frame && cutOff(frame.session, ports)).catch(ignore);
  }

  async sessionOf(frameId: string): Promise<CDPSession | undefined> {
    return (await this.remoteFrames()).find(({ id }) => id === frameId)?.session;
  }

  /** Asks the renderers, for a frame that no event has told of. */
  async hasFrame(frameId: string): Promise<boolean> {
    const sessions = [this.session, ...(await this.remoteFrames()).map(({ session }) => session)];
    const asked = sessions.map((session) => this.bounded(session.send('Page.getFrameTree'), 1000).catch(ignore));
    return this.frameIds.has(frameId) || JSON.stringify(await Promise.all(asked)).includes(`"id":"${frameId}"`);
  }

  private async remoteFrames(): Promise<{ session: CDPSession; id: string }[]> {
    const frames = this.page.frames().filter((frame) => frame.parentFrame());
    const found = await Promise.all(
      frames.map((frame) => {
        const attached = this.remote.get(frame) ?? this.attach(frame).catch(ignore);
        this.remote.set(frame, attached);
        return attached;
      }),
    );
    return found.filter((frame) => frame !== undefined);
  }

  /** Fails for a frame that shares its parent's process. */
  private async attach(frame: Frame): Promise<{ session: CDPSession; id: string }> {
    const session = await this.page.context().newCDPSession(frame);
    void this.listen(session);
    if (this.ports.length > 0) cutOff(session, this.ports).catch(ignore);
    return { session, id: (await session.send('Target.getTargetInfo')).targetInfo.targetId };
  }

  private dropRemote(frame: Frame): void {
    const attached = this.remote.get(frame);
    void attached?.then(async (remote) => {
      // A session follows its frame from one document to the next for as long as the frame stays remote.
      const alive = await remote?.session.send('Target.getTargetInfo').catch(ignore);
      if ((!alive || frame.isDetached()) && this.remote.get(frame) === attached) this.remote.delete(frame);
    });
  }

  private listen(session: CDPSession): Promise<unknown> {
    const { activity } = this.events;
    session.on('Page.frameAttached', ({ frameId }) => this.frameIds.add(frameId));
    session.on('Page.frameDetached', ({ frameId, reason }) => {
      if (reason === 'remove') this.frameIds.delete(frameId);
      activity.end(frameId);
    });
    session.on('Page.windowOpen', () => activity.start(NEW_TAB, REACTION_MS));
    session.on('Page.frameRequestedNavigation', ({ disposition, frameId, url }) => {
      if (/^https?:/.test(url)) activity.start(disposition === 'currentTab' ? NAVIGATION_ASKED : NEW_TAB, REACTION_MS);
      // No request tells of such a frame, which may be waiting for a process of its own.
      else if (frameId !== this.id && /^(about:srcdoc|data:|blob:)/.test(url)) activity.start(frameId, REACTION_MS);
    });
    session.on('Page.frameStoppedLoading', ({ frameId }) => activity.end(frameId));
    for (const event of ['Page.frameNavigated', 'Page.navigatedWithinDocument', 'Page.frameStoppedLoading'] as const) {
      session.on(event, () => activity.end(NAVIGATION_ASKED));
    }
    return session.send('Page.enable').catch(ignore);
  }

  /** A sign-in page may store its token and leave within one action, before any checkpoint could read it. */
  private watchStorage(): void {
    const { session, events } = this;
    const change = (id: { isLocalStorage: boolean; securityOrigin?: string }, key?: string, value?: string): void => {
      if (!id.isLocalStorage || !id.securityOrigin) return;
      events.stored(id.securityOrigin, (items) => {
        if (key === undefined) return {};
        const { [key]: _old, ...rest } = items;
        return value === undefined ? rest : { ...rest, [key]: value };
      });
    };
    session.on('DOMStorage.domStorageItemAdded', ({ storageId, key, newValue }) => change(storageId, key, newValue));
    session.on('DOMStorage.domStorageItemUpdated', ({ storageId, key, newValue }) => change(storageId, key, newValue));
    session.on('DOMStorage.domStorageItemRemoved', ({ storageId, key }) => change(storageId, key));
    session.on('DOMStorage.domStorageItemsCleared', ({ storageId }) => change(storageId));
    session.send('DOMStorage.enable').catch(ignore);
  }

  private forget(): void {
    for (const doc of this.doc?.family() ?? []) doc.dead = true;
    this.stalled.clear();
    this.dropdown = undefined;
    this.chooser = undefined;
    this.picture = undefined;
  }

  /** Stays the same through `replaceState`, which the protocol does not tell from `pushState`. */
  private async readHistory(): Promise<string> {
    return (await afresh(() => this.main.call('historyEntry')).catch(ignore)) ?? '';
  }

  private async moved(url: string): Promise<void> {
    const [from, before] = [this.url, this.historyMark];
    const key = {};
    this.url = url;
    this.historyMark = this.readHistory();
    if (from === url) return;
    this.events.activity.start(key, REACTION_MS);
    const [old, mark] = await Promise.all([before, this.historyMark]);
    if (old !== mark) this.events.replaced(this, { samePath: from.split('?')[0] === url.split('?')[0] });
    this.events.activity.end(key);
  }
}
