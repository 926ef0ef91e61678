import { z } from 'zod';
import type { Action, Target } from '../../contract/action.js';
import type { Point } from '../../contract/geometry.js';
import { chord, wheel } from '../action-parts.js';
import { sentinelAction } from '../code-blocks.js';
import { UnusableReply } from '../engine.js';
import { readJsonReply } from '../json-reply.js';
import { keystrokes, pointOf, pyautoguiFunctions } from '../pyautogui-functions.js';
import { type Arguments, type Functions, interpret, redeclare } from '../python/arguments.js';

const scalar = z.union([z.string(), z.number(), z.boolean(), z.null()]);
const value = z.union([scalar, z.array(scalar)]);
const entry = z.object({ action_type: z.string(), parameters: z.record(z.string(), value).nullish() }).catchall(value);
const entries = z.preprocess((json) => (Array.isArray(json) ? json : [json]), z.array(entry));

/** A turn of the wheel that `click_type` asks for. */
const WHEEL_NOTCHES = 3;

function functionsFor(tags: Map<number, Point>): Functions<Action[]> {
  const aim = (args: Arguments): Target | undefined => {
    const tag = args.text('tag')?.replace('tag_', '');
    if (tag === undefined) return pointOf(args);
    const point = tags.get(Number(tag));
    if (!point) throw new UnusableReply(`There is no tag ${tag} on this screenshot.`);
    return point;
  };
  const base = pyautoguiFunctions(aim);
  const [, click] = redeclare(base, 'click', '');
  const pointer = 'x y tag button|click_type';
  const functions = {
    MOVE_TO: redeclare(base, 'moveTo', 'x y tag'),
    CLICK: [
      `${pointer} clicks|num_clicks`,
      (args) => {
        const turn = /^wheel_(up|down)$/i.exec(args.text('button') ?? '')?.[1]?.toLowerCase();
        return turn ? [wheel(0, turn === 'up' ? WHEEL_NOTCHES : -WHEEL_NOTCHES, aim(args))] : click(args);
      },
    ],
    MOUSE_DOWN: redeclare(base, 'mouseDown', pointer),
    MOUSE_UP: redeclare(base, 'mouseUp', pointer),
    RIGHT_CLICK: redeclare(base, 'rightClick', 'x y tag'),
    DOUBLE_CLICK: redeclare(base, 'doubleClick', pointer),
    DRAG_TO: redeclare(base, 'dragTo', pointer),
    SCROLL: [
      'dx dy x y tag',
      (args) => {
        const [dx, dy] = [args.number('dx'), args.number('dy')];
        return [dx === undefined && dy === undefined ? args.missing('dx or dy') : wheel(dx ?? 0, dy ?? 0, aim(args))];
      },
    ],
    TYPING: ['text', (args) => keystrokes(args.text('text') ?? args.missing('text'))],
    PRESS: redeclare(base, 'press', 'keys|key'),
    KEY_DOWN: redeclare(base, 'keyDown', 'key'),
    KEY_UP: redeclare(base, 'keyUp', 'key'),
    HOTKEY: ['keys|key', (args) => [chord(args.texts('keys'))]],
    NAVIGATE: redeclare(base, 'navigate', 'url'),
  } satisfies Functions<Action[]>;
  // OSWorld's own prompt teaches these three names, though its executor refuses them.
  return { ...functions, MOUSE_MOVE: functions.MOVE_TO, TYPE: functions.TYPING, KEY: functions.HOTKEY };
}

/** Each piece is a sentinel, an action object or an array of them, with parameters nested or flat. */
export function readComputer13(pieces: string[], tags: Map<number, Point>): Action[] {
  const functions = functionsFor(tags);
  return pieces.flatMap(
    (piece) =>
      sentinelAction(piece.trim().replace(/^"(\w+)"$/, '$1')) ??
      readJsonReply(piece, entries).flatMap(({ action_type: type, parameters, ...flat }) => {
        const name = type.toUpperCase();
        const keywords = new Map(Object.entries({ ...flat, ...parameters }));
        return sentinelAction(name) ?? interpret(functions, { name, args: [], keywords });
      }),
  );
}
