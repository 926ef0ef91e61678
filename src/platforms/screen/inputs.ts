import { z } from 'zod';
import type { DeviceAction } from '../../contract/action.js';
import { ActionError } from '../../contract/errors.js';
import type { Point } from '../../contract/geometry.js';
import { keyName, parseChord } from '../../contract/keys.js';
import { type Of, replaces } from '../common.js';
import type { Aim } from './screen.js';

const NOTCH_PIXELS = 120;
const MAX_NOTCHES = 200;
const DRAG_STEPS = 5;
/** Toolkits begin a drag only after several moves, and merge moves that come at once. */
const DRAG_STEP_MS = 20;

const button = z.enum(['left', 'right', 'middle']);
export const toggleSchema = z.union([
  z.object({ do: z.literal('key'), key: z.string(), down: z.boolean() }),
  z.object({ do: z.literal('button'), button, down: z.boolean() }),
]);
export type Toggle = z.infer<typeof toggleSchema>;

/** All that a mouse and a keyboard are asked to do. Keys have the names that `keyName` gives. */
export type Input =
  | Toggle
  | { do: 'move'; x: number; y: number }
  | { do: 'click'; button: z.infer<typeof button>; count: number }
  | { do: 'wheel'; dx: number; dy: number }
  | { do: 'text'; text: string }
  | { do: 'pause'; ms: number }
  // Waits until a click has moved the focus. A window manager holds clicks back, and keys would overtake them.
  | { do: 'catchUp' };

/** What undoes the keys and buttons that are still down after `inputs`, the last one first. */
export function releasesAfter(releases: Toggle[], inputs: Input[]): Toggle[] {
  const nameOf = (toggle: Toggle): string => (toggle.do === 'key' ? `key ${toggle.key}` : toggle.button);
  return inputs.reduce((pending, input) => {
    if (input.do !== 'key' && input.do !== 'button') return pending;
    const others = pending.filter((toggle) => nameOf(toggle) !== nameOf(input));
    return input.down ? [{ ...input, down: false }, ...others] : others;
  }, releases);
}

/** Text with its line breaks as `\n`. The refusal names no character, since the text may be a secret. */
export function typeable(text: string): string {
  if (/[^\P{Cc}\t\r\n]|\p{Cs}/u.test(text))
    throw new ActionError('The text holds a control character, which cannot be typed. Nothing was typed.');
  return text.replaceAll(/\r\n?/g, '\n');
}

/** How far a scroll goes, in pixels. */
export function scrollPixels({ dx, dy, unit }: Of<'scroll'>, { size }: Aim): Point {
  const [across, down] = { pixel: [1, 1], notch: [NOTCH_PIXELS, NOTCH_PIXELS], page: [size.width, size.height] }[unit];
  return { x: dx * (across ?? 1), y: dy * (down ?? 1) };
}

function notches(pixels: number): number {
  return Math.sign(pixels) * Math.min(Math.max(1, Math.round(Math.abs(pixels) / NOTCH_PIXELS)), MAX_NOTCHES);
}

function holding(keys: string[], inputs: Input[] = []): Input[] {
  const presses = keys.map((key): Input => ({ do: 'key', key, down: true }));
  return [...presses, ...inputs, ...releasesAfter([], presses)];
}

function glide(from: Point, path: Point[]): Input[] {
  const steps = path.length > DRAG_STEPS ? 1 : DRAG_STEPS;
  return path.flatMap((to, index) => {
    const { x, y } = path[index - 1] ?? from;
    return Array.from({ length: steps }, (_, step): Input[] => {
      const part = (step + 1) / steps;
      return [
        { do: 'move', x: Math.round(x + (to.x - x) * part), y: Math.round(y + (to.y - y) * part) },
        { do: 'pause', ms: DRAG_STEP_MS },
      ];
    }).flat();
  });
}

function typing(action: Of<'type'>, aim: Aim, command: string): Input[] {
  const text = typeable(action.text);
  const inputs: Input[] = action.target ? [{ do: 'click', button: 'left', count: 1 }, { do: 'catchUp' }] : [];
  // In a terminal Control+A selects nothing, and Control+U is what empties the line.
  const isTerminal = aim.element?.native?.tag === 'terminal';
  if (replaces(action) && isTerminal) inputs.push(...holding(['Control', 'e']), ...holding(['Control', 'u']));
  else if (replaces(action))
    inputs.push(...holding([command, 'a']), ...(text === '' || /^\s/.test(text) ? holding(['Backspace']) : []));
  if (text) inputs.push({ do: 'text', text });
  return inputs;
}

/** The inputs of an action. `command` is the modifier of the system's shortcuts. */
export function inputsOf(action: DeviceAction, aim: Aim, command: 'Control' | 'Meta'): Input[] {
  const approach: Input[] = aim.start ? [{ do: 'move', ...aim.start }] : [];
  const modifiers = ('modifiers' in action && action.modifiers?.map(keyName)) || [];
  const pressed = ('button' in action && action.button) || 'left';
  switch (action.type) {
    case 'move':
      return approach;
    case 'click':
      return [
        ...approach,
        ...holding(modifiers, [{ do: 'click', button: pressed, count: action.count ?? 1 }]),
        { do: 'catchUp' },
      ];
    case 'mouseDown':
    case 'mouseUp':
      return [...approach, { do: 'button', button: pressed, down: action.type === 'mouseDown' }];
    case 'drag': {
      const to = aim.pointOf(action.to);
      const moves = glide(aim.start ?? to, [...(action.via ?? []).map((point) => aim.pointOf(point)), to]);
      const grip = (down: boolean): Input => ({ do: 'button', button: pressed, down });
      return [...approach, ...holding(modifiers, [grip(true), ...moves, grip(false)])];
    }
    case 'scroll': {
      const { x, y } = scrollPixels(action, aim);
      return [...approach, ...holding(modifiers, [{ do: 'wheel', dx: notches(x), dy: notches(y) }])];
    }
    case 'key': {
      const once = holding(parseChord(action.keys), action.holdMs ? [{ do: 'pause', ms: action.holdMs }] : []);
      return Array.from({ length: action.repeat ?? 1 }, () => once).flat();
    }
    case 'keyDown':
    case 'keyUp':
      return parseChord(action.key).map((key) => ({ do: 'key', key, down: action.type === 'keyDown' }));
    case 'type':
      return [...approach, ...typing(action, aim, command)];
    default:
      throw new ActionError(`This device has no ${action.type} action.`);
  }
}
