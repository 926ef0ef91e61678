import { type Action, MAX_ACTIONS_A_TURN, type Target } from '../contract/action.js';
import { chord, chordKeys, presses, waiting, wheel } from './action-parts.js';
import type { Arguments, Functions } from './python/arguments.js';

const BUTTONS = { left: 'left', primary: 'left', right: 'right', secondary: 'right', middle: 'middle' } as const;
/** These shape a glide or pace the input, which the device does in its own way. */
const PACE = 'duration tween logScreenshot _pause';

/** Where a call aims, if it says. */
type Aim = (args: Arguments) => Target | undefined;

/** A pair of numbers, given as two arguments or as a tuple in the first. */
function pairOf(args: Arguments, first: string, second: string): [number, number] | undefined {
  const value = args.get(first);
  if (value === undefined && args.get(second) === undefined) return undefined;
  if (!Array.isArray(value))
    return [args.number(first) ?? args.missing(first), args.number(second) ?? args.missing(second)];
  const [x, y] = value;
  if (value.length !== 2 || typeof x !== 'number' || typeof y !== 'number')
    throw args.error(`needs two numbers as ${first}`);
  return [x, y];
}

export function pointOf(args: Arguments, first = 'x', second = 'y'): Target | undefined {
  const pair = pairOf(args, first, second);
  return pair && { x: pair[0], y: pair[1] };
}

function offsetOf(args: Arguments): Target {
  const [dx, dy] = Array.isArray(args.get('xOffset'))
    ? (pairOf(args, 'xOffset', 'yOffset') ?? [])
    : [args.number('xOffset'), args.number('yOffset')];
  return { dx: dx ?? 0, dy: dy ?? 0 };
}

function buttonOf(args: Arguments): 'left' | 'right' | 'middle' | undefined {
  const name = args.choice('button', ['left', 'right', 'middle', 'primary', 'secondary']);
  return name && BUTTONS[name];
}

function oneKey(args: Arguments): string {
  const [key, extra] = chordKeys(args.texts('key'));
  if (key === undefined || extra) throw args.error('takes one key');
  return key;
}

/** Types as a keyboard does, where a tab moves on and a line break presses Enter. */
export function keystrokes(text: string): Action[] {
  // One more than the limit is enough to have the reply refused.
  return text.split(/(?<=[\t\n])/, MAX_ACTIONS_A_TURN + 1).flatMap((piece): Action[] => {
    const typed = piece.replace(/\t$|\r?\n$/, '');
    if (typed === '') return piece ? [chord([piece.slice(-1)])] : [];
    if (piece.endsWith('\t')) return [{ type: 'type', text: typed }, chord(['Tab'])];
    return [{ type: 'type', text: typed, submit: piece.endsWith('\n') || undefined }];
  });
}

/** pyautogui's mouse and keyboard. ScaleCUA's action space and OSWorld's computer_13 are built on them. */
export function pyautoguiFunctions(aim: Aim): Functions<Action[]> {
  const click =
    (button?: 'right' | 'middle', count?: number) =>
    (args: Arguments): Action[] => [
      { type: 'click', target: aim(args), button: button ?? buttonOf(args), count: count ?? args.number('clicks') },
    ];
  const required = (args: Arguments): Target => aim(args) ?? args.missing('x and y');
  const notches = (args: Arguments): number => args.number('clicks') ?? args.missing('clicks');
  const functions = {
    click: [`x y clicks interval button ${PACE}`, click()],
    leftClick: [`x y interval ${PACE}`, click()],
    doubleClick: [`x y interval button ${PACE}`, click(undefined, 2)],
    tripleClick: [`x y interval button ${PACE}`, click(undefined, 3)],
    rightClick: [`x y interval ${PACE}`, click('right')],
    middleClick: [`x y interval ${PACE}`, click('middle')],
    moveTo: [`x y ${PACE}`, (args) => [{ type: 'move', target: required(args) }]],
    moveRel: [`xOffset|x yOffset|y ${PACE}`, (args) => [{ type: 'move', target: offsetOf(args) }]],
    dragTo: ['x y duration tween button', (args) => [{ type: 'drag', to: required(args), button: buttonOf(args) }]],
    dragRel: [
      'xOffset|x yOffset|y duration tween button',
      (args) => [{ type: 'drag', to: offsetOf(args), button: buttonOf(args) }],
    ],
    mouseDown: [`x y button ${PACE}`, (args) => [{ type: 'mouseDown', target: aim(args), button: buttonOf(args) }]],
    mouseUp: [`x y button ${PACE}`, (args) => [{ type: 'mouseUp', target: aim(args), button: buttonOf(args) }]],
    scroll: ['clicks x y', (args) => [wheel(0, notches(args), aim(args))]],
    hscroll: ['clicks x y', (args) => [wheel(notches(args), 0, aim(args))]],
    write: [
      'message|text interval',
      (args) =>
        Array.isArray(args.get('message'))
          ? presses(args.texts('message'))
          : keystrokes(args.text('message') ?? args.missing('message')),
    ],
    press: ['keys|key presses interval', (args) => presses(args.texts('keys'), args.number('presses'))],
    hotkey: ['*keys|args interval', (args) => [chord(args.texts('keys'))]],
    keyDown: ['key', (args) => [{ type: 'keyDown', key: oneKey(args) }]],
    keyUp: ['key', (args) => [{ type: 'keyUp', key: oneKey(args) }]],
    sleep: ['seconds', (args) => [waiting(args.number('seconds') ?? args.missing('seconds'))]],
    // Ours: a browser's viewport has no address bar to type into.
    navigate: ['url', (args) => [{ type: 'navigate', url: args.text('url') ?? args.missing('url') }]],
    // ScaleCUA's, and that of other models that were tuned on pyautogui.
    terminate: [
      'status info|answer',
      (args) =>
        args.choice('status', ['success', 'failure', 'fail', 'failed'])?.startsWith('fail')
          ? [{ type: 'fail', reason: args.text('info') ?? '' }]
          : [{ type: 'done', answer: args.text('info') }],
    ],
  } satisfies Functions<Action[]>;
  const { moveRel, dragRel, scroll, write } = functions;
  return { ...functions, move: moveRel, drag: dragRel, vscroll: scroll, typewrite: write };
}
