import { writeFile } from 'node:fs/promises';
import type { BrowserContext, BrowserContextOptions } from 'playwright-core';
import { clip } from '../../contract/describe.js';
import type { Size } from '../../contract/geometry.js';
import type { PlatformOptions } from '../../contract/platform.js';
import type { DeviceContext } from '../device.js';
import type { Connection } from './browser.js';
import { ignore } from './doc.js';
import { keepDownload } from './downloads.js';
import type { Guest } from './gate.js';
import type { Login } from './login.js';
import { load } from './navigation.js';
import { blockedNote, refusal } from './policy.js';
import { Refs } from './refs.js';
import { pageScript } from './scripts.js';
import { NAVIGATION_ASKED, NEW_TAB, type Tab } from './tab.js';
import { Tabs } from './tabs.js';
import { NAVIGATION_MS, Traffic } from './traffic.js';

type WebOptions = Extract<PlatformOptions, { name: 'web' }>;

const MAX_NOTES_AN_ACTION = 20;

function contextOptions(context: DeviceContext, options: WebOptions, login: Login): BrowserContextOptions {
  const { viewport, pixelRatio, locale, timezone, proxy } = options;
  const proxyUrl = proxy?.server.includes('://') ? proxy.server : `http://${proxy?.server}`;
  const origins = Object.entries(login.localStorage)
    .map(([origin, items]) => ({
      origin,
      localStorage: Object.entries(items).map(([name, value]) => ({ name, value })),
    }))
    .filter(({ localStorage }) => localStorage.length > 0);
  return {
    viewport: { width: viewport[0], height: viewport[1] },
    deviceScaleFactor: pixelRatio,
    locale,
    timezoneId: timezone,
    proxy: proxy && { ...proxy, password: proxy.password && context.fillSecrets(proxy.password, proxyUrl) },
    storageState: { cookies: login.cookies, origins },
  };
}

/** One run's part of a browser: its context, its tabs, and what is known of them. */
export class Session implements Guest {
  readonly tabs: Tabs;
  readonly traffic: Traffic;
  readonly refs: Refs;
  readonly size: Size;
  readonly allow?: string[];
  /** Secrets that have been typed, by the origin that got them. */
  readonly secrets = new Map<string, Set<string>>();
  contextId?: string;
  closing = false;
  /** The latest refusal of a navigation. */
  refused?: string;
  private readonly noted = new Set<string>();
  private readonly crashes = new Set<string>();

  private constructor(
    readonly context: DeviceContext,
    readonly options: WebOptions,
    readonly connection: Connection,
    readonly browserContext: BrowserContext,
    /** It works in the user's own context, among tabs that are not its own. */
    readonly borrowed: boolean,
    readonly localStorage: Login['localStorage'],
  ) {
    this.allow = context.allow;
    this.size = { width: options.viewport[0], height: options.viewport[1] };
    this.refs = new Refs(context.folder);
    this.tabs = new Tabs(browserContext, {
      note: (text) => this.note(text),
      mask: (text) => this.mask(text),
      adopt: (tab) => this.adopt(tab),
      navigated: (tab) => this.navigated(tab),
      crashed: (tab) => this.recover(tab),
      stored: (origin, change) => {
        if (/^https?:/.test(origin)) localStorage[origin] = change(localStorage[origin] ?? {});
      },
    });
    this.traffic = new Traffic(this.tabs, (text) => this.note(text));
    browserContext
      .on('request', (request) => this.traffic.started(request))
      .on('response', (response) => this.traffic.answered(response))
      .on('requestfinished', (request) => this.traffic.ended(request))
      .on('requestfailed', (request) => this.traffic.ended(request));
    connection.gate.guests.add(this);
  }

  static async open(
    context: DeviceContext,
    options: WebOptions,
    connection: Connection,
    login: Login,
  ): Promise<Session> {
    // People attach to their own browser for its logins. A job that asks for settings of its own gets a new context.
    const needsOwn = context.profileFile ?? options.proxy ?? options.locale ?? options.timezone;
    const usual = context.address && !needsOwn ? connection.browser.contexts()[0] : undefined;
    const browserContext = usual ?? (await connection.browser.newContext(contextOptions(context, options, login)));
    const session = new Session(
      context,
      options,
      connection,
      browserContext,
      Boolean(usual),
      structuredClone(login.localStorage),
    );
    if (!usual) {
      await browserContext.addInitScript(pageScript('tracker'));
      // A link opened with Control or the middle button has no opener.
      browserContext.on('page', (page) => void session.tabs.popup(page).catch(ignore));
    }
    return session;
  }

  mask(text: string): string {
    return this.context.secretMask?.()?.(text) ?? text;
  }

  note(text: string): void {
    if (this.closing || this.noted.has(text) || this.noted.size >= MAX_NOTES_AN_ACTION) return;
    this.noted.add(text);
    this.context.emit({ note: text });
  }

  /** From here on, what the browser does is the new action's doing. */
  async begin(tab: Tab): Promise<void> {
    this.noted.clear();
    this.refused = undefined;
    this.tabs.activity.clear();
    this.traffic.begin();
    const docs = tab.dialog || tab.frozen ? [] : tab.docs;
    await Promise.all([this.connection.gate.refresh(), ...docs.map((doc) => doc.call('begin').catch(ignore))]);
  }

  portsChanged(): void {
    for (const tab of this.tabs.list) tab.keepOff(this.connection.gate.ports);
  }

  knowsFrame(frameId: string): boolean {
    return this.tabs.list.some(({ frameIds }) => frameIds.has(frameId));
  }

  async findFrame(frameId: string): Promise<boolean> {
    await this.tabs.ready();
    return (await Promise.all(this.tabs.list.map((tab) => tab.hasFrame(frameId)))).includes(true);
  }

  blocked(url: string, why: string, frameId: string): void {
    this.refused = blockedNote(url, why);
    this.note(this.refused);
    this.discard(frameId).catch(ignore);
  }

  async save(name: string, body: () => AsyncIterable<Uint8Array>, frameId: string): Promise<void> {
    await this.keep(name, (path) => writeFile(path, body(), { mode: 0o600 }));
    await this.discard(frameId);
  }

  private keep(name: string, write: (path: string) => Promise<void>): Promise<void> {
    this.traffic.expectDownloads(-1);
    this.tabs.activity.end(NEW_TAB);
    return keepDownload(this.context, this.tabs.activity, name, write);
  }

  /** Closes a pop-up whose first navigation came to nothing. */
  private async discard(frameId: string): Promise<void> {
    const { activity } = this.tabs;
    activity.end(NAVIGATION_ASKED);
    if (this.knowsFrame(frameId)) return;
    await this.connection.gate.closeTab(frameId);
    activity.end(NEW_TAB);
  }

  private async adopt(tab: Tab): Promise<void> {
    const { page, session } = tab;
    page.on('download', (download) => {
      void this.keep(download.suggestedFilename(), async (path) => {
        await download.saveAs(path);
        await download.delete();
      });
    });
    if (this.connection.gate.ports.length > 0) tab.keepOff(this.connection.gate.ports);
    const { pixelRatio } = this.options;
    const prepared: Promise<unknown>[] = [];
    // Pictures follow the metrics of the protocol session that takes them.
    if (this.borrowed || this.context.record || pixelRatio !== 1) {
      prepared.push(
        session.send('Emulation.setDeviceMetricsOverride', {
          ...this.size,
          deviceScaleFactor: pixelRatio,
          mobile: false,
        }),
      );
    }
    if (this.borrowed) {
      prepared.push(page.addInitScript(pageScript('tracker')));
      session.on('Page.downloadWillBegin', ({ suggestedFilename }) =>
        this.note(`${JSON.stringify(suggestedFilename)} went to the attached browser's own download folder.`),
      );
    } else this.contextId ??= (await session.send('Target.getTargetInfo')).targetInfo.browserContextId;
    await tab.bounded(Promise.all(prepared), 2000).catch(ignore);
  }

  /** Catches a document that arrived with no request for the gate to see, such as one from a cache. */
  private navigated(tab: Tab): void {
    if (tab.url.startsWith('blob:')) {
      void this.savePdf(tab);
      return;
    }
    const why =
      tab.url.startsWith('about:') || tab.url === '' || tab.url.startsWith('chrome-error:')
        ? undefined
        : refusal(tab.url, this.allow);
    if (!why) return;
    this.note(blockedNote(tab.url, why));
    tab.session.send('Page.navigate', { url: 'about:blank' }).catch(ignore);
  }

  private async savePdf(tab: Tab): Promise<void> {
    const key = {};
    this.tabs.activity.start(key, 5000);
    if (await tab.main.call('savePdf').catch(ignore))
      await tab.page.waitForEvent('download', { timeout: 5000 }).catch(ignore);
    this.tabs.activity.end(key);
  }

  private async recover(crashed: Tab): Promise<void> {
    const { url } = crashed;
    const again = this.crashes.has(url);
    this.crashes.add(url);
    this.note(
      `The page at ${clip(url, 200)} crashed${again ? ' again' : ' and was loaded again. What was typed into it is lost'}.`,
    );
    this.tabs.activity.start(crashed, NAVIGATION_MS);
    try {
      const tab = await this.tabs.renew(crashed);
      if (!again) await load(this, tab, url);
    } finally {
      this.tabs.activity.end(crashed);
    }
  }
}
