import type { OptionsOf } from '../../contract/engine.js';
import type { Engine } from '../engine.js';
import { conversation, MAX_TURNS, refuseGrounder } from '../text-conversation.js';
import { textView } from '../text-view.js';
import { screenshotOf, textParts } from '../tool-use/conversation.js';
import { systemPrompt, userPrompt } from './prompt.js';
import { readReply } from './reply.js';

const DEFAULT_IMAGES = 3;

export const operateEngine: Engine<OptionsOf<'operate'>> = {
  refuses: refuseGrounder,
  // A text is looked up when its click is due, in the tree of that moment.
  needs: ({ options }) => ({ screenshot: true, tree: options.locate === 'label' }),

  view: ({ model, options }, screenshot, screen) => ({
    ...textView(model, { kind: 'grid', width: 1, height: 1 }, screenshot, screen),
    marks: options.locate === 'label',
  }),

  prompt(turn) {
    const { history = MAX_TURNS } = turn.options;
    const images = turn.model.maxImages ?? DEFAULT_IMAGES;
    const messages = conversation(
      turn.transcript,
      [...textParts(userPrompt(turn)), ...screenshotOf(turn)],
      history,
      images,
    );
    return { request: { system: systemPrompt(turn), messages }, keep: messages };
  },

  parse: ({ message }, turn) => readReply(message.text, turn),
};
