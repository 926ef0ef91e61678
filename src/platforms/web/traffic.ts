import type { Request, Response } from 'playwright-core';
import { clip } from '../../contract/describe.js';
import { endpointOf } from './page/endpoint.js';
import { NAVIGATION_ASKED, NEW_TAB, REACTION_MS, type Tab } from './tab.js';
import type { Tabs } from './tabs.js';

export const NAVIGATION_MS = 30_000;
const STILL_LOADING = 'The page is still loading.';
/** How long each kind of request holds the wait. The page's own scripts account for fetch and XHR. */
const PATIENCE_MS: Record<string, number> = { script: 5000, stylesheet: 5000, font: 1000, image: 1000 };
const FILE_TYPES = /^(application\/(octet-stream|zip|vnd\.)|text\/csv)/i;
/** Some documents never end. */
const BODY_MS = 10_000;
const FRAME_MS = 5000;
const MAX_FAILURES = 3;
const DOWNLOAD_DUE = Symbol('download due');

function shortUrl(request: Request): string {
  return clip(request.url().replace(/[?#].*/s, ''), 200);
}

/** Follows a session's requests, to wait for what an action loads and to tell of what fails. */
export class Traffic {
  /** Endpoints that a loading page asked and that never answered. */
  readonly longPolls = new Set<string>();
  private readonly reads = new Set<Request>();
  private readonly earlier = new Set<string>();
  private answeredPoll = { endpoint: '', at: 0 };
  private readonly resources = new Set<string>();
  private failures = 0;
  /** Downloads that were asked for, less those that have begun. */
  private downloadsDue = 0;
  private loaded = false;
  private acting = false;

  constructor(
    private readonly tabs: Tabs,
    private readonly note: (text: string) => void,
  ) {}

  begin(): void {
    this.reads.clear();
    this.resources.clear();
    this.failures = 0;
    this.downloadsDue = 0;
    this.loaded = false;
    this.acting = true;
  }

  end(): void {
    this.acting = false;
  }

  /** The browser announces a download some time after the click or the response. One that begins counts as -1. */
  expectDownloads(count: number): void {
    this.downloadsDue += count;
    if (this.downloadsDue > 0) this.tabs.activity.start(DOWNLOAD_DUE, REACTION_MS);
    else this.tabs.activity.end(DOWNLOAD_DUE);
  }

  /** Called when the wait ran out. */
  learnLongPolls(): void {
    if (this.loaded) for (const request of this.reads) this.longPolls.add(endpointOf('GET', request.url()));
  }

  started(request: Request): void {
    const { activity } = this.tabs;
    const place = this.placeOf(request);
    if (!place) return;
    const type = request.resourceType();
    const { endpoint, at } = this.answeredPoll;
    if (endpoint === endpointOf(request.method(), request.url()) && performance.now() - at < REACTION_MS)
      this.longPolls.add(endpoint);
    if (request.isNavigationRequest()) {
      this.loaded = true;
      this.resources.clear();
      if (place.main) activity.start(request, NAVIGATION_MS, STILL_LOADING);
      else activity.start(request, FRAME_MS);
      activity.end(NAVIGATION_ASKED);
    } else if (!this.acting) {
      if (this.earlier.size < 500) this.earlier.add(endpointOf(request.method(), request.url()));
    } else if (type === 'fetch' || type === 'xhr') {
      if (request.method() === 'GET') this.reads.add(request);
    } else if (PATIENCE_MS[type]) {
      // A script or picture that is asked for again and again is a poll.
      const resource = endpointOf('GET', request.url());
      const repeats = this.resources.has(resource) || (!this.loaded && this.earlier.has(resource));
      if (!repeats) activity.start(request, PATIENCE_MS[type]);
      this.resources.add(resource);
    }
  }

  answered(response: Response): void {
    const request = response.request();
    const place = this.placeOf(request);
    if (!place) return;
    const status = response.status();
    if (status >= 400) this.report(request, place.main, `was answered with HTTP ${status}`);
    if (!request.isNavigationRequest()) return;
    const { 'content-disposition': disposition = '', 'content-type': type = '' } = response.headers();
    if (status === 200 && (/^attachment/i.test(disposition) || FILE_TYPES.test(type))) return this.expectDownloads(1);
    if (!place.main) return;
    if (this.tabs.activity.has(request)) this.tabs.activity.start(request, BODY_MS, STILL_LOADING);
    if (place.tab) place.tab.posted = request.method() !== 'GET';
    else if (status < 300 || status >= 400) this.tabs.activity.start(NEW_TAB, REACTION_MS);
  }

  ended(request: Request): void {
    const { activity } = this.tabs;
    const cause = request.failure()?.errorText;
    const place = cause ? this.placeOf(request) : undefined;
    if (place && cause !== 'net::ERR_ABORTED') this.report(request, place.main, `failed: ${cause}`);
    // The download, the error page or the redirect's next hop is announced a moment later.
    if (request.isNavigationRequest() && activity.has(request)) activity.start(request, place ? 150 : 0);
    else activity.end(request);
    this.reads.delete(request);
    // What answers in the end was only slow, unless the page asks again at once.
    const endpoint = endpointOf(request.method(), request.url());
    if (!cause && this.longPolls.delete(endpoint)) this.answeredPoll = { endpoint, at: performance.now() };
  }

  private report(request: Request, main: boolean, what: string): void {
    const method = request.method();
    const matters = request.isNavigationRequest()
      ? main || method !== 'GET'
      : method !== 'GET' &&
        ['fetch', 'xhr'].includes(request.resourceType()) &&
        !this.earlier.has(endpointOf(method, request.url()));
    if (matters && ++this.failures <= MAX_FAILURES) this.note(`${method} ${shortUrl(request)} ${what}.`);
  }

  /** Nothing for a request of a service worker, or of a tab that is not the session's. */
  private placeOf(request: Request): { tab?: Tab; main: boolean } | undefined {
    try {
      const frame = request.frame();
      const tab = this.tabs.list.find(({ page }) => page === frame.page());
      return tab || this.tabs.activity.has(frame.page()) ? { tab, main: !frame.parentFrame() } : undefined;
    } catch {
      // A pop-up's first request comes before its frame.
      const { activity } = this.tabs;
      return request.isNavigationRequest() && (activity.has(NEW_TAB) || activity.has(request))
        ? { main: true }
        : undefined;
    }
  }
}
