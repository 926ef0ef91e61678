import { setTimeout as delay } from 'node:timers/promises';
import { inputSim } from '@crowecawcaw/xa11y';
import { Button, Key, keyboard, mouse, providerRegistry, screen } from '@nut-tree-fork/nut-js';
import sharp from 'sharp';
import { ActionError } from '../../contract/errors.js';
import type { Point } from '../../contract/geometry.js';
import { type Input, releasesAfter, type Toggle } from '../screen/inputs.js';
import type { Look } from '../screen/screen.js';
import { nutKeyName } from './nut-keys.js';
import { XKeyboard } from './x-keyboard.js';
import type { XServer } from './x-server.js';

const BUTTONS = { left: Button.LEFT, right: Button.RIGHT, middle: Button.MIDDLE };
/** nut-js scrolls by notches on X11, and elsewhere by pixels or their like. */
const UNITS_A_NOTCH = process.platform === 'linux' ? 1 : 120;
/** Off X11 nothing tells when a click has moved the focus. */
const FOCUS_MS = 100;

keyboard.config.autoDelayMs = 0;
mouse.config.autoDelayMs = 0;
providerRegistry.getKeyboard().setKeyboardDelay(0);
providerRegistry.getMouse().setMouseDelay(0);

/** The pointer, the keys and the pixels. Text goes another way, since nut-js drops accents and shifted symbols. */
export class NutDesktop {
  private readonly xKeyboard: XKeyboard | undefined;
  private releases: Toggle[] = [];
  private last: { pixels: Buffer; look: Look } | undefined;

  constructor(private readonly x: XServer | undefined) {
    this.xKeyboard = x && new XKeyboard(x);
  }

  async look(): Promise<Look> {
    const { data, width, height, byteWidth } = await screen.grab();
    if (this.last?.pixels.equals(data)) return this.last.look;
    // The pixels are BGR with an alpha of 0, and a row can be longer than the screen is wide.
    const rgb = Buffer.allocUnsafe(width * height * 3);
    for (let y = 0, to = 0; y < height; y++)
      for (let from = y * byteWidth, end = from + width * 4; from < end; from += 4) {
        rgb[to++] = data[from + 2] ?? 0;
        rgb[to++] = data[from + 1] ?? 0;
        rgb[to++] = data[from] ?? 0;
      }
    const bytes = await sharp(rgb, { raw: { width, height, channels: 3 } })
      .jpeg({ quality: 85, optimiseCoding: false })
      .toBuffer();
    // On a HiDPI screen input is taken in fewer units than there are pixels.
    const size = { width: await screen.width(), height: await screen.height() };
    const look: Look = { size, screenshot: { bytes, width, height, format: 'jpeg' } };
    this.last = { pixels: data, look };
    return look;
  }

  async pointer(): Promise<Point> {
    const { x, y } = await mouse.getPosition();
    return { x, y };
  }

  async send(inputs: Input[]): Promise<void> {
    const heldBefore = this.releases.length;
    try {
      for (const input of inputs) {
        await this.sendOne(input);
        this.releases = releasesAfter(this.releases, [input]);
      }
    } catch (error) {
      await this.send(this.releases.slice(0, Math.max(0, this.releases.length - heldBefore)));
      throw error;
    }
  }

  async letGo(): Promise<void> {
    await this.send(this.releases);
    await this.xKeyboard?.restore();
  }

  private async sendOne(input: Input): Promise<unknown> {
    switch (input.do) {
      case 'move':
        return mouse.setPosition(input);
      case 'button':
        return input.down ? mouse.pressButton(BUTTONS[input.button]) : mouse.releaseButton(BUTTONS[input.button]);
      case 'click':
        for (let click = 0; click < input.count; click++) await mouse.click(BUTTONS[input.button]);
        return;
      case 'wheel':
        if (input.dy) await mouse[input.dy > 0 ? 'scrollDown' : 'scrollUp'](Math.abs(input.dy) * UNITS_A_NOTCH);
        if (input.dx) await mouse[input.dx > 0 ? 'scrollRight' : 'scrollLeft'](Math.abs(input.dx) * UNITS_A_NOTCH);
        return;
      case 'key':
        return this.toggle(input.key, input.down);
      case 'text':
        return this.xKeyboard ? this.xKeyboard.type(input.text) : inputSim().typeText(input.text);
      case 'pause':
        return delay(input.ms);
      case 'catchUp':
        return this.x ? this.x.catchUpWithClick() : delay(FOCUS_MS);
    }
  }

  private async toggle(key: string, down: boolean): Promise<unknown> {
    if (this.xKeyboard && /^.$/u.test(key)) return this.xKeyboard.toggle(key, down);
    const name = nutKeyName(key);
    if (!name) throw new ActionError(`This device has no ${key} key.`);
    return down ? keyboard.pressKey(Key[name]) : keyboard.releaseKey(Key[name]);
  }
}
