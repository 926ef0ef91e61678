import { type ClaudeTool, claudeGeneration } from '../../contract/claude.js';
import type { OptionsOf } from '../../contract/engine.js';
import type { Size } from '../../contract/geometry.js';
import { imagesOf, type Message, type Part } from '../../contract/message.js';
import { scaleBox } from '../../perception/coordinates.js';
import type { Engine, EngineSetup, Turn } from '../engine.js';
import { feedback } from '../feedback.js';
import { type Answered, answered, findingsOf, troubleOf } from '../tool-use/calls.js';
import {
  changedFacts,
  continueOrRestart,
  decide,
  followUp,
  pixelView,
  refusePairing,
  screenshotOf,
  systemPrompt,
  textParts,
  userMessage,
} from '../tool-use/conversation.js';
import { memberOf, readCall } from './actions.js';

type Options = OptionsOf<'anthropic-cua'>;

/** Claude is trained on this wording. */
const SKIPPED_AFTER_FAILURE = 'Not executed: an earlier computer action in this turn failed.';

function toolOf({ options, model }: EngineSetup<Options>): ClaudeTool {
  if (options.tool) return options.tool;
  const generation = claudeGeneration(model.name);
  if (generation >= 4.8) return 'computer_toolset_20260801';
  return generation >= (model.name.includes('opus') ? 4.5 : 4.6) ? 'computer_20251124' : 'computer_20250124';
}

/** Before 4.7 an image may take 1,568 tokens. A name that says nothing could hide such a model. */
function imageLimit({ model }: EngineSetup): Size {
  const generation = claudeGeneration(model.name);
  return generation >= 4.7 && Number.isFinite(generation)
    ? { width: 1600, height: 1000 }
    : { width: 1366, height: 864 };
}

function successParts(answer: Answered, turn: Turn): Part[] {
  const [result] = answer.results;
  if (result?.image) return screenshotOf(result);
  if (result?.type !== 'cursor' || !result.point) return textParts(findingsOf(answer) || 'OK');
  const { x, y } = scaleBox({ ...result.point, width: 0, height: 0 }, turn.observation.size, turn.view.space);
  return textParts(`X=${Math.round(x)}, Y=${Math.round(y)}`);
}

function continued(turn: Turn): Message[] {
  const answers = answered(turn, readCall);
  if (answers.length === 0) return [...turn.transcript, ...followUp(turn)];

  const failure = answers.findIndex(({ results }) =>
    results.some(({ outcome }) => outcome !== 'ok' && outcome !== 'skipped'),
  );
  const results = answers.map((answer, index) => {
    const { call } = answer;
    const head = { role: 'tool', callId: call.id } as const;
    const error = (text: string): Message => ({ ...head, parts: textParts(text), isError: true });
    const isLast = index === answers.length - 1;
    if (failure >= 0 && index > failure && answer.results[0]?.outcome === 'skipped')
      return error(SKIPPED_AFTER_FAILURE);
    // A navigation voids the rest of a batch, but a look at the screen is always to be had.
    if (memberOf(call) === 'screenshot' && answer.results.length > 0)
      return {
        ...head,
        parts: [...textParts(!isLast && 'Taken after the last action of this turn.'), ...screenshotOf(turn)],
      };
    const trouble = troubleOf(answer);
    if (trouble) return error(trouble);
    // Sent unasked, the screenshot saves a model call on every step.
    const showsScreen = isLast && memberOf(call) !== 'zoom';
    return { ...head, parts: [...successParts(answer, turn), ...(showsScreen ? screenshotOf(turn) : [])] };
  });

  const isShown = imagesOf(results).some((image) => image === turn.image);
  const news = textParts(feedback({ ...turn, results: [] }), changedFacts(turn, turn.transcript));
  return [...turn.transcript, ...results, ...userMessage([...news, ...(isShown ? [] : screenshotOf(turn))])];
}

/** Anthropic's computer toolset, and the two tool versions before it. */
export const anthropicCuaEngine: Engine<Options> = {
  refuses: (setup) => refusePairing(setup, ['anthropic']),
  needs: () => ({ screenshot: true, tree: false }),
  view: (setup, _screenshot, screen) => pixelView(setup, screen, imageLimit(setup)),

  prompt(turn) {
    const messages = continueOrRestart(turn, () => continued(turn));
    const computer = { type: toolOf(turn), display: turn.view.image };
    return { request: { system: systemPrompt(turn), messages, computer }, keep: messages };
  },

  parse: (reply, turn) => decide(reply, turn, readCall),
};
