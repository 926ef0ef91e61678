import fc from 'fast-check';
import { expect, test } from 'vitest';
import { ActionError } from '../../src/contract/errors.js';
import { keyName, parseChord } from '../../src/contract/keys.js';

test.each([
  ['BackSpace', 'Backspace'],
  ['Return', 'Enter'],
  ['Page_Down', 'PageDown'],
  ['pgup', 'PageUp'],
  ['ARROWLEFT', 'ArrowLeft'],
  ['Super_L', 'Meta'],
  ['ctrlright', 'Control'],
  ['space', 'Space'],
  [' ', 'Space'],
  ['\n', 'Enter'],
  ['f11', 'F11'],
  ['num7', '7'],
  ['KeyA', 'a'],
  ['multiply', '*'],
  ['_', '_'],
  ['É', 'É'],
  ['😀', '😀'],
])('%j is the key %j', (name, key) => {
  expect(keyName(name)).toBe(key);
});

test.each([
  ['ctrl+shift+T', ['Control', 'Shift', 't']],
  ['Ctrl + S', ['Control', 's']],
  ['Control++', ['Control', '+']],
  ['ctrl+plus', ['Control', '+']],
  ['ctrl+ ', ['Control', 'Space']],
  ['cmd+-', ['Meta', '-']],
  ['+', ['+']],
  ['A', ['A']],
])('%j is the chord %j', (chord, keys) => {
  expect(parseChord(chord)).toEqual(keys);
});

test.each(['', 'hyper', 'f25', 'ctrl+', 'ctrl+banana', 'constructor'])('%j is an error for the model', (chord) => {
  expect(() => parseChord(chord)).toThrow(ActionError);
});

test('a chord that is joined from its keys reads back the same', () => {
  const key = fc.constantFrom('Control', 'Shift', 'Enter', 'Space', 'F5', 'a', '+', '-', '=', '\\', "'");
  fc.assert(
    fc.property(fc.array(key, { minLength: 1, maxLength: 4 }), (keys) => {
      expect(parseChord(keys.join('+'))).toEqual(keys);
    }),
    { seed: 1, numRuns: 500 },
  );
});
