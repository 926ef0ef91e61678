import { spawn } from 'node:child_process';
import { once } from 'node:events';
import { setTimeout as delay } from 'node:timers/promises';
import type { DeviceAction } from '../../contract/action.js';
import { ActionError, messageOf } from '../../contract/errors.js';
import type { Point } from '../../contract/geometry.js';
import type { Abilities, Setup } from '../../contract/platform.js';
import { deviceEnv, withDeviceEnv } from '../../local/device-env.js';
import { HOST_OS, MOUSE_AND_KEYBOARD } from '../common.js';
import { type DeviceContext, DeviceLost } from '../device.js';
import { film } from '../screen/film.js';
import { Hands } from '../screen/hands.js';
import type { Aim, Look, Perform, Screen } from '../screen/screen.js';
import type { Tree } from '../screen/tree.js';
import { Display } from './display.js';
import { nutKeyName } from './nut-keys.js';
import { type Program, VirtualDisplay } from './virtual-display.js';

const VIEWER: Record<typeof HOST_OS, [string, ...string[]]> = {
  linux: ['xdg-open'],
  macos: ['open'],
  windows: ['rundll32', 'url.dll,FileProtocolHandler'],
};
const WINDOW_WAIT_MS = 60_000;
const FILM_EVERY_MS = 100;

export class DesktopScreen implements Screen {
  readonly abilities: Abilities = { actions: MOUSE_AND_KEYBOARD, os: HOST_OS };
  readonly pace = { react: 250, quiet: 120, cap: 4000 };
  private readonly display: Display;
  private readonly hands: Hands;
  private stopFilm: (() => Promise<void>) | undefined;

  private constructor(
    private readonly context: DeviceContext,
    private readonly env: NodeJS.ProcessEnv,
    private readonly virtual?: VirtualDisplay,
  ) {
    this.display = new Display(env);
    this.hands = new Hands(context.folder, {
      place: virtual ? { address: 'virtual' } : { address: env.DISPLAY ?? '', env: deviceEnv(env) },
      os: HOST_OS,
      hasKey: (key) => nutKeyName(key) !== undefined || (HOST_OS === 'linux' && /^.$/u.test(key)),
      send: (inputs) => this.display.call('send', inputs),
    });
  }

  static existing(context: DeviceContext, name: string): Promise<Screen> {
    return new DesktopScreen(context, { ...withDeviceEnv(context.env), DISPLAY: name }).connect();
  }

  static async virtual(context: DeviceContext): Promise<Screen> {
    const viewport = context.options.name === 'desktop' ? context.options.viewport : undefined;
    const virtual = await VirtualDisplay.start(context.folder, viewport ?? [1280, 720], withDeviceEnv(context.env));
    return new DesktopScreen(context, virtual.env, virtual).connect();
  }

  async start(url: string | undefined, setup: Setup | undefined): Promise<void> {
    const [field] = Object.keys(setup ?? {});
    if (field) throw new ActionError(`A desktop takes no setup.${field}. Name an application with --app.`);
    if (url === undefined) return;
    if (this.virtual) return this.windowOf(await this.virtual.launch([...VIEWER.linux, url]), 'The browser');
    const [viewer, ...args] = VIEWER[HOST_OS];
    const opening = spawn(viewer, [...args, url], { env: this.env, stdio: 'ignore', detached: true });
    opening.unref();
    await once(opening, 'spawn').catch((error: unknown) => {
      throw new ActionError(`The job's url cannot be opened: ${messageOf(error)}`);
    });
  }

  look(): Promise<Look> {
    return this.display.call('look');
  }

  tree(): Promise<Tree> {
    return this.display.call('tree');
  }

  pointer(): Promise<Point> {
    return this.display.call('pointer');
  }

  async plan(action: DeviceAction, aim: Aim): Promise<Perform> {
    return this.hands.plan(action, aim);
  }

  catchUp(): Promise<void> {
    return this.display.call('catchUp');
  }

  async close(): Promise<void> {
    // What a lost display process held is released by the sweep.
    await this.hands.letGo().catch(() => {});
    await this.stopFilm?.();
    await this.display.close();
    await this.virtual?.stop();
  }

  private async connect(): Promise<this> {
    const { app } = this.context;
    try {
      const program = app === undefined ? undefined : await this.virtual?.launch(['sh', '-c', app]);
      await this.look();
      if (program) await this.windowOf(program, `The application ${JSON.stringify(app)}`);
      this.stopFilm = film(this.context, () => this.look(), FILM_EVERY_MS);
      return this;
    } catch (error) {
      await this.close();
      throw error instanceof DeviceLost ? new ActionError(error.message) : error;
    }
  }

  private async windowOf(program: Program, what: string): Promise<void> {
    const deadline = Date.now() + WINDOW_WAIT_MS;
    while (!(await this.display.call('hasWindow'))) {
      const lastWords = program.lastWords();
      if (lastWords !== undefined) throw new ActionError(`${what} ended without opening a window. ${lastWords}`);
      if (Date.now() > deadline) throw new ActionError(`${what} opened no window in ${WINDOW_WAIT_MS / 1000} s.`);
      await delay(25);
    }
  }
}
