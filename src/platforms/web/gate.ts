import type { Browser, CDPSession } from 'playwright-core';
import { ownPorts } from '../../local/ports.js';
import { ignore } from './doc.js';
import { isOwnPort, OWN_PORT, refusal } from './policy.js';

/** A session, as the gate sees it. */
export interface Guest {
  allow?: string[];
  /** Absent for a session that works in the user's own context, among tabs that are not its own. */
  contextId?: string;
  portsChanged(): void;
  knowsFrame(frameId: string): boolean;
  findFrame(frameId: string): Promise<boolean>;
  blocked(url: string, why: string, frameId: string): void;
  /** Keeps a response as a file, in place of showing it. */
  save(name: string, body: () => AsyncIterable<Uint8Array>, frameId: string): Promise<void>;
}

interface Paused {
  requestId: string;
  frameId: string;
  resourceType: string;
  request: { url: string };
  responseStatusCode?: number;
  responseErrorReason?: string;
  responseHeaders?: { name: string; value: string }[];
}

function fileName(url: string, disposition: string): string {
  const encoded = /filename\*=utf-8''([^;]+)/i.exec(disposition)?.[1];
  const plain = /filename=(?:"([^"]+)"|([^;]+))/i.exec(disposition);
  const decode = (text: string): string =>
    new URLSearchParams(`n=${text.replaceAll(/[+&]/g, encodeURIComponent)}`).get('n') ?? '';
  return encoded ? decode(encoded) : (plain?.[1] ?? plain?.[2] ?? decode(new URL(url).pathname.split('/').pop() ?? ''));
}

/**
 * Sees every navigation of a browser before it is sent, redirects and a pop-up's first included.
 * Other requests are not intercepted, unless they name one of our own ports.
 */
export class Gate {
  readonly guests = new Set<Guest>();
  ports: number[] = [];

  private constructor(
    private readonly session: CDPSession,
    private readonly foreign: boolean,
  ) {
    session.on('Fetch.requestPaused', (paused) => {
      const answered = paused.responseStatusCode !== undefined || paused.responseErrorReason !== undefined;
      (answered ? this.onResponse(paused) : this.onRequest(paused)).catch(() => this.fail(paused));
    });
  }

  /** A `foreign` browser has tabs that belong to no session. */
  static async open(browser: Browser, foreign: boolean): Promise<Gate> {
    const gate = new Gate(await browser.newBrowserCDPSession(), foreign);
    await gate.intercept(ownPorts());
    return gate;
  }

  /** A browser that hangs is ended by its watch, which settles this. */
  isAlive(): Promise<boolean> {
    return this.ping().then(
      () => true,
      () => false,
    );
  }

  /** Waits for as long as the browser is silent. */
  ping(): Promise<unknown> {
    return this.session.send('Browser.getVersion');
  }

  async browserPid(): Promise<number> {
    const { processInfo } = await this.session.send('SystemInfo.getProcessInfo');
    return processInfo.find(({ type }) => type === 'browser')?.id ?? 0;
  }

  /** Catches up with servers of ours that have started or ended. */
  async refresh(): Promise<void> {
    const ports = ownPorts();
    if (this.ports.join() !== ports.join()) await this.intercept(ports);
  }

  private async intercept(ports: number[]): Promise<void> {
    this.ports = ports;
    for (const guest of this.guests) guest.portsChanged();
    await this.session.send('Fetch.enable', {
      patterns: [
        { resourceType: 'Document' },
        { resourceType: 'Document', requestStage: 'Response' },
        ...ports.map((port) => ({ urlPattern: `*:${port}/*` })),
      ],
    });
  }

  /** Does nothing if the id is that of a frame. */
  async closeTab(targetId: string): Promise<void> {
    const target = await this.session.send('Target.getTargetInfo', { targetId }).catch(ignore);
    if (target?.targetInfo.type === 'page') await this.session.send('Target.closeTarget', { targetId }).catch(ignore);
  }

  private async ownerOf(frameId: string): Promise<Guest | 'nobody' | undefined> {
    const guests = [...this.guests];
    const known = (): Guest | undefined => guests.find((guest) => guest.knowsFrame(frameId));
    if (known()) return known();
    const target = (await this.session.send('Target.getTargetInfo', { targetId: frameId }).catch(ignore))?.targetInfo;
    if (target) {
      const { browserContextId, openerId = '', parentFrameId = '' } = target;
      const owns = (guest: Guest): boolean =>
        guest.contextId
          ? guest.contextId === browserContextId
          : guest.knowsFrame(openerId) || guest.knowsFrame(parentFrameId);
      return guests.find(owns) ?? 'nobody';
    }
    const found = await Promise.all(guests.map((guest) => guest.findFrame(frameId)));
    return guests[found.indexOf(true)] ?? known() ?? (this.foreign ? 'nobody' : undefined);
  }

  private async onRequest(paused: Paused): Promise<void> {
    const { requestId, frameId, request, resourceType } = paused;
    const navigates = resourceType === 'Document';
    const own = await isOwnPort(request.url, navigates ? ownPorts() : this.ports);
    const objection = (guest?: Guest): string | undefined =>
      own ? OWN_PORT : navigates ? refusal(request.url, guest?.allow) : undefined;
    if ([undefined, ...this.guests].some(objection)) {
      const owner = await this.ownerOf(frameId);
      // A frame that cannot be placed is refused, since some session forbids where it is going.
      if (owner === undefined || (owner === 'nobody' && !this.foreign && objection())) return this.fail(paused);
      const why = owner === 'nobody' ? undefined : objection(owner);
      if (why && owner !== 'nobody') {
        if (navigates) owner.blocked(request.url, why, frameId);
        return this.fail(paused);
      }
    }
    await this.session.send('Fetch.continueRequest', { requestId });
  }

  private async onResponse(paused: Paused): Promise<void> {
    const { requestId, frameId, request, responseHeaders = [], responseStatusCode } = paused;
    const header = (wanted: string): string =>
      responseHeaders.find(({ name }) => name.toLowerCase() === wanted)?.value ?? '';
    const disposition = header('content-disposition');
    const isPdf = /^application\/pdf/i.test(header('content-type'));
    // Playwright reports downloads only from contexts that it made.
    const isFile = isPdf || (this.foreign && /^attachment/i.test(disposition));
    const owner = isFile && responseStatusCode === 200 ? await this.ownerOf(frameId) : undefined;
    if (!owner || owner === 'nobody') {
      await this.session.send('Fetch.continueRequest', { requestId });
      return;
    }
    const name = fileName(request.url, disposition) || 'document';
    await owner.save(
      isPdf && !/\.pdf$/i.test(name) ? `${name}.pdf` : name,
      () => this.body(paused, header('content-encoding') ? 0 : Number(header('content-length'))),
      frameId,
    );
    await this.fail(paused);
  }

  private async *body({ requestId }: Paused, expected: number): AsyncIterable<Uint8Array> {
    const { stream } = await this.session.send('Fetch.takeResponseBodyAsStream', { requestId });
    let bytes = 0;
    for (let ended = false; !ended; ) {
      const { data, base64Encoded, eof } = await this.session.send('IO.read', { handle: stream, size: 1 << 20 });
      const chunk = Buffer.from(data, base64Encoded ? 'base64' : 'utf8');
      bytes += chunk.length;
      ended = eof;
      yield chunk;
    }
    await this.session.send('IO.close', { handle: stream });
    if (bytes < expected) throw new Error('the connection broke before the end');
  }

  /** An aborted navigation leaves the page as it was, where any other failure would show an error page. */
  private async fail({ requestId }: Paused): Promise<void> {
    await this.session.send('Fetch.failRequest', { requestId, errorReason: 'Aborted' }).catch(ignore);
  }
}
