import type { OptionsOf } from '../../contract/engine.js';
import { type Message, withLatestImages } from '../../contract/message.js';
import type { Model } from '../../contract/model.js';
import { fitWithin, spaceFor } from '../../perception/coordinates.js';
import { listElements } from '../../perception/element-list.js';
import type { Engine, Turn } from '../engine.js';
import { feedback, screenFacts } from '../feedback.js';
import { type Answered, answered, findingsOf, troubleOf } from '../tool-use/calls.js';
import {
  decide,
  followUp,
  opening,
  refusePairing,
  screenshotOf,
  textParts,
  userMessage,
} from '../tool-use/conversation.js';
import { ENDING_RULE, withoutMarker } from '../tool-use/ending.js';
import { fence, UNTRUSTED_RULE } from '../untrusted.js';
import { readCall } from './actions.js';

type Options = OptionsOf<'yutori'>;

const IMAGE_LIMIT = { width: 1280, height: 800 };
const GRID = { kind: 'grid', width: 1000, height: 1000 } as const;
const EARLIER_SCREENSHOTS = 5;
const TREE_TOKENS = 4000;
/** Then the conversation starts afresh, so that requests stop growing. */
const MOST_MESSAGES = 300;
const LISTING_TOOLS = ['extract_elements', 'extract_content_and_links', 'find'];

/** n1 has one fixed set of tools. The user's `extra` can pick n1.5's core set. */
function hasRefs({ name, extra }: Model): boolean {
  return !/^n1(-|$)/.test(name) && !JSON.stringify(extra?.tool_set ?? '').includes('core');
}

function elementsFor({ call, results }: Answered, { observation, options }: Turn<Options>): string {
  const [result] = results;
  const sought = (result?.type === 'read' && result.find?.toLowerCase()) || '';
  const elements = observation.elements?.filter(({ name }) => name.toLowerCase().includes(sought));
  return LISTING_TOOLS.includes(call.name)
    ? fence(listElements({ ...observation, elements }, options.treeTokens ?? TREE_TOKENS))
    : '';
}

function resultText(answer: Answered, turn: Turn<Options>): string {
  const trouble = troubleOf(answer);
  if (trouble) return `ERROR: ${trouble}`;
  return ['OK', elementsFor(answer, turn), findingsOf(answer)].filter(Boolean).join('\n');
}

function continued(turn: Turn<Options>): Message[] {
  const answers = answered(turn, readCall);
  if (answers.length === 0) return followUp(turn);
  const news = textParts(feedback({ ...turn, results: [] }), fence(screenFacts(turn.observation).join('\n')));
  return answers.map((answer, index) => ({
    role: 'tool',
    callId: answer.call.id,
    parts: [
      ...textParts(resultText(answer, turn)),
      ...(index === answers.length - 1 ? [...news, ...screenshotOf(turn)] : []),
    ],
  }));
}

function summaryRequest(turn: Turn): Message[] {
  const text = `Stop here: there are no steps left, so call no tool. Summarize what you have done and found so far, with the addresses where you found it, and what remains of this task: ${turn.task}`;
  return userMessage([...textParts(text), ...screenshotOf(turn)]);
}

/** Yutori's Navigator models. Their tools and system prompt are the server's. */
export const yutoriEngine: Engine<Options> = {
  refuses(setup) {
    if (setup.platform !== 'web') return `The yutori engine works on the web only, not on ${setup.platform}.`;
    if (/^n2(\W|$)/.test(setup.model.name))
      return 'The yutori engine has the tools of n1 and n1.5. Use yutori/n1.5-latest.';
    return refusePairing(setup, ['yutori']);
  },
  needs: ({ model }) => ({ screenshot: true, tree: hasRefs(model) }),
  view({ model }, _screenshot, screen) {
    const image = fitWithin(screen, IMAGE_LIMIT);
    return { image, space: spaceFor(model.coordinates ?? GRID, image), format: 'webp' };
  },

  prompt(turn) {
    const { transcript, options, model } = turn;
    const conversation =
      transcript.length > 0 && transcript.length < MOST_MESSAGES
        ? [...transcript, ...continued(turn)]
        : opening(turn, options.template ?? `${UNTRUSTED_RULE}\n${ENDING_RULE}`);
    const messages = withLatestImages(
      [...conversation, ...(turn.isLastStep ? summaryRequest(turn) : [])],
      (options.history ?? EARLIER_SCREENSHOTS) + 1,
    );
    // Model output is never run as code.
    const extra = hasRefs(model) ? { tool_set: 'browser_tools_expanded-20260403', disable_tools: ['execute_js'] } : {};
    return { request: { messages, extra }, keep: messages };
  },

  parse(reply, turn) {
    if (turn.isLastStep) return { thought: '', actions: [], partialAnswer: withoutMarker(reply.message.text) };
    return decide(reply, turn, (call) => readCall(call, turn.observation.elements));
  },
};
