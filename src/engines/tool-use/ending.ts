import type { Action } from '../../contract/action.js';
import { UnusableReply } from '../engine.js';

// A vendor's tool has no action for finishing or asking. A reply without a call does both.

export const ENDING_RULE = `A message without a tool call ends your work, so start it with one of these words:
DONE: followed by the answer or the result, when all of the task is done.
QUESTION: followed by what you must know, when only the user can tell you. Do not ask for leave to do what the task says.
FAILED: followed by the reason, when the task cannot be done.`;

const MARKER = /^[*#> ]{0,6}(DONE|QUESTION|FAILED)\*{0,2}:\*{0,2}/m;

// For a model that does not keep to the rule.
const COURTESY =
  /\b(anything|something) (else|more|further)\b|\b(any|further|more) (other )?(help|assistance|questions)\b/i;
const REQUEST = /^(please|kindly) (provide|confirm|tell|enter|share|specify|give|send)\b/i;
const GIVING_UP =
  /^(?:(?:unfortunately|sorry|I['’]m sorry|I am sorry|I apologi[sz]e),? (?:but )?)?I(?: (?:could|can) ?not| (?:couldn|can)['’]t| (?:was|am) (?:unable|not able)|['’]m (?:unable|not able)| wasn['’]t able| failed)\b/i;

function guessEnding(text: string): string {
  const sentences = text.split(/(?<=[.!?。])\s+|\n/);
  const last = sentences.at(-1) ?? '';
  // A question can be followed by a sentence such as "Let me know."
  const asks = sentences.slice(-2).some((sentence) => /[?？]\*{0,2}$/.test(sentence) && !COURTESY.test(sentence));
  if (asks || REQUEST.test(last)) return 'QUESTION';
  return GIVING_UP.test(text) ? 'FAILED' : 'DONE';
}

/** A result that is JSON and nothing else is the job's output. */
function outputOf(text: string): unknown {
  const json = text
    .replace(/^```(?:json)?\s/, '')
    .replace(/```$/, '')
    .trim();
  if (!/^[[{]/.test(json)) return undefined;
  try {
    return JSON.parse(json);
  } catch {
    return undefined;
  }
}

export function withoutMarker(message: string): string {
  return message.replace(MARKER, '').trim();
}

/** What a message without a call means. */
export function endingOf(message: string): Action {
  const text = withoutMarker(message).slice(0, 100_000);
  const marker = MARKER.exec(message)?.[1];
  if (!marker && !text) throw new UnusableReply('It holds neither a tool call nor a message.');
  const ending = marker ?? guessEnding(text);
  if (ending === 'QUESTION') return { type: 'ask', question: text };
  return ending === 'FAILED' ? { type: 'fail', reason: text } : { type: 'done', answer: text, output: outputOf(text) };
}
