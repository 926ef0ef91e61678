import { z } from 'zod';
import { type Action, actionSchema, MAX_ACTIONS_A_TURN, type PerformedAction } from '../../contract/action.js';
import { ActionError } from '../../contract/errors.js';
import type { ToolCall } from '../../contract/message.js';
import { parseChord } from '../../contract/keys.js';
import { DIRECTIONS, MAX_NOTCHES } from '../action-parts.js';
import { type Turn, UnusableReply } from '../engine.js';
import { fence } from '../untrusted.js';

/** Gives at least one action for a call, and as many whenever it is asked. Throws `ActionError` or `ZodError`. */
export type CallReader = (call: ToolCall) => Action[];

/** A call of the last reply, and what became of it. `results` is empty if that reply could not be used. */
export interface Answered {
  call: ToolCall;
  results: PerformedAction[];
}

export const LOOK: Action = { type: 'wait', ms: 0 };

export const pairSchema = z.tuple([z.number(), z.number()]).transform(([x, y]) => ({ x, y }));
export const directionSchema = z.enum(DIRECTIONS);

/** The clicks that Claude's and Yutori's tools both have. */
export const CLICKS = new Map<string, { button?: 'right' | 'middle'; count?: number }>([
  ['left_click', {}],
  ['right_click', { button: 'right' }],
  ['middle_click', { button: 'middle' }],
  ['double_click', { count: 2 }],
  ['triple_click', { count: 3 }],
]);

export function wheel(
  direction: z.infer<typeof directionSchema>,
  notches: number,
): { dx: number; dy: number; unit: 'notch' } {
  const signed = Math.min(notches, MAX_NOTCHES) * (direction === 'up' || direction === 'left' ? -1 : 1);
  const isVertical = direction === 'up' || direction === 'down';
  return { dx: isVertical ? 0 : signed, dy: isVertical ? signed : 0, unit: 'notch' };
}

/** The keys in `ctrl+shift`, or in a list. */
export function modifiersOf(held: string | string[] | null | undefined): string[] | undefined {
  return held?.length ? [held].flat().flatMap(parseChord) : undefined;
}

/** `ctrl+a Delete` is two presses; `Page Down` is one. */
export function presses(text: string): Extract<Action, { type: 'key' }>[] {
  const press = (chord: string): Extract<Action, { type: 'key' }> => ({
    type: 'key',
    keys: parseChord(chord).join('+'),
  });
  try {
    return [press(text)];
  } catch {
    return text.trim().split(/\s+/).map(press);
  }
}

/** The actions of a reply's calls, in order. One bad call makes the whole reply unusable. */
export function actionsOf(calls: ToolCall[], read: CallReader): Action[] {
  const actions = calls.flatMap((call) => {
    try {
      return read(call).map((action) => actionSchema.parse(action));
    } catch (error) {
      if (!(error instanceof z.ZodError || error instanceof ActionError)) throw error;
      const reason = error instanceof z.ZodError ? z.prettifyError(error) : error.message;
      throw new UnusableReply(`${call.name}: ${reason}`.slice(0, 1000));
    }
  });
  if (actions.length > MAX_ACTIONS_A_TURN)
    throw new UnusableReply(`Ask for at most ${MAX_ACTIONS_A_TURN} actions at once.`);
  return actions;
}

/** Shares the turn's results out among the calls of the last reply. Their points are the model's own again. */
export function answered({ transcript, results }: Pick<Turn, 'transcript' | 'results'>, read: CallReader): Answered[] {
  const last = transcript.at(-1);
  const calls = (last?.role === 'assistant' && last.calls) || [];
  const left = [...results];
  return calls.map((call) => ({
    call,
    results: (left.length > 0 ? read(call) : []).map((action) => ({
      ...(left.shift() ?? { outcome: 'skipped' }),
      ...action,
    })),
  }));
}

/** What to tell the model about a call that did not go through; undefined if it did. */
export function troubleOf({ results }: Answered): string | undefined {
  if (results.length === 0) return 'Not executed: the reply could not be used.';
  const index = results.findIndex((result) => result.outcome !== 'ok');
  const result = results[index];
  if (!result || result.outcome === 'ok') return undefined;
  const headline = {
    failed: 'Failed.',
    skipped: 'Not executed.',
    denied: 'Not executed: it was not allowed.',
    unknown: 'It is not known whether this took effect. Check the screen before you repeat it.',
  }[result.outcome];
  return [
    index > 0 && `The first ${index} of ${results.length} key presses went through. Then:`,
    headline,
    result.detail && fence(result.detail),
  ]
    .filter(Boolean)
    .join('\n');
}

/** What a call that went through found or caused. */
export function findingsOf({ results }: Answered): string {
  const details = results.flatMap((result) => (result.outcome === 'ok' && result.detail) || []);
  return details.length > 0 ? fence(details.join('\n')) : '';
}
