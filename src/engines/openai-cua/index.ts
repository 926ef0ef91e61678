import type { OptionsOf } from '../../contract/engine.js';
import type { Message } from '../../contract/message.js';
import type { Engine, Turn } from '../engine.js';
import { feedback } from '../feedback.js';
import { answered } from '../tool-use/calls.js';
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
import { readCall } from './actions.js';

/** Holds the desktops that OpenAI suggests, and passes unscaled at every detail but `low`. */
const IMAGE_LIMIT = { width: 1600, height: 1000 };

function continued(turn: Turn): Message[] {
  const { transcript } = turn;
  const answers = answered(turn, readCall);
  if (answers.length === 0) return [...transcript, ...followUp(turn)];

  const results = answers.flatMap((answer) => answer.results);
  // An action of a flagged reply runs only once a person has approved.
  const approved = results.some(({ outcome }) => outcome !== 'denied' && outcome !== 'skipped');
  // A flagged call cannot be answered without acknowledging it, so the reply is taken out of the conversation.
  if (!approved && answers.some(({ call }) => call.safetyChecks))
    return [...transcript.slice(0, -1), ...followUp({ ...turn, results })];

  const outputs = answers.map(
    ({ call }): Message => ({
      role: 'tool',
      callId: call.id,
      parts: screenshotOf(turn),
      acknowledged: call.safetyChecks,
    }),
  );
  // An output has no room for text. A user message makes the model drop its reasoning, so one is sent only for news.
  const isNews = results.some(({ type, outcome, detail }) => type !== 'wait' && (outcome !== 'ok' || detail));
  const news = textParts(feedback({ ...turn, results: isNews ? results : [] }), changedFacts(turn, transcript));
  return [...transcript, ...outputs, ...userMessage(news)];
}

/** OpenAI's computer tool, on the Responses API. */
export const openaiCuaEngine: Engine<OptionsOf<'openai-cua'>> = {
  refuses(setup) {
    if (setup.model.imageDetail === 'low')
      return 'With imageDetail: low the model sees a shrunken screen and misses its clicks. Remove that setting.';
    return refusePairing(setup, ['openai', 'azure']);
  },
  needs: () => ({ screenshot: true, tree: false }),
  view: (setup, _screenshot, screen) => pixelView(setup, screen, IMAGE_LIMIT),

  prompt(turn) {
    const messages = continueOrRestart(turn, () => continued(turn));
    return { request: { system: systemPrompt(turn), messages, computer: { type: 'computer' } }, keep: messages };
  },

  parse(reply, turn) {
    const checks = reply.message.calls?.flatMap((call) => call.safetyChecks ?? []) ?? [];
    const warnings = checks.map(({ id, code, message }) => [code, message].filter(Boolean).join(': ') || id);
    return { ...decide(reply, turn, readCall), safetyCheck: warnings.join('\n') || undefined };
  },
};
