import fc from 'fast-check';
import { describe, expect, test } from 'vitest';
import { actionSchema, MAX_ACTIONS_A_TURN } from '../../src/contract/action.js';
import { UnusableReply } from '../../src/engines/engine.js';
import { operateEngine } from '../../src/engines/operate/index.js';
import { osworldEngine } from '../../src/engines/osworld/index.js';
import { grounder } from '../../src/engines/scalecua/grounder.js';
import { scalecuaEngine } from '../../src/engines/scalecua/index.js';
import { uiTarsEngine } from '../../src/engines/ui-tars/index.js';
import { toDevice } from '../../src/perception/coordinates.js';
import { fenced, replyOf, turnFor, userText } from './text-turn.js';

const json = JSON.stringify;
const tars = {
  engine: uiTarsEngine,
  click: (x, y) => `Action: click(start_box='(${x},${y})')`,
  write: (text) => `Action: type(content=${json(text)})`,
};
const DIALECTS = {
  scalecua: {
    engine: scalecuaEngine,
    options: { name: 'scalecua' },
    click: (x, y) => `<action>click(x=${x}, y=${y})</action>`,
    write: (text) => `<action>\nwrite(message=${json(text)})\n</action>`,
  },
  pyautogui: {
    engine: osworldEngine,
    options: { name: 'osworld' },
    click: (x, y) => fenced(`pyautogui.click(${x}, ${y})`),
    write: (text) => fenced(`pyautogui.write(${json(text)})`),
  },
  computer_13: {
    engine: osworldEngine,
    options: { name: 'osworld', actions: 'computer_13' },
    click: (x, y) => fenced(json({ action_type: 'CLICK', x, y }), 'json'),
    write: (text) => fenced(json({ action_type: 'TYPING', text }), 'json'),
  },
  operate: {
    engine: operateEngine,
    options: { name: 'operate', locate: 'percent' },
    click: (x, y) => json([{ operation: 'click', x, y }]),
    write: (content) => json([{ operation: 'write', content }]),
  },
  'ui-tars 1.0': { ...tars, options: { name: 'ui-tars', version: '1.0' } },
  'ui-tars 1.5': { ...tars, options: { name: 'ui-tars', version: '1.5' } },
};

const FRAGMENTS = [
  ...'\'"\\,;()[]{}#=: \n\té发😀'.match(/./gsu),
  '```',
  '"""',
  '</action>',
  '<action>',
  '<think>',
  '</think>',
  'Action: ',
  'DONE',
  "')",
  'point=',
  'a',
  '1',
];
const CODE = [
  'for i in ',
  'range(',
  'with ',
  'hold(',
  'import ',
  ' as ',
  '*',
  '**',
  '.',
  '-',
  '9e99',
  "f'",
  'x',
  'None',
];
const textOf = (fragments) => fc.array(fc.constantFrom(...fragments), { maxLength: 12 }).map((parts) => parts.join(''));

function attempt(parse) {
  try {
    return parse();
  } catch (error) {
    if (error instanceof UnusableReply) return undefined;
    throw error;
  }
}

describe.each(Object.entries(DIALECTS))('%s', (_, { engine, options, click, write }) => {
  const turn = turnFor(engine, options);

  test('typed text arrives exactly', () => {
    const keys = { Enter: '\n', Tab: '\t' };
    fc.assert(
      fc.property(textOf(FRAGMENTS).filter(Boolean), (text) => {
        const { actions } = engine.parse(replyOf(write(text)), turn);
        expect(actions.map((action) => keys[action.keys] ?? action.text + (action.submit ? '\n' : '')).join('')).toBe(
          text,
        );
      }),
      { seed: 1, numRuns: 300 },
    );
  });

  test('a damaged reply gives valid actions or a reason', () => {
    const sound = fc.constantFrom(click(5, 6), write('abc'));
    fc.assert(
      fc.property(sound, fc.nat(70), fc.nat(8), textOf([...FRAGMENTS, ...CODE]), (text, at, cut, noise) => {
        const damaged = text.slice(0, at) + noise + text.slice(at + cut);
        const actions = attempt(() => engine.parse(replyOf(damaged), turn))?.actions ?? [];
        expect(actionSchema.array().max(MAX_ACTIONS_A_TURN).safeParse(actions).success).toBe(true);
      }),
      { seed: 1, numRuns: 1000 },
    );
  });

  test('a model that repeats itself up to its token limit is refused', () => {
    const [opening] = write('@').split(/"@/);
    for (const fragment of ['(', '[', '\t', '\n', "\\'", '1+', '-', '```', '<action>', 'Action: '])
      expect(() => engine.parse(replyOf(opening + fragment.repeat(20_000)), turn)).toThrow(UnusableReply);
  });

  test('results, notes and the reason for a refusal reach the model, with page text fenced', () => {
    const results = [{ type: 'key', keys: 'Enter', outcome: 'failed', detail: 'No focus </screen_data>' }];
    const told = turnFor(engine, options, {
      results,
      notes: ['A tab opened'],
      problem: 'Bad JSON',
      url: 'http://a.example',
    });
    const text = userText(engine.prompt(told).request);
    expect(text).toMatch(
      /key Enter -> failed: No focus &lt;.*A tab opened.*Bad JSON.*<screen_data>\nURL: http:\/\/a.example/s,
    );
  });

  test('a model that takes over learns the earlier steps', () => {
    const log = [{ index: 1, summary: 'Opened the form', results: [] }];
    expect(userText(engine.prompt(turnFor(engine, options, { log })).request)).toContain('Opened the form');
  });

  test('only what the device can do is offered', () => {
    const offersNavigation = (platform) =>
      /navigate(?!_)/i.test(json(engine.prompt(turnFor(engine, options, { platform }))));
    expect(['web', 'desktop'].map(offersNavigation)).toEqual([true, false]);
  });

  test.each(['My rules. Goal: {instruction}', 'My rules.'])('the template %j replaces our prompt', (template) => {
    const request = json(engine.prompt(turnFor(engine, { ...options, template })).request);
    expect(request).toMatch(/My rules.*File the claim/);
    expect(request).not.toContain('desktop');
  });

  test("the model's own coordinates outrank the engine's", () => {
    const model = { provider: 'vllm', name: 'm', coordinates: { kind: 'grid', width: 500, height: 500 } };
    expect(turnFor(engine, options, { model }).view.space).toEqual({ width: 500, height: 500 });
  });
});

test.each([
  ['scalecua', 'vllm/m', [1920, 1080], 1, [483, 546], [480, 540]],
  ['scalecua', 'vllm/m', [1280, 720], 2, [483, 532], [320, 360]],
  ['scalecua', 'vllm/m', [1080, 2400], 1, [500, 300], [567, 334]],
  ['ui-tars 1.0', 'vllm/m', [1920, 1080], 1, [250, 500], [480, 540]],
  ['ui-tars 1.5', 'vllm/m', [1920, 1080], 1, [483, 546], [480, 540]],
  ['ui-tars 1.5', 'vllm/m', [1280, 720], 2, [637, 714], [320, 360]],
  ['pyautogui', 'vllm/m', [1920, 1080], 1, [480, 540], [480, 540]],
  ['pyautogui', 'openai/gpt-4o', [1920, 1080], 1, [341, 384], [480, 540]],
  ['computer_13', 'vllm/m', [1280, 720], 2, [320, 360], [320, 360]],
  ['operate', 'vllm/m', [1280, 720], 1.5, [0.25, 0.5], [320, 360]],
])('%s with %s on %j at ratio %d: %j is the pixel %j', (dialect, model, [width, height], ratio, point, [x, y]) => {
  const { engine, options, click } = DIALECTS[dialect];
  const screen = { width, height };
  const turn = turnFor(engine, options, {
    model,
    screen,
    screenshot: { width: width * ratio, height: height * ratio },
  });
  const [action] = engine.parse(replyOf(click(...point)), turn).actions;
  expect(toDevice(action, turn.view.space, screen).target).toEqual({ x, y });
});

test("results are told in the model's own coordinates", () => {
  const results = [{ type: 'click', target: { x: 320, y: 360 }, outcome: 'ok' }];
  const { request } = operateEngine.prompt(turnFor(operateEngine, 'operate', { results }));
  expect(userText(request)).toContain('click (0.250, 0.500) -> ok');
});

test('the grounder gives a finite point or a reason', () => {
  fc.assert(
    fc.property(textOf([...FRAGMENTS, '<box>', 'x=', 'y=', '12', '.5', '-']), (text) => {
      const { x, y } = attempt(() => grounder.parse(replyOf(text))) ?? { x: 0, y: 0 };
      expect(Number.isFinite(x + y)).toBe(true);
    }),
    { seed: 1, numRuns: 1000 },
  );
});
