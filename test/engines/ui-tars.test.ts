import { expect, test } from 'vitest';
import { describeAction } from '../../src/contract/describe.js';
import { UnusableReply } from '../../src/engines/engine.js';
import { uiTarsEngine as engine } from '../../src/engines/ui-tars/index.js';
import { partsOf, promptAfter, replyOf, turnFor, userText } from './text-turn.js';

const parse = (text, overrides) => engine.parse(replyOf(text), turnFor(engine, 'ui-tars', overrides));
const read = (code, overrides) =>
  parse(`Thought: Go on.\nAction: ${code}`, overrides).actions.map(describeAction).join('; ');

test.each([
  "start_box='[100, 200, 140, 240]'",
  "start_box='(120,220)'",
  "start_box='<|box_start|>(120,220)<|box_end|>'",
  "start_box='<bbox>100 200 140 240</bbox>'",
  "point='<point>120 220</point>'",
  'point=(120, 220)',
])('%s is one point', (argument) => {
  expect(read(`click(${argument})`)).toBe('click (120, 220)');
});

test.each([
  ["left_double(point='5 6')\n\nAction: right_single(point='7 8')\n</Output>", 'click (5, 6) x2; click (7, 8) right'],
  ["select(start_point='<point>1 2</point>', end_point='<point>3 4</point>')", 'drag (1, 2) to (3, 4)'],
  ["scroll(point='5 6', direction='up')", 'scroll (5, 6) by (0, -0.5) page'],
  ["hotkey(key='ctrl shift t')", 'key Control+Shift+t'],
  ["hotkey(key='ctrl+a')", 'key Control+a'],
  ["hotkey(key='ctrl + a')", 'key Control+a'],
  ["hotkey(key='ctrl +')", 'key Control++'],
  ["hotkey(key='page down')", 'key PageDown'],
  ["type(content='tea\\n')", 'type "tea" and Enter'],
  ["type(content='a\n\nAction: click(point=1) </b>')", 'type "a\\n\\nAction: click(point=1) </b>"'],
  ["type(content='say \\'hi\\', Bo')\n\nwait()", 'type "say \'hi\', Bo"; wait 5000 ms'],
  ["finished(content='Bo's total is 12')", 'done "Bo\'s total is 12"'],
  ['finished()', 'done "Go on."'],
  ['call_user()', 'ask "Go on."'],
])('%j', (code, expected) => {
  expect(read(code)).toBe(expected);
});

test('the gestures of a phone', () => {
  const code =
    "long_press(point='5 6')\nscroll(start_box='(1,2)', end_box='(3,4)')\nopen_app(app_name='Clock')\npress_home()";
  expect(read(code, { platform: 'android' })).toBe('longPress (5, 6); swipe (1, 2) to (3, 4); openApp Clock; home');
});

test('an action that a thought mentions is not taken', () => {
  const text =
    "<think>\nAction: finished()\n</think>Reflection: Action: wait() was wrong.\nAction_Summary: Pay\nAction：click(point='5 6')";
  expect(parse(text)).toMatchObject({ summary: 'Pay', actions: [{ type: 'click' }] });
});

test.each(['Thought: Hm.\nAction:', "Action: click(point='here')", 'Action: click()', 'Action: reboot()'])(
  '%j is unusable',
  (text) => {
    expect(() => parse(text)).toThrow(UnusableReply);
  },
);

test.each([
  ['vllm/UI-TARS-7B-DPO', 1000],
  ['vllm/UI-TARS-1.5-7B', 1288],
  ['volcengine/ep-1', 1000],
])('the name %s gives the version', (model, width) => {
  expect(turnFor(engine, 'ui-tars', { model }).view.space.width).toBe(width);
});

test('all replies and the newest five images are sent, after the instructions', () => {
  const replies = Array.from({ length: 8 }, (_, index) => `reply ${index}`);
  const { request } = promptAfter(engine, turnFor(engine, 'ui-tars'), replies);
  expect(request.messages).toHaveLength(17);
  expect(partsOf(request, 'image')).toHaveLength(5);
  expect(request.messages[0].parts[0].text).toContain('File the claim');
  expect(userText(request).match(/File the claim/g)).toHaveLength(1);
  const oneImage = promptAfter(
    engine,
    turnFor(engine, 'ui-tars', { model: { provider: 'vllm', name: 'm', maxImages: 1 } }),
    replies,
  ).request;
  expect(partsOf(oneImage, 'image')).toEqual(oneImage.messages.at(-1).parts);
});
