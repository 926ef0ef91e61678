import { expect, test } from 'vitest';
import { openaiCuaEngine } from '../../src/engines/openai-cua/index.js';
import { useModels } from '../models/harness.js';
import { converse, setupOf } from './tool-use-harness.js';

const models = useModels();
const start = () => converse(models, openaiCuaEngine, 'openai-cua', 'openai/gpt-6.1-sol');
const batch = (...input: object[]) => ({ name: 'computer', input });
const outputs = () => models.sent.body.input.filter((item) => item.type === 'computer_call_output');

const at = { x: 10, y: 20 };
const click = { type: 'click', button: 'left', ...at };
const flagged = { ...batch(click), safetyChecks: [{ id: 'sc1', code: 'sensitive_domain', message: 'A bank' }] };

test.each([
  [
    { ...click, button: 'wheel', keys: ['CTRL'] },
    { type: 'click', target: at, button: 'middle', modifiers: ['Control'] },
  ],
  [{ ...click, button: 'back', keys: null }, { type: 'back' }],
  [
    { type: 'double_click', ...at },
    { type: 'click', target: at, count: 2 },
  ],
  [
    { type: 'move', ...at },
    { type: 'move', target: at },
  ],
  [
    { type: 'scroll', ...at, scroll_x: 0, scroll_y: -300 },
    { type: 'scroll', target: at, dx: 0, dy: -300, unit: 'pixel' },
  ],
  [
    { type: 'drag', path: [at, { x: 1, y: 2 }, { x: 3, y: 4 }] },
    { type: 'drag', from: at, via: [{ x: 1, y: 2 }], to: { x: 3, y: 4 } },
  ],
  [
    { type: 'keypress', keys: ['CMD', '+'] },
    { type: 'key', keys: 'Meta++' },
  ],
  [
    { type: 'keypress', keys: ['A'] },
    { type: 'key', keys: 'a' },
  ],
  [
    { type: 'type', text: 'a, "b"; [c]\nd' },
    { type: 'type', text: 'a, "b"; [c]\nd' },
  ],
  [{ type: 'screenshot' }, { type: 'wait', ms: 0 }],
])('%j becomes %j', async (wire, action) => {
  expect((await start().turn({ calls: [batch(wire)] })).actions).toEqual([action]);
});

test('every call of a reply is answered, with nothing stored and the reasoning replayed', async () => {
  const talk = start();
  const first = await talk.turn({ thinking: 'Hm', calls: [batch(click, { type: 'wait' }), batch(click)] });
  expect(first.actions).toHaveLength(3);
  await talk.turn('DONE: Bought');
  expect(models.sent.body).toMatchObject({ store: false, tools: [{ type: 'computer' }] });
  expect(models.sent.body.input[1]).toMatchObject({ type: 'reasoning', encrypted_content: expect.any(String) });
  expect(outputs()).toMatchObject([{ output: { detail: 'original' } }, { output: { detail: 'original' } }]);
  expect(models.sent.lastUserText).toBe('');
});

test('a failure and a new address are told in a message of their own', async () => {
  const talk = start();
  await talk.turn({ calls: [batch(click, click)] }, [{ outcome: 'failed', detail: 'Covered' }, { outcome: 'skipped' }]);
  talk.screen.url = 'https://shop.example/cart';
  await talk.turn('DONE: Bought');
  expect(models.sent.lastUserText).toMatch(/failed: Covered\n.*skipped[^]*shop\.example\/cart/);
});

test('a safety check is acknowledged once its action has been allowed to run', async () => {
  const talk = start();
  expect((await talk.turn({ calls: [flagged] })).safetyCheck).toBe('sensitive_domain: A bank');
  await talk.turn('DONE: Bought');
  expect(outputs()).toMatchObject([{ acknowledged_safety_checks: flagged.safetyChecks }]);
});

test.each([
  ['denied', { calls: [flagged] }, 'denied'],
  ['skipped', { calls: [flagged] }, 'skipped'],
  ['could not be used', { calls: [flagged, batch({ type: 'fly' })] }, 'ok'],
] as const)('a safety check is not acknowledged when the model is told "%s"', async (told, reply, outcome) => {
  const talk = start();
  await talk.turn({ calls: [batch(click)] });
  await talk.turn(reply, [{ outcome }]);
  await talk.turn('FAILED: Not allowed');
  expect(JSON.stringify(models.sent.body)).not.toContain('acknowledged');
  expect(outputs()).toHaveLength(1);
  expect(models.sent.lastUserText).toContain(told);
});

test('the conversation survives a cut in mid-thought and an unknown key', async () => {
  const talk = start();
  await talk.turn({ thinking: 'Hm', stop: 'cut-off' });
  expect((await talk.turn({ calls: [batch({ type: 'keypress', keys: ['WARP'] })] })).problem).toContain('Unknown key');
  await talk.turn('DONE: Bought');
  expect(outputs()).toHaveLength(1);
  expect(models.sent.lastUserText).toContain('Unknown key');
});

test('the answer to a question goes back to the model', async () => {
  const talk = start();
  const { actions } = await talk.turn('Which tea?', [{ outcome: 'ok', detail: 'Assam' }]);
  expect(actions).toEqual([{ type: 'ask', question: 'Which tea?' }]);
  await talk.turn('DONE: Bought');
  expect(models.sent.lastUserText).toMatch(/^The user answers: Assam/);
});

test('pairings that cannot work are refused', () => {
  const refusal = (model: unknown, grounded = false) =>
    openaiCuaEngine.refuses?.({ ...setupOf('openai-cua', model), grounded });
  expect(refusal('azure/mine')).toBeUndefined();
  expect(refusal('vllm/m')).toContain('openai or azure');
  expect(refusal('openai/m', true)).toContain('grounder');
  expect(refusal({ provider: 'openai', name: 'm', imageDetail: 'low' })).toContain('imageDetail');
});
