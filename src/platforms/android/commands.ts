import type { DeviceAction } from '../../contract/action.js';
import { ActionError } from '../../contract/errors.js';
import type { Point, Size } from '../../contract/geometry.js';
import { parseChord } from '../../contract/keys.js';
import { type Of, replaces } from '../common.js';
import { scrollPixels, typeable } from '../screen/inputs.js';
import type { Aim } from '../screen/screen.js';
import { keyCode } from './keys.js';

const LONG_PRESS_MS = 1000;
const SWIPE_MS = 400;
/** Slow enough that a list stops where the finger does. */
const SCROLL_MS = 800;
/** A swipe that starts nearer to the edge than this part of the screen is a system gesture. */
const EDGE = 0.1;
/** Deletes sent each way to empty a field whose text is not known. */
const BLIND_DELETES = 250;
const DIRECTIONS = { up: [0, -1], down: [0, 1], left: [-1, 0], right: [1, 0] } as const;

export interface Command {
  words: string[];
  /** How long it is meant to take. */
  ms?: number;
}

export interface Skills {
  /** `input keycombination` holds modifiers down. */
  chords: boolean;
  /** ADBKeyBoard is the active keyboard. */
  unicode: boolean;
}

const input = (...words: (string | number)[]): Command => ({ words: ['input', ...words.map(String)] });
const presses = (key: string, times = 1): Command => input('keyevent', ...Array<string>(times).fill(keyCode(key)));
const tap = ({ x, y }: Point): Command => input('tap', x, y);
const swipe = (from: Point, to: Point, ms: number): Command => ({
  ...input('swipe', from.x, from.y, to.x, to.y, Math.round(ms)),
  ms,
});

/** A finger's stroke by an offset, kept on the screen. With no start it is centred. */
export function stroke(start: Point | undefined, by: Point, size: Size): [Point, Point] {
  const along = (from: number | undefined, offset: number, side: number): [number, number] => {
    const reach = Math.sign(offset) * Math.min(Math.abs(offset), side * (1 - 2 * EDGE));
    const first = Math.round(from ?? (side - reach) / 2);
    return [first, Math.min(Math.max(Math.round(first + reach), 0), side - 1)];
  };
  const [x, toX] = along(start?.x, by.x, size.width);
  const [y, toY] = along(start?.y, by.y, size.height);
  return [
    { x, y },
    { x: toX, y: toY },
  ];
}

/** The commands that type exactly this text. */
export function textCommands(text: string, skills: Skills): Command[] {
  if (!skills.unicode && /[^\t\n -~]/.test(text))
    throw new ActionError(
      'adb can type only ASCII unless ADBKeyBoard is the active keyboard, and this text has other characters. Nothing was typed.',
    );
  // `input text` makes a space of "%s" and has no escape for it, so the two go in separate commands.
  const runs = text.split(/(?<=%)(?=s)/).flatMap((part) => part.match(/[\t\n]|[^\t\n]{1,200}/gu) ?? []);
  return runs.map((run) => {
    if (run === '\n' || run === '\t') return presses(run === '\n' ? 'Enter' : 'Tab');
    if (/^[ -~]+$/.test(run)) return input('text', run.replaceAll(' ', '%s'));
    const encoded = Buffer.from(run).toString('base64');
    return { words: ['am', 'broadcast', '-a', 'ADB_INPUT_B64', '--es', 'msg', encoded] };
  });
}

function typing(action: Of<'type'>, { start, element }: Aim, skills: Skills): Command[] {
  const deletes = element?.value?.length ?? BLIND_DELETES;
  const emptying = skills.chords
    ? [input('keycombination', keyCode('Control'), keyCode('a')), presses('Backspace')]
    : [presses('Backspace', deletes), presses('Delete', deletes)];
  return [
    ...(start ? [tap(start)] : []),
    ...(replaces(action) ? emptying : []),
    ...textCommands(typeable(action.text), skills),
  ];
}

function pressing({ keys, repeat = 1, holdMs }: Of<'key'>, skills: Skills): Command[] {
  const codes = parseChord(keys).map(keyCode);
  if (codes.length === 1)
    return [input('keyevent', ...(holdMs ? ['--longpress'] : []), ...Array(repeat).fill(codes[0]))];
  if (!skills.chords) throw new ActionError('Key combinations need Android 13 or later.');
  return Array<Command>(repeat).fill(input('keycombination', ...codes));
}

function swiping({ to, direction, amount = 0.5 }: Of<'swipe'>, aim: Aim): Command {
  const { start, size } = aim;
  if (to) return swipe(start ?? stroke(undefined, { x: 0, y: 0 }, size)[0], aim.pointOf(to), SWIPE_MS);
  if (!direction) throw new ActionError('A swipe needs `to` or a `direction`.');
  const [x, y] = DIRECTIONS[direction];
  return swipe(...stroke(start, { x: x * amount * size.width, y: y * amount * size.height }, size), SWIPE_MS);
}

export function commandsOf(action: DeviceAction, aim: Aim, skills: Skills): Command[] {
  const start = (): Point => {
    if (!aim.start) throw new ActionError(`A touch screen has no pointer, so ${action.type} needs a target.`);
    return aim.start;
  };
  if (
    ('modifiers' in action && action.modifiers?.length) ||
    ('button' in action && (action.button ?? 'left') !== 'left')
  )
    throw new ActionError('A touch screen has no mouse buttons or modifiers. For a context menu use longPress.');
  switch (action.type) {
    case 'click': {
      const { x, y } = start();
      if ((action.count ?? 1) === 1) return [tap({ x, y })];
      // One shell sends them all, or the gaps would be too long for a double tap.
      return [{ words: ['sh', '-c', Array(action.count).fill(`input tap ${x} ${y}`).join(' && ')] }];
    }
    case 'longPress':
      return [swipe(start(), start(), action.ms ?? LONG_PRESS_MS)];
    case 'swipe':
      return [swiping(action, aim)];
    case 'drag': {
      if (action.via?.length) throw new ActionError('A drag on Android goes in a straight line. Leave out `via`.');
      const to = aim.pointOf(action.to);
      return [input('draganddrop', start().x, start().y, to.x, to.y, SCROLL_MS)];
    }
    case 'scroll': {
      const { x, y } = scrollPixels(action, aim);
      if (x === 0 && y === 0) return [];
      // A stroke that hardly moves would be a tap on whatever is there.
      const least = Math.min(aim.size.width, aim.size.height) * EDGE;
      const finger = (pixels: number): number => -Math.sign(pixels) * Math.max(Math.abs(pixels), least);
      const [from, to] = stroke(aim.start, { x: finger(x), y: finger(y) }, aim.size);
      if (Math.hypot(to.x - from.x, to.y - from.y) < least / 2)
        throw new ActionError('There is no room to scroll from so near the edge. Give a point nearer the middle.');
      return [swipe(from, to, SCROLL_MS)];
    }
    case 'key':
      return pressing(action, skills);
    case 'type':
      return typing(action, aim, skills);
    case 'home':
      return [input('keyevent', 'KEYCODE_HOME')];
    case 'back':
      return [presses('BrowserBack')];
    default:
      throw new ActionError(`This device has no ${action.type} action.`);
  }
}
