import type { Action, Target } from '../../contract/action.js';
import type { PlatformName } from '../../contract/platform.js';
import { DIRECTIONS, scrolling, typing, waiting } from '../action-parts.js';
import { pyautoguiFunctions } from '../pyautogui-functions.js';
import { type Arguments, type Functions, redeclare } from '../python/arguments.js';

const OPPOSITE = { up: 'down', down: 'up', left: 'right', right: 'left' } as const;

/** The target in a call's parameter: `x` (with `y`), `from_coord` or `to_coord`. */
export type Locate = (args: Arguments, parameter: string) => Target | undefined;

/** A swipe is the finger's movement. Without a touch screen, the wheel moves the content in the same way. */
function swipe(args: Arguments, locate: Locate, platform: PlatformName): Action {
  const from = locate(args, 'from_coord');
  const to = locate(args, 'to_coord');
  if (to && !from) args.missing('from_coord');
  if (to && platform === 'android') return { type: 'swipe', from, to };
  if (from && to) {
    if ('x' in from && 'x' in to)
      return { type: 'scroll', target: from, dx: from.x - to.x, dy: from.y - to.y, unit: 'pixel' };
    if (!args.get('direction')) return { type: 'drag', from, to };
  }
  const direction = args.choice('direction', DIRECTIONS) ?? 'up';
  const amount = Math.min(Math.max(args.number('amount') ?? 0.5, 0), 1);
  return platform === 'android'
    ? { type: 'swipe', from, direction, amount }
    : scrolling(OPPOSITE[direction], amount, from);
}

/** ScaleCUA's action space. It is pyautogui's, with shorter signatures and the gestures of a phone. */
export function scalecuaFunctions(
  locate: Locate,
  platform: PlatformName,
  respond: (answer: string) => void,
): Functions<Action[]> {
  const base = pyautoguiFunctions((args) => locate(args, 'x'));
  const callUser: Functions<Action[]>[string] = [
    'message',
    (args) => [{ type: 'ask', question: args.text('message') ?? '' }],
  ];
  return {
    ...base,
    click: redeclare(base, 'click', 'x|target y clicks button'),
    doubleClick: redeclare(base, 'doubleClick', 'x|target y button'),
    rightClick: redeclare(base, 'rightClick', 'x|target y'),
    moveTo: redeclare(base, 'moveTo', 'x|target y duration'),
    dragTo: redeclare(base, 'dragTo', 'x|target y button duration'),
    scroll: redeclare(base, 'scroll', 'clicks x|target y'),
    write: ['message|msg|text', (args) => [typing(args.text('message') ?? args.missing('message'))]],
    swipe: ['from_coord to_coord direction amount', (args) => [swipe(args, locate, platform)]],
    long_press: [
      'x|target y duration',
      (args) => [
        {
          type: 'longPress',
          target: locate(args, 'x') ?? args.missing('x and y'),
          ms: (args.number('duration') ?? 1) * 1000,
        },
      ],
    ],
    open_app: ['app_name', (args) => [{ type: 'openApp', app: args.text('app_name') ?? args.missing('app_name') }]],
    navigate_home: ['', () => [{ type: 'home' }]],
    navigate_back: ['', () => [{ type: 'back' }]],
    wait: ['seconds', (args) => [waiting(args.number('seconds') ?? 3)]],
    call_user: callUser,
    callUser,
    response: [
      'answer',
      (args) => {
        respond(args.text('answer') ?? args.missing('answer'));
        return [];
      },
    ],
  };
}
