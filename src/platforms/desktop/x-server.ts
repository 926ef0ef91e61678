import { readFile } from 'node:fs/promises';
import { setTimeout as delay } from 'node:timers/promises';
import x11, { type Client, type Display, type Xkb, type XTest } from 'x11';
import type { Box } from '../../contract/geometry.js';

const VIEWABLE = 2;
const LEFT_BUTTON = 0x100;
const CATCH_UP_MS = 5000;
const IDLE_LOOKS = 4;

export interface XWindow {
  pid: number | undefined;
  title: string;
  box: Box;
}

/** The reply to a request. The callback returns true to tell the x11 package that an error has been dealt with. */
export function reply<Value>(
  request: (callback: (error: Error | null | undefined, value: Value) => true) => void,
): Promise<Value> {
  return new Promise((resolve, reject) =>
    request((error, value) => {
      if (error) reject(error);
      else resolve(value);
      return true;
    }),
  );
}

/** What nut-js cannot tell or do on X11: the stacking order, the keyboard map, and whether input has been taken. */
export class XServer {
  readonly client: Client;
  private readonly root: number;
  private pings = 0;
  private answered = 0;
  private onAnswer = (): void => {};

  private constructor(
    readonly display: Display,
    readonly xtest: XTest,
    readonly xkb: Xkb,
    pingAtom: number,
  ) {
    this.client = display.client;
    this.root = display.screen[0]?.root ?? 0;
    this.client.ChangeWindowAttributes(this.root, { eventMask: x11.eventMask.SubstructureNotify });
    this.client.on('event', ({ name, data }: { name: string; data?: number[] }) => {
      if (name !== 'ClientMessage' || data?.[0] !== pingAtom || data[1] !== this.pings) return;
      this.answered = this.pings;
      this.onAnswer();
    });
  }

  static async connect(onLost: (cause: string) => void): Promise<XServer> {
    const display = await reply<Display>((done) => x11.createClient(done));
    const { client } = display;
    // An error event means only that a window closed while it was being asked about.
    client.on('error', () => {}).on('end', () => onLost('The X server closed the connection.'));
    const xtest = await reply<XTest>((done) => client.require('xtest', done));
    const xkb = await reply<Xkb>((done) => client.require('xkb', done));
    return new XServer(display, xtest, xkb, await reply((done) => client.InternAtom(false, '_NET_WM_PING', done)));
  }

  /** Waits until the server has done all that it was sent. */
  async sync(): Promise<void> {
    await reply((done) => this.client.GetInputFocus(done));
  }

  async activeWindow(): Promise<number | undefined> {
    return (await this.numbers(this.root, '_NET_ACTIVE_WINDOW'))[0] || undefined;
  }

  /** The windows that are shown, the top one first. Undefined without a window manager to say. */
  async windows(): Promise<XWindow[] | undefined> {
    if ((await this.numbers(this.root, '_NET_SUPPORTING_WM_CHECK')).length === 0) return undefined;
    const ids = (await this.numbers(this.root, '_NET_CLIENT_LIST_STACKING')).reverse();
    return (await Promise.all(ids.map((id) => this.describe(id).catch(() => [])))).flat();
  }

  /** Waits until the active window's application has read every event that was sent to it so far. False at the cap. */
  async catchUp(capMs = CATCH_UP_MS): Promise<boolean> {
    const window = await this.activeWindow();
    const ping = await this.atom('_NET_WM_PING');
    const deadline = performance.now() + capMs;
    if (window === undefined || !(await this.numbers(window, 'WM_PROTOCOLS')).includes(ping))
      return this.untilIdle(window, deadline);
    const token = ++this.pings;
    this.client.SendClientMessage(window, window, await this.atom('WM_PROTOCOLS'), 32, [ping, token, window], 0);
    while (this.answered < token && performance.now() < deadline) {
      await Promise.race([new Promise<void>((resolve) => (this.onAnswer = resolve)), delay(25)]);
      if (this.answered < token && (await this.activeWindow()) !== window) return true;
    }
    return this.answered >= token;
  }

  /** The server shows the button as down for as long as the window manager holds the click back. */
  async catchUpWithClick(): Promise<void> {
    const deadline = performance.now() + CATCH_UP_MS;
    const pointer = (): Promise<{ keyMask: number }> => reply((done) => this.client.QueryPointer(this.root, done));
    while ((await pointer()).keyMask & LEFT_BUTTON && performance.now() < deadline) await delay(2);
    // The first can still go to the window that is losing the focus.
    await this.catchUp();
    await this.catchUp();
  }

  /** An application that answers no ping, such as xterm, has caught up once its process stays asleep. */
  private async untilIdle(window: number | undefined, deadline: number): Promise<boolean> {
    const [pid] = window === undefined ? [] : await this.numbers(window, '_NET_WM_PID');
    for (let idle = 0; idle < IDLE_LOOKS && performance.now() < deadline; ) {
      await delay(10);
      await this.sync();
      const stat = await readFile(`/proc/${pid}/stat`, 'utf8').catch(() => '');
      idle = /\) [RD] /.test(stat) ? 0 : idle + 1;
    }
    return performance.now() < deadline;
  }

  private async describe(id: number): Promise<XWindow[]> {
    const { client } = this;
    const [{ mapState }, { width, height }, { destX: x, destY: y }, [pid], title, oldTitle] = await Promise.all([
      reply<{ mapState: number }>((done) => client.GetWindowAttributes(id, done)),
      reply<{ width: number; height: number }>((done) => client.GetGeometry(id, done)),
      reply<{ destX: number; destY: number }>((done) => client.TranslateCoordinates(id, this.root, 0, 0, done)),
      this.numbers(id, '_NET_WM_PID'),
      this.property(id, '_NET_WM_NAME'),
      this.property(id, 'WM_NAME'),
    ]);
    return mapState === VIEWABLE
      ? [{ pid, title: String(title) || String(oldTitle), box: { x, y, width, height } }]
      : [];
  }

  private atom(name: string): Promise<number> {
    return reply((done) => this.client.InternAtom(false, name, done));
  }

  /** Empty if the property, or by now the window, is not there. */
  private async property(window: number, name: string): Promise<Buffer> {
    const atom = await this.atom(name);
    return reply<{ data: Buffer }>((done) => this.client.GetProperty(0, window, atom, 0, 0, 4096, done)).then(
      ({ data }) => data,
      () => Buffer.alloc(0),
    );
  }

  private async numbers(window: number, name: string): Promise<number[]> {
    const data = await this.property(window, name);
    return Array.from({ length: Math.floor(data.length / 4) }, (_, index) => data.readUInt32LE(index * 4));
  }
}
