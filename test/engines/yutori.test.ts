import { expect, test } from 'vitest';
import { yutoriEngine } from '../../src/engines/yutori/index.js';
import { useModels } from '../models/harness.js';
import { converse, setupOf } from './tool-use-harness.js';

const models = useModels();
const box = { x: 0, y: 0, width: 50, height: 20 };

function start(name = 'n1.5-latest', options = {}) {
  const talk = converse(models, yutoriEngine, { name: 'yutori', ...options }, `yutori/${name}`);
  talk.screen.elements = [
    { ref: 'e1', role: 'button', name: 'Pay', box },
    { ref: 'e2', role: 'combobox', name: 'Currency', box, options: ['EUR'] },
    { ref: 'e3', role: 'checkbox', name: 'Gift', box, states: ['checked'] },
  ];
  return talk;
}
const call = (name: string, input: unknown = {}) => ({ name, input });
const coordinates = [500, 120];
const at = { x: 500, y: 120 };
const key = (keys: string) => ({ type: 'key', keys });

test.each([
  ['left_click', { coordinates, modifier: 'ctrl' }, [{ type: 'click', target: at, modifiers: ['Control'] }]],
  ['double_click', { coordinates, ref: 'e1' }, [{ type: 'click', target: { ref: 'e1' }, count: 2 }]],
  ['right_click', { coordinates, ref: 'e99' }, [{ type: 'click', target: at, button: 'right' }]],
  ['hover', { coordinates: [], ref: 'e99' }, [{ type: 'move', target: { ref: 'e99' } }]],
  ['drag', { start_coordinates: [1, 2], coordinates }, [{ type: 'drag', from: { x: 1, y: 2 }, to: at }]],
  ['scroll', { coordinates, direction: 'up' }, [{ type: 'scroll', target: at, dx: 0, dy: -3, unit: 'notch' }]],
  ['scroll', { ref: 'e1' }, [{ type: 'scroll', target: { ref: 'e1' }, dx: 0, dy: 0, unit: 'notch' }]],
  ['key_press', { key: 'ctrl+a down down' }, [key('Control+a'), key('ArrowDown'), key('ArrowDown')]],
  ['key_press', { key_comb: 'Control+Enter' }, [key('Control+Enter')]],
  ['hold_key', { key: 'shift', duration: 2 }, [{ ...key('Shift'), holdMs: 2000 }]],
  [
    'type',
    { text: 'a', clear_before_typing: true, press_enter_after: true },
    [{ type: 'type', text: 'a', replace: true, submit: true }],
  ],
  ['goto_url', { url: 'shop.example:8443/a' }, [{ type: 'navigate', url: 'https://shop.example:8443/a' }]],
  ['wait', {}, [{ type: 'wait', ms: 5000 }]],
  ['set_element_value', { ref: 'e2', value: 'EUR' }, [{ type: 'select', target: { ref: 'e2' }, option: 'EUR' }]],
  ['set_element_value', { ref: 'e3', value: false }, [{ type: 'click', target: { ref: 'e3' } }]],
  ['set_element_value', { ref: 'e3', value: 'true' }, [{ type: 'wait', ms: 0 }]],
])('%s %j', async (name, input, actions) => {
  expect((await start().turn({ calls: [call(name, input)] })).actions).toEqual(actions);
});

test('the screen keeps its shape, goes as WebP and is addressed on a grid', () => {
  const screen = { width: 1920, height: 1080 };
  expect(yutoriEngine.view(setupOf('yutori', 'yutori/n1.5-latest'), screen, screen)).toEqual({
    image: { width: 1280, height: 720 },
    space: { width: 1000, height: 1000 },
    format: 'webp',
  });
});

test('each call gets its own result, and the last one the screenshot', async () => {
  const talk = start();
  const calls = [call('find', { text: 'pay' }), call('key_press', { key: 'tab tab' }), call('refresh')];
  await talk.turn({ calls }, [
    { outcome: 'ok' },
    { outcome: 'ok' },
    { outcome: 'failed', detail: 'No focus' },
    { outcome: 'skipped' },
  ]);
  await talk.turn('Bought');
  const [found, pressed, last] = models.sent.body.messages.slice(-3).map((message) => message.content);
  expect(found).toContain('button "Pay" [ref=e1]');
  expect(found).not.toContain('Currency');
  expect(pressed).toMatch(/^ERROR: The first 1 of 2[^]*No focus/);
  expect(last).toMatchObject([
    { text: 'ERROR: Not executed.' },
    { text: expect.stringContaining('shop.example') },
    { type: 'image_url' },
  ]);
  expect(models.sent.body.disable_tools).toEqual(['execute_js']);
});

test.each([call('execute_js', { text: 'wipe()' }), call('left_click'), call('type', '{"text": "a')])(
  '%j goes back as an error',
  async (bad) => {
    const talk = start();
    expect((await talk.turn({ calls: [bad] })).problem).toContain(bad.name);
    await talk.turn('Bought');
    expect(models.sent.lastUserText).toMatch(/^ERROR/);
  },
);

test('only the latest screenshots are sent, and n1 gets no tool set', async () => {
  const talk = start('n1-latest', { history: 1 });
  for (let step = 0; step < 4; step++) await talk.turn({ calls: [call('refresh')] });
  expect(models.server.requests.map(({ images }) => images.length)).toEqual([1, 2, 2, 2]);
  expect(models.sent.body).not.toHaveProperty('tool_set');
});

test('the last step asks for a summary, which does not complete the run', async () => {
  const talk = start();
  await talk.turn({ calls: [call('refresh')] });
  expect(await talk.turn('DONE: Found two teas', [], { isLastStep: true })).toMatchObject({
    actions: [],
    partialAnswer: 'Found two teas',
  });
  expect(models.sent.lastUserText).toMatch(/^OK[^]*Summarize.*Buy tea/);
});

test('it works on the web alone', () => {
  expect(yutoriEngine.refuses?.({ ...setupOf('yutori', 'yutori/n1.5-latest'), platform: 'android' })).toContain(
    'web only',
  );
});
