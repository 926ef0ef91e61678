import { engineSchema } from '../../src/contract/engine.js';
import { modelSchema } from '../../src/contract/model.js';

const POINTER = ['click', 'move', 'drag', 'mouseDown', 'mouseUp', 'scroll', 'key', 'keyDown', 'keyUp', 'type'];
const ACTIONS = {
  web: [...POINTER, 'navigate', 'back'],
  desktop: POINTER,
  android: ['click', 'drag', 'scroll', 'swipe', 'longPress', 'key', 'type', 'home', 'back', 'openApp'],
};

/** A turn as the loop would give it to an engine. */
export function turnFor(engine, options, overrides = {}) {
  const { model = 'vllm/m', platform = 'desktop', grounded = false, os = 'linux', elements, url, ...rest } = overrides;
  const { screen = { width: 1280, height: 720 }, screenshot = screen } = overrides;
  const setup = { options: engineSchema.parse(options), model: modelSchema.parse(model), platform, grounded };
  const view = engine.view(setup, screenshot, screen);
  return {
    ...setup,
    task: 'File the claim',
    abilities: { actions: ACTIONS[platform], os },
    step: 1,
    isLastStep: false,
    observation: { version: 1, size: screen, elements, url },
    view,
    image: { ...view.image, blob: `${'0'.repeat(32)}.png` },
    log: [],
    results: [],
    notes: [],
    transcript: [],
    memory: '',
    ...rest,
  };
}

export function replyOf(text) {
  return { message: { role: 'assistant', text }, stop: 'end' };
}

/** The last prompt of a run in which the model gave these replies. */
export function promptAfter(engine, turn, replies) {
  let prompt = engine.prompt(turn);
  for (const text of replies)
    prompt = engine.prompt({ ...turn, transcript: [...prompt.keep, { role: 'assistant', text, native: ['block'] }] });
  return prompt;
}

export function partsOf(request, type) {
  return request.messages.flatMap((message) => message.parts ?? []).filter((part) => part.type === type);
}

export function userText(request) {
  return partsOf(request, 'text')
    .map(({ text }) => text)
    .join('\n');
}

export const fenced = (code, language = 'python') => `\`\`\`${language}\n${code}\n\`\`\``;
