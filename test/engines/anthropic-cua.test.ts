import { describe, expect, test } from 'vitest';
import { anthropicCuaEngine } from '../../src/engines/anthropic-cua/index.js';
import { useModels } from '../models/harness.js';
import { converse } from './tool-use-harness.js';

const models = useModels();
const start = (name = 'claude-sonnet-5-6', options = {}, settings = {}) =>
  converse(
    models,
    anthropicCuaEngine,
    { name: 'anthropic-cua', ...options },
    { provider: 'anthropic', name, ...settings },
  );
const call = (name: string, input = {}) => ({ name, input });
const results = () => models.sent.body.messages.at(-1).content.filter((block) => block.type === 'tool_result');

const coordinate = [10, 20];
const at = { x: 10, y: 20 };
const click = call('left_click', { coordinate });

describe.each(['claude-sonnet-5-6', 'claude-opus-4-6'])('%s', (model) => {
  test.each([
    ['left_click', { coordinate, text: 'ctrl+shift' }, { type: 'click', target: at, modifiers: ['Control', 'Shift'] }],
    ['middle_click', {}, { type: 'click', button: 'middle' }],
    ['triple_click', { coordinate }, { type: 'click', target: at, count: 3 }],
    ['left_click_drag', { start_coordinate: [1, 2], coordinate }, { type: 'drag', from: { x: 1, y: 2 }, to: at }],
    ['mouse_move', { coordinate }, { type: 'move', target: at }],
    ['left_mouse_down', {}, { type: 'mouseDown' }],
    ['left_mouse_up', {}, { type: 'mouseUp' }],
    [
      'scroll',
      { coordinate, scroll_direction: 'left', scroll_amount: 3 },
      { type: 'scroll', target: at, dx: -3, dy: 0, unit: 'notch' },
    ],
    ['type', { text: 'a, "b"\n' }, { type: 'type', text: 'a, "b"\n' }],
    ['key', { text: 'Page_Down', repeat: 2 }, { type: 'key', keys: 'PageDown', repeat: 2 }],
    ['hold_key', { text: 'shift', duration: 1.5 }, { type: 'key', keys: 'Shift', holdMs: 1500 }],
    ['wait', { duration: 2 }, { type: 'wait', ms: 2000 }],
    ['zoom', { region: [10, 20, 110, 70] }, { type: 'zoom', region: { ...at, width: 100, height: 50 } }],
  ])('%s %j', async (name, input, action) => {
    expect((await start(model).turn({ calls: [call(name, input)] })).actions).toEqual([action]);
  });
});

test.each([
  ['claude-opus-4-8', {}, { type: 'computer_toolset_20260801' }],
  ['claude-opus-4-5-20251101', {}, { type: 'computer_20251124', enable_zoom: true }],
  ['claude-haiku-4-5', {}, { type: 'computer_20250124', display_width_px: 1366, display_height_px: 768 }],
  ['claude-sonnet-4-20250514', {}, { type: 'computer_20250124' }],
  ['claude-opus-5', { tool: 'computer_20251124' }, { type: 'computer_20251124', display_width_px: 1600 }],
])('%s with %j declares %j for a 4K screen', async (model, options, tool) => {
  const talk = start(model, options);
  talk.screen.size = { width: 3840, height: 2160 };
  await talk.turn('DONE: Bought');
  expect(models.sent.body.tools).toMatchObject([tool]);
});

test('after a failure the rest of the batch is answered in the exact words, and the screen is shown', async () => {
  const talk = start();
  const outcomes = [{ outcome: 'ok' }, { outcome: 'failed', detail: 'Covered' }, { outcome: 'skipped' }] as const;
  await talk.turn({ thinking: 'Hm', calls: [click, click, call('screenshot')] }, [...outcomes]);
  await talk.turn('DONE: Bought');
  expect(results()).toMatchObject([
    { content: [{ text: 'OK' }] },
    { is_error: true, content: [{ text: expect.stringContaining('Covered') }] },
    { is_error: true, content: [{ text: 'Not executed: an earlier computer action in this turn failed.' }] },
  ]);
  expect(models.sent.images).toHaveLength(2);
});

test('a screenshot behind a navigation is still given', async () => {
  const talk = start();
  await talk.turn({ calls: [click, click, call('screenshot')] }, [
    { outcome: 'ok' },
    { outcome: 'skipped' },
    { outcome: 'skipped' },
  ]);
  await talk.turn('DONE: Bought');
  expect(results()).toMatchObject([{}, { is_error: true }, { content: [{ type: 'image' }] }]);
  expect(models.sent.images).toHaveLength(2);
});

test("the cursor comes back in the model's coordinates, and a zoom as its crop", async () => {
  const talk = start();
  talk.screen.size = { width: 3200, height: 1800 };
  const image = await models.image({ width: 200, height: 100 });
  await talk.turn({ calls: [call('cursor_position'), call('zoom', { region: [0, 0, 100, 50] })] }, [
    { outcome: 'ok', point: { x: 960, y: 540 }, detail: '(960, 540)' },
    { outcome: 'ok', image },
  ]);
  await talk.turn('DONE: Bought');
  expect(results()).toMatchObject([{ content: [{ text: 'X=480, Y=270' }] }, { content: [{ type: 'image' }] }]);
  expect(models.sent.images.map(({ width }) => width)).toEqual([1600, 200, 1600]);
});

test('unusable, cut-off and refused replies leave a conversation that the provider accepts', async () => {
  const talk = start();
  expect((await talk.turn({ thinking: 'Hm', calls: [click, call('fly')] })).problem).toContain('"fly"');
  await talk.turn({ thinking: 'Hm', calls: [click], stop: 'cut-off' });
  expect(results()).toMatchObject([{ is_error: true }, { is_error: true }]);
  await talk.turn({ thinking: 'Hm', stop: 'cut-off' });
  await talk.turn({ stop: 'refusal' });
  await talk.turn({ thinking: 'Hm', calls: [click] });
  await talk.turn('DONE: Bought');
  expect(models.sent.images).toHaveLength(6);
});

test('the server does notice an edit under a thinking block', async () => {
  const talk = start();
  await talk.turn({ thinking: 'Hm', calls: [click] });
  const edited = talk.turn('DONE: Bought', [], { abilities: { actions: [], os: 'macos' } });
  await expect(edited).rejects.toThrow('bound to a different conversation');
});

test('a 200-step run restarts rarely, and keeps its notes and its log', async () => {
  const talk = start();
  talk.screen.size = { width: 200, height: 200 };
  await talk.turn({ text: 'NOTE: The total is 118.40', calls: [click] });
  for (let step = 2; step <= 201; step++) await talk.turn({ thinking: 'Hm', text: `Click ${step}`, calls: [click] });
  const counts = models.server.requests.map(({ images }) => images.length);
  expect(Math.max(...counts)).toBe(40);
  expect(counts.filter((count) => count === 1)).toHaveLength(6);
  expect(models.sent.text).toMatch(/Task: Buy tea[^]*Step 200: Click 200[^]*notes so far:[^]*118\.40/);
});

test('a turned screen, or maxImages, starts the conversation afresh', async () => {
  const talk = start('claude-opus-4-6', {}, { maxImages: 2 });
  for (const width of [400, 400, 400, 300]) {
    talk.screen.size = { width, height: 700 - width };
    await talk.turn({ thinking: 'Hm', calls: [click] });
  }
  expect(models.server.requests.map(({ images }) => images.length)).toEqual([1, 2, 1, 1]);
});

test('a template replaces the system prompt', async () => {
  await start('claude-sonnet-5-6', { template: 'Be quick.' }).turn('Bought');
  expect(models.sent.system).toBe('Be quick.');
});
