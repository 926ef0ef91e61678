import { type Action, MAX_ACTIONS_A_TURN, type Target } from '../../contract/action.js';
import { checked, joinDrags, waiting, withWords } from '../action-parts.js';
import { splitBlocks } from '../code-blocks.js';
import { type Decision, type Turn, UnusableReply } from '../engine.js';
import { pointOf } from '../pyautogui-functions.js';
import { interpret } from '../python/arguments.js';
import { codeUntil } from '../python/embedded.js';
import { readPython } from '../python/read.js';
import type { Call } from '../python/values.js';
import { splitThinking } from '../thinking-tags.js';
import { type Locate, scalecuaFunctions } from './functions.js';

/** Tells an answer apart from the notes of an engine that had the run before a fallback. */
const ANSWER_NOTE = 'The answer that you have given: ';
const OPENING = '<action>';
const NEEDS_TARGET = /click$|^(moveTo|dragTo|long_press)$/i;

function actionBlocks(text: string): string[] {
  const blocks: string[] = [];
  for (let start = text.indexOf(OPENING); start >= 0; ) {
    const found = codeUntil(text, start + OPENING.length, '</action>');
    if (!found) throw new UnusableReply('An <action> tag is not closed.');
    if (blocks.push(found.code) > MAX_ACTIONS_A_TURN) throw new UnusableReply('It has too many <action> blocks.');
    start = text.indexOf(OPENING, found.end);
  }
  return blocks;
}

/** The text in the first pair of a tag that stands before the actions, and the reply without it. */
function takeTag(text: string, name: string): { content: string; rest: string } {
  const start = text.indexOf(`<${name}>`);
  const end = text.indexOf(`</${name}>`, start);
  if (start < 0 || end < 0) return { content: '', rest: text };
  const content = text.slice(start + name.length + 2, end).trim();
  return { content, rest: text.slice(0, start).includes(OPENING) ? text : text.slice(end) };
}

/** A planner writes its code bare or in a fence. */
function plannerCode(text: string): { pieces: string[]; prose: string } {
  if (!/^[ \t]*```/m.test(text)) return { pieces: [text], prose: '' };
  const { blocks, prose } = splitBlocks(text);
  return { pieces: blocks.map(({ code }) => code), prose };
}

const locateByPoint: Locate = (args, parameter) => pointOf(args, parameter, parameter === 'x' ? 'y' : 'two numbers');

/**
 * A planner's target is a string. ScaleCUA's own template has it write guessed coordinates under a comment instead, and
 * then the comment is the description.
 */
function locateByWords(calls: Call[], operation: string): Locate {
  return (args, parameter): Target | undefined => {
    const { call } = args;
    const given = args.get(parameter) ?? (parameter === 'x' ? args.get('y') : undefined);
    if (typeof given === 'string' && /\p{L}/u.test(given)) return { description: given };
    const [before, after] = [-1, 1].map((offset) => calls[calls.indexOf(call) + offset]);
    if (given === undefined && (!NEEDS_TARGET.test(call.name) || before?.name === 'moveTo')) return undefined;
    const words = call.comment || operation;
    if (!words) throw args.error("needs a target in words, such as target='the Save button'");
    // One sentence for a whole drag has to be asked about twice.
    const isStart = call.name === 'moveTo' && after?.name === 'dragTo' && after.comment === call.comment;
    const isEnd = call.name === 'dragTo' && before?.name === 'moveTo' && before.comment === call.comment;
    if (isStart || (parameter === 'from_coord' && args.get('to_coord')))
      return { description: `The point where this movement starts: ${words}` };
    return { description: isEnd || parameter === 'to_coord' ? `The point where this movement ends: ${words}` : words };
  };
}

export function readReply(
  text: string,
  { grounded, platform, memory }: Pick<Turn, 'grounded' | 'platform' | 'memory'>,
): Decision {
  const opening = splitThinking(text);
  const think = opening.thinking ? { content: opening.thinking, rest: opening.rest } : takeTag(opening.rest, 'think');
  const { content: operation, rest } = takeTag(think.rest, 'operation');
  const tagged = actionBlocks(rest);
  if (tagged.length === 0 && !grounded) throw new UnusableReply('It has no <action> block.');
  const { pieces, prose } = tagged.length > 0 ? { pieces: tagged, prose: '' } : plannerCode(rest);
  const calls = pieces
    .flatMap((code) => readPython(code))
    .map((call) => ({ ...call, name: call.name.replace(/^(pyautogui|time)\./, '') }));
  if (calls.length === 0 || calls.length > 2 * MAX_ACTIONS_A_TURN)
    throw new UnusableReply(`It must have from 1 to ${MAX_ACTIONS_A_TURN} actions.`);

  let answer = memory.startsWith(ANSWER_NOTE) ? memory.slice(ANSWER_NOTE.length) : '';
  const locate = grounded ? locateByWords(calls, operation) : locateByPoint;
  const functions = scalecuaFunctions(locate, platform, (given) => {
    answer = given;
  });
  const actions = joinDrags(calls.flatMap((call) => interpret(functions, call))).map(
    (action): Action => (action.type === 'done' && answer ? { ...action, answer } : action),
  );
  const summary = operation || calls[0]?.comment || prose;
  return {
    thought: think.content || prose || summary,
    summary: summary || undefined,
    // A response alone changes nothing on the screen, and the run goes on.
    actions: checked(withWords(actions.length > 0 ? actions : [waiting(0)], summary || think.content)),
    partialAnswer: answer || undefined,
    memory: answer ? ANSWER_NOTE + answer : undefined,
  };
}
