import type { Action } from '../../contract/action.js';
import type { Point } from '../../contract/geometry.js';
import { checked, chord, DIRECTIONS, scrolling, typing, waiting, withWords } from '../action-parts.js';
import { type Decision, type Turn, UnusableReply } from '../engine.js';
import { pointInText } from '../point-text.js';
import { type Arguments, type Functions, interpret } from '../python/arguments.js';
import { readPython } from '../python/read.js';
import { splitThinking } from '../thinking-tags.js';

const WAIT_SECONDS = 5;
const SCROLL_PAGES = 0.5;
const START = 'start_box|point|start_point';
const END = 'end_box|end_point';

/** In order: a string, which may hold real line breaks; a repeated label or a closing tag, which are not code. */
const TOKEN = /'(?:\\[^]|[^\\'])*'?|"(?:\\[^]|[^\\"])*"?|^[ \t]*Action[:：][ \t]*|<\/\w+>/gm;
/** One call with one string, inside which the model may have left quotes unescaped. */
const LONE_STRING_CALL = /^((?:type|finished)\(content=')((?:(?!'\)\s*\n|',\s*\w+=)[^])*)('\)\s*)$/;

/** UI-TARS writes Python, except for these slips. */
function toPython(written: string): string {
  const [, head, content = '', tail] = LONE_STRING_CALL.exec(written) ?? [];
  const code = head
    ? head + content.replaceAll(/\\[^]|'/g, (token) => (token === "'" ? "\\'" : token)) + tail
    : written;
  return code.replaceAll(TOKEN, (token) => (/^['"]/.test(token) ? token.replaceAll(/\r?\n/g, '\\n') : ''));
}

function pointAt(args: Arguments, name: string): Point | undefined {
  const value = args.get(name);
  if (value === undefined) return undefined;
  const isFlat = !Array.isArray(value) || value.every((item) => typeof item === 'number');
  const point = isFlat ? pointInText(String(value)) : undefined;
  if (!point) throw args.error(`needs two or four numbers as ${name}`);
  return point;
}

function functionsFor({ platform, view }: Pick<Turn, 'platform' | 'view'>): Functions<Action> {
  const start = (args: Arguments): Point => pointAt(args, 'start_box') ?? args.missing('a point');
  const movement = (args: Arguments): Action => {
    const to = pointAt(args, 'end_box') ?? args.missing('an end point');
    return { type: platform === 'android' && args.call.name !== 'drag' ? 'swipe' : 'drag', from: start(args), to };
  };
  const scroll = (args: Arguments): Action => {
    if (platform === 'android' && args.get('end_box')) return movement(args);
    const direction = args.choice('direction', DIRECTIONS) ?? args.missing('direction');
    const centre = { x: view.space.width / 2, y: view.space.height / 2 };
    return scrolling(direction, SCROLL_PAGES, pointAt(args, 'start_box') ?? centre);
  };
  const keys = (args: Arguments): Action => {
    const written = args.text('key') ?? args.missing('key');
    const names = written.replaceAll(/\b(page|arrow) (?=up|down|left|right)/gi, '$1').match(/[^\s+]+|(?<!\w ?)\+|\+$/g);
    return chord(names ?? [written]);
  };
  const text = (args: Arguments): string => args.text('content') ?? args.missing('content');
  return {
    click: [`${START}|end_box`, (args) => ({ type: 'click', target: start(args) })],
    left_single: [START, (args) => ({ type: 'click', target: start(args) })],
    left_double: [START, (args) => ({ type: 'click', target: start(args), count: 2 })],
    right_single: [START, (args) => ({ type: 'click', target: start(args), button: 'right' })],
    hover: [START, (args) => ({ type: 'move', target: start(args) })],
    long_press: [`${START} time`, (args) => ({ type: 'longPress', target: start(args) })],
    drag: [`${START} ${END}`, movement],
    select: [`${START} ${END}`, movement],
    swipe: [`${START} ${END}`, movement],
    scroll: [`${START} direction ${END}`, scroll],
    hotkey: ['key|hotkey', keys],
    press: ['key', keys],
    type: [`content|text ${START}`, (args) => typing(text(args), pointAt(args, 'start_box'))],
    navigate: ['content|url', (args) => ({ type: 'navigate', url: text(args) })],
    navigate_back: ['', () => ({ type: 'back' })],
    open_app: ['content|app_name', (args) => ({ type: 'openApp', app: text(args) })],
    press_home: ['', () => ({ type: 'home' })],
    press_back: ['', () => ({ type: 'back' })],
    wait: ['', () => waiting(WAIT_SECONDS)],
    call_user: ['content', (args) => ({ type: 'ask', question: args.text('content') ?? '' })],
    finished: ['content', (args) => ({ type: 'done', answer: args.text('content') })],
    fail: ['content', (args) => ({ type: 'fail', reason: args.text('content') ?? '' })],
  };
}

export function readReply(text: string, turn: Pick<Turn, 'platform' | 'view'>): Decision {
  const { thinking, rest } = splitThinking(text);
  // A thought can mention an action, so a label that starts a line comes first.
  const label = /^[ \t]*Action[:：]\s*(?=\w+\()/m.exec(rest) ?? /\bAction[:：]\s*(?=\w+\()/.exec(rest);
  if (!label) throw new UnusableReply('It has no call after "Action:".');
  const words = rest.slice(0, label.index).replaceAll(/<\/?(Thought|Output|computer_env)>|^[ \t]*Thought[:：]/gm, '');
  const summary = /Action_Summary[:：]([^]*)/.exec(words)?.[1]?.trim();
  const thought = words.replaceAll(/^(Reflection|Action_Summary)[:：][ \t]*/gm, '').trim() || thinking;
  const functions = functionsFor(turn);
  const calls = readPython(toPython(rest.slice(label.index + label[0].length)));
  const actions = calls.map((call) => interpret(functions, call));
  return { thought, summary, actions: checked(withWords(actions, summary ?? thought)) };
}
