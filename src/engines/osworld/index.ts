import { type Action, MAX_ACTIONS_A_TURN } from '../../contract/action.js';
import type { OptionsOf } from '../../contract/engine.js';
import type { Point } from '../../contract/geometry.js';
import { paragraphs } from '../../contract/wording.js';
import { checked, joinDrags, withWords } from '../action-parts.js';
import { type Block, sentinelAction, splitBlocks } from '../code-blocks.js';
import { type Engine, type Turn, UnusableReply } from '../engine.js';
import type { Value } from '../python/values.js';
import { conversation, refuseGrounder, situationWithRecap } from '../text-conversation.js';
import { withTask } from '../text-template.js';
import { markCentre, textView } from '../text-view.js';
import { splitThinking } from '../thinking-tags.js';
import { screenshotOf, textParts } from '../tool-use/conversation.js';
import { fence } from '../untrusted.js';
import { readComputer13 } from './computer13.js';
import { systemPrompt } from './prompt.js';
import { readPyautogui } from './pyautogui.js';
import { markTable, treeTable } from './table.js';

type Options = OptionsOf<'osworld'>;

const DEFAULT_HISTORY = 3;
const DEFAULT_TREE_TOKENS = 10_000;

function elementsText(turn: Turn<Options>): string | undefined {
  const { observation, treeTokens = DEFAULT_TREE_TOKENS } = turn.options;
  if (observation === 'screenshot') return undefined;
  return `Elements:\n${fence((observation === 'som' ? markTable : treeTable)(turn, treeTokens))}`;
}

/** A block of data, which can be part of an answer. */
function isData({ language, code }: Block, { actions }: Options): boolean {
  if (language === 'json') return actions === 'pyautogui' || !/action_type|^\s*"?(WAIT|DONE|FAIL)"?\s*$/.test(code);
  return /^(text|txt|plaintext|csv|markdown)$/.test(language) && !sentinelAction(code.trim());
}

function readActions(blocks: Block[], turn: Turn<Options>): Action[] {
  if (blocks.length > MAX_ACTIONS_A_TURN) throw new UnusableReply('It has too many code blocks.');
  const pieces = blocks.map(({ code }) => code);
  const tags = new Map<number, Point>(turn.marks?.map((mark) => [mark.number, markCentre(mark, turn)]));
  if (turn.options.actions === 'computer_13') return readComputer13(pieces, tags);
  const foreign = blocks.find(
    ({ language, code }) => !/^(|py|python3?)$/.test(language) && !sentinelAction(code.trim()),
  );
  if (foreign) throw new UnusableReply(`A ${foreign.language} block cannot be run. Use the pyautogui calls.`);
  return readPyautogui(pieces, [
    ['pyautogui.size()', [turn.view.space.width, turn.view.space.height]],
    ...[...tags].map(([number, { x, y }]): [string, Value] => [`tag_${number}`, [x, y]]),
  ]);
}

/** An ending may be repeated. With anything else after it, the model cannot have meant it. */
function upToEnding(actions: Action[]): Action[] {
  const end = actions.findIndex(({ type }) => type === 'done' || type === 'fail');
  if (end < 0) return actions;
  if (actions.slice(end).some(({ type }) => type !== actions[end]?.type))
    throw new UnusableReply('DONE or FAIL must come last.');
  return actions.slice(0, end + 1);
}

export const osworldEngine: Engine<Options> = {
  refuses: refuseGrounder,

  needs: ({ options }) => ({
    screenshot: options.observation !== 'a11y_tree',
    tree: options.observation !== 'screenshot',
  }),

  view({ model, options }, screenshot, screen) {
    if (options.observation === 'a11y_tree' && !model.coordinates) return { image: screenshot, space: screen };
    return { ...textView(model, { kind: 'pixels' }, screenshot, screen), marks: options.observation === 'som' };
  },

  prompt(turn) {
    const { observation, template, history = DEFAULT_HISTORY } = turn.options;
    const question = 'What is the next step?';
    const text = textParts(paragraphs(situationWithRecap(turn), elementsText(turn), question));
    const image = observation === 'a11y_tree' ? [] : screenshotOf(turn);
    const messages = conversation(turn.transcript, [...text, ...image], history);
    const system = template === undefined ? systemPrompt(turn) : withTask(template, turn.task);
    if (observation !== 'som') return { request: { system, messages }, keep: messages };
    // A table of tags means nothing once the numbers have changed.
    const kept = [...textParts(paragraphs(situationWithRecap(turn), question)), ...image];
    return { request: { system, messages }, keep: conversation(turn.transcript, kept, history) };
  },

  parse({ message }, turn) {
    const { thinking, rest } = splitThinking(message.text);
    const isBareJson = turn.options.actions === 'computer_13' && /^\s*[[{]/.test(rest) && !/^[ \t]*```/m.test(rest);
    const { blocks, prose } = isBareJson ? { blocks: [{ language: '', code: rest }], prose: '' } : splitBlocks(rest);
    const code = blocks.filter((block) => !isData(block, turn.options));
    if (code.length === 0)
      throw new UnusableReply('It holds no fenced block of actions, and no WAIT, DONE or FAIL on a line of its own.');
    const data = blocks.filter((block) => isData(block, turn.options)).map((block) => block.code.trim());
    const words = paragraphs(prose, ...data);
    const actions = upToEnding(joinDrags(readActions(code, turn)));
    return { thought: words || thinking, actions: checked(withWords(actions, words)) };
  },
};
