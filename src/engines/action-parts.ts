import { z } from 'zod';
import { type Action, actionSchema, MAX_ACTIONS_A_TURN, MAX_WAIT_MS, type Target } from '../contract/action.js';
import { ActionError } from '../contract/errors.js';
import { parseChord } from '../contract/keys.js';
import { UnusableReply } from './engine.js';

export const DIRECTIONS = ['up', 'down', 'left', 'right'] as const;
type Direction = (typeof DIRECTIONS)[number];

/** Enough for any long page, and few enough for a device that sends them one by one. */
export const MAX_NOTCHES = 200;

function tooManyActions(): UnusableReply {
  return new UnusableReply(`It has more than ${MAX_ACTIONS_A_TURN} actions. Take fewer at a time.`);
}

/** The standard names of a chord's keys. A wrong name refuses the whole reply, before any of it is done. */
export function chordKeys(names: string[]): string[] {
  if (names.length === 0 || names.length > 8) throw new UnusableReply('A shortcut has from 1 to 8 keys.');
  try {
    return parseChord(names.join('+'));
  } catch (error) {
    throw error instanceof ActionError ? new UnusableReply(error.message) : error;
  }
}

export function chord(names: string[]): Action & { type: 'key' } {
  return { type: 'key', keys: chordKeys(names).join('+') };
}

/** Presses keys one after another, and the whole row of them `times` over. */
export function presses(names: string[], times = 1): Action[] {
  if (names.length === 1 && times > 1) return [{ ...chord(names), repeat: times }];
  if (names.length * times > MAX_ACTIONS_A_TURN) throw tooManyActions();
  return names.length > 0 ? Array.from({ length: times }, () => names.map((name) => chord([name]))).flat() : [];
}

/** Types at the focus. A line break at the end presses Enter. */
export function typing(text: string, target?: Target): Action {
  const submit = text.endsWith('\n') || undefined;
  if (/^\r?\n$/.test(text) && !target) return chord(['Enter']);
  return { type: 'type', text: text.replace(/\r?\n$/, ''), submit, ...(target && { target, replace: false }) };
}

export function waiting(seconds: number): Action {
  return { type: 'wait', ms: Math.min(Math.round(seconds * 1000), MAX_WAIT_MS) };
}

/** Turns the wheel in pyautogui's way: a positive `up` reveals what is above. */
export function wheel(right: number, up: number, target?: Target): Action {
  const bounded = (notches: number): number => Math.max(-MAX_NOTCHES, Math.min(notches, MAX_NOTCHES));
  return { type: 'scroll', target, dx: bounded(right), dy: bounded(0 - up), unit: 'notch' };
}

/** Reveals what lies in a direction, by a part of the scrolled area. */
export function scrolling(direction: Direction, pages: number, target?: Target): Action {
  const along = (more: Direction, less: Direction): number =>
    direction === more ? pages : direction === less ? -pages : 0;
  return { type: 'scroll', target, dx: along('right', 'left'), dy: along('down', 'up'), unit: 'page' };
}

/** Makes one action of a move and the drag that starts there, so that neither end is approved or grounded alone. */
export function joinDrags(actions: Action[]): Action[] {
  const joined: Action[] = [];
  for (const action of actions) {
    const last = joined.at(-1);
    if (action.type === 'drag' && !action.from && last?.type === 'move')
      joined.splice(-1, 1, { ...action, from: last.target });
    else joined.push(action);
  }
  return joined;
}

/** The last gate for actions that were built from a reply's text. Throws `UnusableReply`. */
export function checked(actions: Action[]): Action[] {
  if (actions.length === 0) throw new UnusableReply('It holds no action.');
  if (actions.length > MAX_ACTIONS_A_TURN) throw tooManyActions();
  return actions.map((action) => {
    const parsed = actionSchema.safeParse(action);
    if (!parsed.success)
      throw new UnusableReply(`Its ${action.type} action is wrong: ${z.prettifyError(parsed.error)}`);
    return parsed.data;
  });
}

/** Gives the model's words to an ending or a question that has none of its own. */
export function withWords(actions: Action[], words: string): Action[] {
  return actions.map((action) => {
    if (action.type === 'done') return { ...action, answer: action.answer || words || undefined };
    if (action.type === 'fail') return { ...action, reason: action.reason || words || 'The model gave up.' };
    if (action.type === 'ask') return { ...action, question: action.question || words || 'How should I go on?' };
    return action;
  });
}
