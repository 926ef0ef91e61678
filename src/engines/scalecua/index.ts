import type { OptionsOf } from '../../contract/engine.js';
import type { Engine } from '../engine.js';
import { textView } from '../text-view.js';
import { buildRequest, systemKey } from './prompt.js';
import { readReply } from './reply.js';
import { templateProblem } from './template.js';

export const scalecuaEngine: Engine<OptionsOf<'scalecua'>> = {
  refuses: (setup) =>
    templateProblem(setup.options.template, systemKey(setup)) ?? templateProblem(setup.options.grounderTemplate),
  needs: () => ({ screenshot: true, tree: false }),
  view: ({ model, grounded }, screenshot, screen) =>
    textView(model, { kind: grounded ? 'pixels' : 'smart-resize' }, screenshot, screen),
  prompt: (turn) => ({ request: buildRequest(turn) }),
  parse: ({ message }, turn) => readReply(message.text, turn),
};
