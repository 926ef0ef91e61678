import { randomUUID } from 'node:crypto';
import type { BrowserContext, Page } from 'playwright-core';
import { clip } from '../../contract/describe.js';
import { ActionError } from '../../contract/errors.js';
import { Activity } from './activity.js';
import { OpenDialog } from './dialog.js';
import { ignore } from './doc.js';
import { DIALOG_OPEN, NAVIGATION_ASKED, NEW_TAB, REACTION_MS, Tab, type TabEvents } from './tab.js';

const MAX_TABS = 30;

interface TabHooks {
  note(text: string): void;
  mask: (text: string) => string;
  /** Sets up a page that has just become the session's. */
  adopt(tab: Tab): Promise<void>;
  navigated(tab: Tab): void;
  crashed(tab: Tab): Promise<void>;
  stored: TabEvents['stored'];
}

/** A session's tabs, and which of them is the screen. */
export class Tabs implements TabEvents {
  readonly activity = new Activity();
  readonly list: Tab[] = [];
  readonly stored: TabEvents['stored'];
  /** The latest action only typed, so a new query string is no new screen. */
  typing = false;
  /** Called when another tab becomes the screen. */
  onSwitch?: (tab: Tab) => void;
  private readonly run = randomUUID().slice(0, 8);
  private screens = 0;
  private readonly adopted = new WeakMap<Page, Promise<Tab>>();
  private latest?: Promise<unknown>;
  private opening?: Promise<unknown>;
  /** Most recently shown last. */
  private shown: Tab[] = [];

  constructor(
    private readonly context: BrowserContext,
    private readonly hooks: TabHooks,
  ) {
    this.stored = (origin, change) => hooks.stored(origin, change);
  }

  get screenId(): string {
    return `${this.run}-${this.screens}`;
  }

  get current(): Tab | undefined {
    return this.shown.at(-1);
  }

  /** The tab on the screen. A session whose last tab has closed gets an empty one. */
  async active(): Promise<Tab> {
    await this.ready();
    return this.current ?? this.open();
  }

  /** Waits for a tab that is being set up. */
  async ready(): Promise<void> {
    await this.latest;
  }

  numbered(number: number): Tab {
    const tab = this.list[number - 1];
    if (!tab) throw new ActionError(`There is no tab ${number}. The tabs are numbered 1 to ${this.list.length}.`);
    return tab;
  }

  async open(): Promise<Tab> {
    if (this.list.length >= MAX_TABS) throw new ActionError(`${MAX_TABS} tabs are open. Close one first.`);
    const opened = this.context.newPage().then(async (page) => {
      const tab = await this.adopt(page);
      // Or its first navigation could go unheard, and leave it with the address of an empty tab.
      await tab.listening;
      return tab;
    });
    this.opening = opened.catch(ignore);
    this.latest = this.opening;
    return opened;
  }

  /** Takes in a page that one of ours opened. */
  async popup(page: Page): Promise<void> {
    // The context also announces the tabs that `open` makes.
    if (this.opening) await this.opening;
    if (this.adopted.has(page)) return;
    if (this.list.length >= MAX_TABS) {
      this.hooks.note(`A new tab was closed, because ${MAX_TABS} are open.`);
      return page.close();
    }
    this.activity.start(page, REACTION_MS * 5);
    const tab = await this.adopt(page).catch(ignore);
    if (tab && !page.isClosed()) {
      this.hooks.note(`A new tab opened and is now shown: ${clip(tab.url, 200)}`);
      this.hooks.navigated(tab);
    }
    this.activity.end(NEW_TAB);
    this.activity.end(page);
  }

  show(tab: Tab): void {
    if (this.current === tab) return;
    this.shown = [...this.shown.filter((other) => other !== tab), tab];
    this.switched();
  }

  async close(tab: Tab): Promise<void> {
    this.remove(tab);
    await tab.page.close();
  }

  /** Puts an empty tab in the place of one that has crashed or frozen. */
  async renew(old: Tab): Promise<Tab> {
    const index = this.list.indexOf(old);
    this.remove(old);
    const tab = await this.open();
    this.list.splice(index, 0, ...this.list.splice(-1));
    await old.page.close();
    return tab;
  }

  replaced(tab: Tab, route?: { samePath: boolean }): void {
    if (tab === this.current && !(route?.samePath && this.typing)) this.screens++;
    if (!route) this.hooks.navigated(tab);
  }

  adopt(page: Page): Promise<Tab> {
    const adopted = this.adopted.get(page) ?? this.setUp(page);
    this.adopted.set(page, adopted);
    this.latest = adopted.catch(ignore);
    return adopted;
  }

  private switched(): void {
    this.screens++;
    const tab = this.current;
    if (!tab) return;
    tab.page.bringToFront().catch(ignore);
    this.onSwitch?.(tab);
  }

  private remove(tab: Tab): boolean {
    if (!this.list.includes(tab)) return false;
    const wasShown = tab === this.current;
    this.list.splice(this.list.indexOf(tab), 1);
    this.shown = this.shown.filter((other) => other !== tab);
    if (wasShown) this.switched();
    return true;
  }

  private async setUp(page: Page): Promise<Tab> {
    // A pop-up can show a dialog or close before its session is ready.
    const withTab = (handle: (tab: Tab) => void): void => void this.adopt(page).then(handle, ignore);
    page.on('dialog', (dialog) =>
      withTab((tab) => {
        tab.dialog = new OpenDialog(dialog, this.hooks.mask);
        this.show(tab);
        this.screens++;
        // Tabs of one site share a process, which the dialog stops.
        for (const other of this.list) other.interrupt(DIALOG_OPEN);
      }),
    );
    page.on('dialogclosed', (dialog) =>
      withTab((tab) => {
        if (tab.dialog?.native === dialog) this.dialogClosed(tab);
      }),
    );
    page.on('close', () =>
      withTab((tab) => {
        if (this.remove(tab)) this.hooks.note(`The tab at ${clip(tab.url, 200)} closed.`);
      }),
    );
    page.on('crash', () =>
      withTab((tab) => {
        tab.crashed = true;
        tab.interrupt('The page crashed.');
        this.hooks.crashed(tab).catch(ignore);
      }),
    );
    page.on('popup', (opened) => void this.popup(opened).catch(ignore));
    const session = await this.context.newCDPSession(page);
    const { targetInfo } = await session.send('Target.getTargetInfo');
    const tab = new Tab(page, session, targetInfo.targetId, this);
    page.on('filechooser', (chooser) => {
      tab.chooser = chooser;
      if (!tab.uploading) this.hooks.note('A file chooser is open. Use upload to give it a file.');
    });
    await this.hooks.adopt(tab);
    this.list.push(tab);
    this.show(tab);
    return tab;
  }

  dialogClosed(tab: Tab): void {
    if (tab.dialog?.native.type() === 'beforeunload') this.activity.end(NAVIGATION_ASKED);
    tab.dialog = undefined;
    this.screens++;
  }
}
