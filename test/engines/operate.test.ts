import { expect, test } from 'vitest';
import { describeAction } from '../../src/contract/describe.js';
import { operateEngine as engine } from '../../src/engines/operate/index.js';
import { fenced, promptAfter, replyOf, turnFor, userText } from './text-turn.js';

const box = { x: 300, y: 170, width: 40, height: 20 };
const labelled = {
  elements: [{ ref: 'e7', role: 'button', name: 'Save', box }],
  marks: [
    { number: 1, box, element: 0 },
    { number: 2, box },
  ],
};
const turn = turnFor(engine, { name: 'operate', locate: 'label' }, labelled);
const actionsOf = (json) => engine.parse(replyOf(JSON.stringify(json)), turn).actions;

test('every operation of a batch runs, in order', () => {
  const json = JSON.stringify([
    { thought: 'Open.', operation: 'click', text: 'New invoice' },
    { thought: 'Name.', operation: 'write', content: 'C:\\new' },
    { operation: 'hotkey', keys: ['command', 'enter'] },
    { operation: 'done', summary: 'Sent' },
  ]);
  const { thought, actions } = engine.parse(replyOf(`Here:\n${fenced(json.replace(/]$/, ',]'), 'json')}`), turn);
  expect(thought).toBe('Open. Name.');
  expect(actions.map(describeAction)).toEqual([
    'click the text "New invoice"',
    'type "C:\\\\new"',
    'key Meta+Enter',
    'done "Sent"',
  ]);
});

test.each([
  [
    { x: '0.42', y: 0 },
    { x: 0.42, y: 0 },
  ],
  [
    { x: '42%', y: '8 %' },
    { x: 0.42, y: 0.08 },
  ],
  [{ label: '~1' }, { ref: 'e7' }],
  [{ label: 2 }, { x: 0.25, y: 0.25 }],
])('a click on %j', (fields, target) => {
  expect(actionsOf({ operations: [{ operation: 'click', ...fields }] })).toEqual([{ type: 'click', target }]);
});

test('it can give up', () => {
  expect(actionsOf({ operation: 'done', summary: 'Locked', failed: true })).toEqual([
    { type: 'fail', reason: 'Locked' },
  ]);
});

test.each([
  [[{ operation: 'click', x: 42, y: 8 }], /no position on the screen/],
  [[{ operation: 'click', label: '~9' }], /no label ~9/],
  [[{ operation: 'click', text: 'nothing to click' }], /nothing to click/],
  [[{ operation: 'teleport' }], /operation/],
  [[], /no action/],
])('%j goes back to the model', (json, reason) => {
  expect(() => actionsOf(json)).toThrow(reason);
});

test("the hotkeys are the device's", () => {
  const system = (overrides) => engine.prompt(turnFor(engine, 'operate', overrides)).request.system;
  expect(system({ os: 'macos' })).toContain('["command", "space"]');
  expect(system({ os: 'windows' })).toMatch(/"ctrl".*\["win"\]/s);
  expect(system({ platform: 'web' })).not.toContain('"win"');
});

test('the first prompt differs from later ones', () => {
  expect(userText(promptAfter(engine, turn, ['[]']).request)).toMatch(/first operations.*next operations/s);
});
