import fc from 'fast-check';
import { expect, test } from 'vitest';
import { readCall as readClaudeCall } from '../../src/engines/anthropic-cua/actions.js';
import { UnusableReply } from '../../src/engines/engine.js';
import { readCall as readOpenaiCall } from '../../src/engines/openai-cua/actions.js';
import { actionsOf } from '../../src/engines/tool-use/calls.js';
import { endingOf } from '../../src/engines/tool-use/ending.js';
import { readCall as readYutoriCall } from '../../src/engines/yutori/actions.js';

test.each([
  ['DONE: The FAQ is titled "Why tea?"', { type: 'done', answer: 'The FAQ is titled "Why tea?"' }],
  ['I checked twice.\n**FAILED:** It is sold out.', { type: 'fail' }],
  ['QUESTION: I need the code.', { type: 'ask', question: 'I need the code.' }],
  ['DONE: ```json\n{"total": 118.4}\n```', { type: 'done', output: { total: 118.4 } }],
  ['The total is 118.40.', { type: 'done', answer: 'The total is 118.40.' }],
  ['Imported.\nDone: 3\nFailed: 0', { type: 'done' }],
  ['It is at https://shop.example/?q=tea', { type: 'done' }],
  ['I bought it. Is there anything else I can do?', { type: 'done' }],
  ['The form is filled in. Should I submit it? Let me know.', { type: 'ask' }],
  ['A code was sent. Please provide it.', { type: 'ask' }],
  ["I'm sorry, but I couldn't sign in.", { type: 'fail' }],
  ['I was unable to find the invoice.', { type: 'fail' }],
])('the message %j means %j', (message, action) => {
  expect(endingOf(message)).toMatchObject(action);
});

test('an empty message is no claim of done', () => {
  expect(() => endingOf(' \n')).toThrow(UnusableReply);
});

test('any call gives actions or a reason for the model', () => {
  const names = fc.constantFrom(
    ...'computer click left_click drag left_click_drag scroll type key keypress key_press hold_key wait zoom goto_url find set_element_value constructor'.split(
      ' ',
    ),
  );
  const fields = fc.constantFrom(
    ...'x y coordinate coordinates start_coordinates path region text key keys modifier duration repeat direction scroll_direction scroll_amount ref value url'.split(
      ' ',
    ),
  );
  const values = fc.oneof(
    fc.jsonValue({ maxDepth: 1 }),
    fc.double(),
    fc.array(fc.nat(), { maxLength: 4 }),
    fc.constantFrom('up', 'ctrl+a', '+', ['ESC']),
  );
  const readers = fc.constantFrom(readClaudeCall, readYutoriCall, (call) =>
    readOpenaiCall({ ...call, input: [{ ...call.input, type: call.name }] }),
  );
  fc.assert(
    fc.property(readers, names, fc.dictionary(fields, values), (read, name, input) => {
      try {
        return actionsOf([{ id: 'c', name, input }], read).length > 0;
      } catch (error) {
        return error instanceof UnusableReply;
      }
    }),
    { seed: 7, numRuns: 2000 },
  );
});
