import type { DeviceAction } from '../../contract/action.js';
import { clip } from '../../contract/describe.js';
import { ActionError } from '../../contract/errors.js';
import type { Abilities, Setup } from '../../contract/platform.js';
import { type DeviceContext, DeviceLost } from '../device.js';
import { film } from '../screen/film.js';
import { readPng } from '../screen/png.js';
import type { Aim, Look, Perform, Screen } from '../screen/screen.js';
import type { Tree } from '../screen/tree.js';
import { LAUNCHER, launcherOf } from './apps.js';
import { type Command, commandsOf, type Skills } from './commands.js';
import type { Phone } from './phone.js';
import { treeFromDump } from './uiautomator.js';

const UNICODE_KEYBOARD = 'com.android.adbkeyboard/.AdbIME';
const FIRST_SDK_WITH_CHORDS = 33;
const FILM_EVERY_MS = 500;
/** uiautomator writes only to a file, and exits with 0 even when it has written none. */
const DUMP = 'f="${TMPDIR:-/data/local/tmp}/steadyhand-$$.xml"; uiautomator dump "$f" >&2; cat "$f"; rm -f "$f"';

export class PhoneScreen implements Screen {
  readonly abilities: Abilities = {
    actions: ['click', 'longPress', 'swipe', 'drag', 'scroll', 'key', 'type', 'home', 'back', 'openApp', 'read'],
    os: 'android',
  };
  readonly pace = { react: 400, quiet: 200, cap: 6000 };
  private readonly stopFilm: () => Promise<void>;

  private constructor(
    context: DeviceContext,
    private readonly phone: Phone,
    private readonly sdk: number,
  ) {
    this.stopFilm = film(context, () => this.look(), FILM_EVERY_MS);
  }

  static async connect(context: DeviceContext, phone: Phone): Promise<Screen> {
    return new PhoneScreen(context, phone, Number(await phone.text(['getprop', 'ro.build.version.sdk'])));
  }

  async start(url: string | undefined, { app, ...others }: Setup = {}): Promise<void> {
    const [field] = Object.keys(others);
    if (field) throw new ActionError(`Android takes no setup.${field}, only setup.app.`);
    if (app !== undefined) await this.runAll([await this.opening(app)]);
    if (url !== undefined)
      await this.runAll([{ words: ['am', 'start', '-W', '-a', 'android.intent.action.VIEW', '-d', url] }]);
  }

  async look(): Promise<Look> {
    const { stdout, stderr } = await this.phone.run(['screencap', '-p']);
    const screenshot = await readPng(stdout);
    if (!screenshot) throw new DeviceLost(`${this.phone.serial} gives no screenshot. ${clip(stderr, 200)}`.trim());
    // A screenshot turns with the device, and so does the space of `input`.
    return { screenshot, size: { width: screenshot.width, height: screenshot.height } };
  }

  async tree(): Promise<Tree> {
    const { stdout, stderr } = await this.phone.run(['sh', '-c', DUMP]);
    if (stdout.length > 0) return treeFromDump(String(stdout));
    return {
      windows: [],
      cut: `uiautomator gave no tree (${clip(stderr.split('\n')[0] ?? '', 200)}). Go by the screenshot.`,
    };
  }

  async plan(action: DeviceAction, aim: Aim): Promise<Perform> {
    const skills: Skills = {
      chords: this.sdk >= FIRST_SDK_WITH_CHORDS,
      unicode:
        action.type === 'type' &&
        (await this.phone.text(['settings', 'get', 'secure', 'default_input_method'])) === UNICODE_KEYBOARD,
    };
    const commands = action.type === 'openApp' ? [await this.opening(action.app)] : commandsOf(action, aim, skills);
    return async (secretText) => {
      const isSecret = secretText !== undefined && action.type === 'type';
      await this.runAll(isSecret ? commandsOf({ ...action, text: secretText }, aim, skills) : commands, isSecret);
      return undefined;
    };
  }

  close(): Promise<void> {
    return this.stopFilm();
  }

  private async opening(app: string): Promise<Command> {
    return { words: ['am', 'start', '-W', ...LAUNCHER, '-n', await launcherOf(this.phone, app)] };
  }

  private async runAll(commands: Command[], isSecret = false): Promise<void> {
    for (const [index, { words, ms }] of commands.entries()) {
      const { stdout, stderr, exitCode } = await this.phone.run(words, ms);
      // Older versions of `am` and `input` print their errors and exit with 0.
      const complaint = /^(Error|Exception).*/m.exec(`${stderr}\n${String(stdout)}`)?.[0];
      if (exitCode === 0 && !complaint) continue;
      const what = words.slice(0, 2).join(' ');
      if (exitCode > 128 && exitCode < 255) throw new DeviceLost(`\`${what}\` was killed on ${this.phone.serial}.`);
      const cause = isSecret ? '' : clip(stderr.trim() || (complaint ?? ''), 300);
      throw new ActionError(
        `\`${what}\` failed with exit code ${exitCode}, after ${index} of ${commands.length} commands were done. ${cause}`.trim(),
      );
    }
  }
}
