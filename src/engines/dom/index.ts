import type { OptionsOf } from '../../contract/engine.js';
import type { Engine } from '../engine.js';
import { pageView } from '../page-view.js';
import { actionList, systemPrompt, turnParts } from './prompt.js';
import { readDecision, readWireAction } from './reply.js';

/** The element list and a screenshot in, a batch of actions by reference out. */
export const domEngine: Engine<OptionsOf<'dom'>> = {
  needs: () => ({ screenshot: true, tree: true }),
  view: ({ model }, screenshot) => pageView(model, screenshot),
  prompt: (turn) => ({
    request: {
      system: turn.options.template?.replaceAll('{actions}', () => actionList(turn)) ?? systemPrompt(turn),
      messages: [{ role: 'user', parts: turnParts(turn, turn.options) }],
    },
  }),
  parse: (reply) => readDecision(reply.message.text, (wire) => [readWireAction(wire)]),
};
