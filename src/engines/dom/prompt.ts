import type { Part } from '../../contract/message.js';
import type { LogEntry, Turn } from '../engine.js';
import { feedback, recap } from '../feedback.js';
import { pageParts, stepsThatFit } from '../page-view.js';
import { fence, UNTRUSTED_RULE } from '../untrusted.js';
import { WIRE_ACTIONS } from './actions.js';
import { MEMORY_LENGTH } from './reply.js';

const HISTORY_STEPS = 12;
const HISTORY_TOKENS = 600;

export const MEMORY_RULE = `You see only your latest steps. Keep what you will need later (values found, items finished) in "memory", up to ${MEMORY_LENGTH} characters. It is shown to you until you replace it.`;

export function actionList({ abilities }: Turn<unknown>): string {
  return Object.entries(WIRE_ACTIONS)
    .filter(([, { needs }]) => !needs || abilities.actions.includes(needs))
    .map(([type, { help }]) => `- ${type}${help && `: ${help}`}`)
    .join('\n');
}

export function systemPrompt(turn: Turn<unknown>): string {
  const device = { web: 'a web browser', android: 'an Android phone', desktop: 'a computer', osworld: 'a computer' }[
    turn.platform
  ];
  return `You work ${device} (${turn.abilities.os}) to do a task for a user who is not watching.
Each turn you get a screenshot, and a list of the text and elements in or near the view. Reply with one JSON object and nothing else:
{"thought": "briefly, what came of your last step and what is next", "memory": "optional", "actions": [{"type": "type", "ref": "e3", "text": "Acme"}, {"type": "click", "ref": "e4"}]}

Action types and their fields:
${actionList(turn)}

Rules:
- Use only refs from the current list. For something that is not listed, give "x" and "y" on the screenshot in place of "ref". An offscreen element needs no scrolling first.
- Send together all the actions that you can decide now, such as a whole form and its button. They stop at the first one that fails or loads another page.
- Never repeat a submission, payment or other lasting change unless the screen shows that it did not happen.
- "ok" means that the input was sent. Only the screen shows whether it worked. If it had no effect, try another way.
- Say done only once you have seen that the whole task is finished. Report only values that you saw.
- ${MEMORY_RULE}
- ${UNTRUSTED_RULE}`;
}

function latest(log: LogEntry[], history: number | undefined): LogEntry[] {
  if (history !== undefined) return log.slice(Math.max(0, log.length - history));
  return stepsThatFit(log.slice(-HISTORY_STEPS), HISTORY_TOKENS);
}

/** One message holds all that the model knows: nothing is carried over from earlier requests. */
export function turnParts(turn: Turn<unknown>, options: { history?: number; treeTokens?: number }): Part[] {
  // The last step's results follow in full.
  const log = turn.log.map((entry, index) =>
    index === turn.log.length - 1 && turn.results.length > 0
      ? { ...entry, results: entry.results.slice(0, -turn.results.length) }
      : entry,
  );
  const { width, height } = turn.view.space;
  const sections = [
    `Task: ${turn.task}`,
    turn.memory && `Your memory:\n${fence(turn.memory)}`,
    recap(latest(log, options.history)),
    feedback(turn),
    turn.isLastStep && 'This is your last step. If you cannot finish in it, put what you have found into "memory".',
    `On the screenshot, x runs to ${width} and y to ${height}.`,
  ];
  return pageParts(sections, turn.observation, turn.image, { treeTokens: options.treeTokens, space: turn.view.space });
}
