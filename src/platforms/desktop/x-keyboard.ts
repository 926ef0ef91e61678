// Text is typed as key events, so the clipboard is never touched. A character that the layout lacks is put on an unused
// key first. An application looks a key up only when it reads the event, so it must catch up before that key changes.
import { ActionError } from '../../contract/errors.js';
import { reply, type XServer } from './x-server.js';

const SHIFT = 0xffe1;
const CONTROL_SYMBOLS: Record<string, number> = { '\n': 0xff0d, '\t': 0xff09 };
const UNICODE = 0x100_0000;
const CAPS_LOCK = 2;
const KEYS_A_BATCH = 200;
const PATIENCE_MS = 30_000;

interface Stroke {
  code: number;
  shifted: boolean;
}

interface Layout {
  strokes: Map<number, Stroke>;
  unused: number[];
}

function symbolOf(character: string): number {
  const point = character.codePointAt(0) ?? 0;
  return CONTROL_SYMBOLS[character] ?? (point < 0x100 ? point : UNICODE + point);
}

/** A key with one character beyond ASCII on both levels is one of ours, perhaps from a process that was killed. */
function isUnused(symbols: number[]): boolean {
  const [plain = 0, shifted = 0] = symbols;
  const isCharacter = plain < 0x100 || (plain >= UNICODE && plain < 2 * UNICODE);
  return symbols.every((symbol) => symbol === 0) || (plain !== 0 && plain === shifted && plain !== 0x20 && isCharacter);
}

export class XKeyboard {
  private readonly borrowed = new Set<number>();
  private readonly down = new Map<string, number>();

  constructor(private readonly x: XServer) {}

  async type(text: string): Promise<void> {
    const layout = await this.layout();
    const symbols = Array.from(text, symbolOf);
    if (layout.unused.length === 0 && symbols.some((symbol) => !layout.strokes.has(symbol)))
      throw new ActionError('The keyboard layout lacks some of the text and has no unused key, so none was typed.');
    const { xkb } = this.x;
    const { lockedMods, lockedGroup } = await reply<{ lockedMods: number; lockedGroup: number }>((done) =>
      xkb.GetState(xkb.UseCoreKbd, done),
    );
    // Caps Lock or a second layout would change what the keys give.
    xkb.LatchLockState(xkb.UseCoreKbd, CAPS_LOCK, 0, true, 0, 0, 0, false, 0);
    let typed = 0;
    while (typed < symbols.length) {
      const strokes = await this.strokesFor(symbols.slice(typed, typed + KEYS_A_BATCH), layout);
      for (const stroke of strokes) {
        this.press(stroke, layout);
        this.fake(stroke.code, false);
      }
      typed += strokes.length;
      if (strokes.length === 0 || (typed < symbols.length && !(await this.x.catchUp(PATIENCE_MS)))) break;
    }
    xkb.LatchLockState(xkb.UseCoreKbd, CAPS_LOCK, lockedMods & CAPS_LOCK, true, lockedGroup, 0, 0, false, 0);
    await this.x.sync();
    if (typed < symbols.length)
      throw new ActionError(`The application stopped reading keys. Only the first ${typed} characters were typed.`);
  }

  async toggle(character: string, down: boolean): Promise<void> {
    const layout = await this.layout();
    if (down) {
      const [stroke] = await this.strokesFor([symbolOf(character)], layout);
      if (!stroke) throw new ActionError(`The keyboard layout has no ${character} key.`);
      this.press(stroke, layout);
      this.down.set(character, stroke.code);
    } else {
      const code = this.down.get(character) ?? layout.strokes.get(symbolOf(character))?.code;
      if (code) this.fake(code, false);
      this.down.delete(character);
    }
    await this.x.sync();
  }

  /** Gives the borrowed keys back. */
  async restore(): Promise<void> {
    if (this.borrowed.size > 0) await this.x.catchUp();
    for (const code of this.borrowed) this.x.client.ChangeKeyboardMapping(code, 2, [0, 0]);
    await this.x.sync();
  }

  /** The strokes for as many of the symbols as the unused keys allow at once. None if the application hangs. */
  private async strokesFor(symbols: number[], { strokes, unused }: Layout): Promise<Stroke[]> {
    const extra = new Map<number, number>();
    const found: Stroke[] = [];
    for (const symbol of symbols) {
      const stroke = strokes.get(symbol);
      const code = stroke?.code ?? extra.get(symbol) ?? unused[extra.size];
      if (code === undefined) break;
      if (!stroke) extra.set(symbol, code);
      found.push(stroke ?? { code, shifted: false });
    }
    if (extra.size === 0) return found;
    if (!(await this.x.catchUp(PATIENCE_MS))) return [];
    for (const [symbol, code] of extra) {
      // On both levels, or X would take a capital for its small letter.
      this.x.client.ChangeKeyboardMapping(code, 2, [symbol, symbol]);
      this.borrowed.add(code);
    }
    // Chromium reads the map over a second connection, so it too must have heard of the change before a key comes.
    return (await this.x.catchUp(PATIENCE_MS)) ? found : [];
  }

  private press({ code, shifted }: Stroke, layout: Layout): void {
    const shift = shifted ? layout.strokes.get(SHIFT)?.code : undefined;
    if (shift) this.fake(shift, true);
    this.fake(code, true);
    if (shift) this.fake(shift, false);
  }

  private fake(code: number, down: boolean): void {
    const { xtest } = this.x;
    xtest.FakeInput(down ? xtest.KeyPress : xtest.KeyRelease, code, 0, 0, 0, 0);
  }

  private async layout(): Promise<Layout> {
    // Toolkits take the lowest key code for no key at all.
    const first = this.x.display.min_keycode + 1;
    const count = this.x.display.max_keycode - first + 1;
    const rows = await reply<number[][]>((done) => this.x.client.GetKeyboardMapping(first, count, done));
    const layout: Layout = { strokes: new Map(), unused: [] };
    for (const [index, symbols] of rows.entries()) {
      const code = first + index;
      if (this.borrowed.has(code) || isUnused(symbols)) layout.unused.push(code);
      else
        for (const [level, symbol] of symbols.slice(0, 2).entries())
          if (symbol !== 0 && !layout.strokes.has(symbol)) layout.strokes.set(symbol, { code, shifted: level === 1 });
    }
    return layout;
  }
}
