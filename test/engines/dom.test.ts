import { expect, test } from 'vitest';
import { domEngine } from '../../src/engines/dom/index.js';
import { replyOf, turnFor } from './text-turn.js';

const parse = (text: string) => domEngine.parse(replyOf(text), turnFor(domEngine, 'dom'));

test('a null answer is none, and an empty memory erases nothing', () => {
  expect(parse('{"memory": "", "actions": [{"type": "done", "answer": null, "output": null}]}')).toEqual({
    thought: '',
    actions: [{ type: 'done' }],
  });
});

test('a number is typed as it is written, or refused if it has lost digits', () => {
  const typing = (number: string) => parse(`{"type": "type", "ref": "e1", "text": ${number}}`).actions;
  expect(typing('1042')).toMatchObject([{ text: '1042' }]);
  expect(() => typing('12345678901234567891')).toThrow('Put it in quotes');
});

test('an action that the model only thought about is not done', () => {
  const considered = '<think>\n```json\n{"type": "click", "ref": "e9"}\n```\nNo, that deletes it.</think>';
  expect(parse(`${considered}\n{"type": "back"}`).actions).toEqual([{ type: 'back' }]);
});
