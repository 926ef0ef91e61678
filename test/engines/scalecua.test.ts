import { describe, expect, test } from 'vitest';
import { describeAction } from '../../src/contract/describe.js';
import { UnusableReply } from '../../src/engines/engine.js';
import { grounder } from '../../src/engines/scalecua/grounder.js';
import { scalecuaEngine as engine } from '../../src/engines/scalecua/index.js';
import { fenced, replyOf, turnFor, userText } from './text-turn.js';

const turnWith = (options = {}, overrides = {}) => turnFor(engine, { name: 'scalecua', ...options }, overrides);
const parse = (text, overrides) => engine.parse(replyOf(text), turnWith({}, overrides));
const read = (text, overrides) => parse(text, overrides).actions.map(describeAction).join('; ');
const tagged = (code) => `<operation>\nDo it\n</operation>\n<action>\n${code}\n</action>`;

describe('native', () => {
  test.each([
    ['desktop', "click(5, 6, 2, 'right')\ndoubleClick()", 'click (5, 6) right x2; click x2'],
    ['desktop', "moveTo(x=1, y=2)\ndragTo(3, 4, 'left')", 'drag (1, 2) to (3, 4)'],
    ['desktop', 'scroll(-4)', 'scroll by (0, 4) notch'],
    ['desktop', "hotkey('ctrl', '=')\npress('Tab')", 'key Control+=; key Tab'],
    ['desktop', "write(msg='Hi, Bo :) </action>')", 'type "Hi, Bo :) </action>"'],
    ['desktop', "wait(seconds=2)\nterminate(status='failure')", 'wait 2000 ms; fail "Do it"'],
    ['desktop', 'call_user()', 'ask "Do it"'],
    ['web', "swipe(direction='up', amount=3)", 'scroll by (0, 1) page'],
    ['web', "swipe(direction='right')", 'scroll by (-0.5, 0) page'],
    ['web', 'swipe(from_coord=[50, 400], to_coord=[50, 100])', 'scroll (50, 400) by (0, 300) pixel'],
    ['android', 'swipe(from_coord=(50, 400), to_coord=(50, 100))', 'swipe (50, 400) to (50, 100)'],
    ['android', "swipe(direction='left')\nlong_press(5, 6)", 'swipe left; longPress (5, 6)'],
    ['android', "open_app(app_name='Clock')\nnavigate_back()\nnavigate_home()", 'openApp Clock; back; home'],
  ])('on %s, %j', (platform, code, expected) => {
    expect(read(tagged(code), { platform })).toBe(expected);
  });

  test('every action block runs, but none that is only thought about', () => {
    const think = 'Not <action>terminate()</action> yet.';
    const decision = parse(`<think>${think}</think>${tagged('click(5, 6)')}<action>press("a")  # go</action>`);
    expect(decision).toMatchObject({ thought: think, summary: 'Do it', actions: [{ type: 'click' }, { type: 'key' }] });
  });

  test('a response goes on, and is the answer at the end', () => {
    const { actions, memory } = parse(tagged("response(answer='42 EUR')"));
    expect(actions).toEqual([{ type: 'wait', ms: 0 }]);
    expect(read(tagged('terminate()'), { memory })).toBe('done "42 EUR"');
    expect(read(tagged('terminate()'), { memory: 'Notes of another engine' })).toBe('done "Do it"');
  });

  test.each(['', 'click(5, 6)', tagged(''), tagged('Click the button'), '<action>click(5, 6)', tagged('toString()')])(
    '%j is unusable',
    (text) => {
      expect(() => parse(text)).toThrow(UnusableReply);
    },
  );

  test('a request is one image, then the task and the steps so far', () => {
    const log = [
      { index: 1, summary: 'Open the form', results: ['click (5, 6) -> ok'] },
      { index: 2, summary: 'Send it', results: ['click (7, 8) -> denied'] },
    ];
    const { request } = engine.prompt(turnWith({}, { log }));
    expect(request.messages).toMatchObject([{ parts: [{ type: 'image' }, { type: 'text' }] }]);
    expect(userText(request)).toMatch(/File the claim.*Step 1: Open the form\nStep 2: Send it\n.*denied/s);
    expect(userText(engine.prompt(turnWith({ history: 0 }, { log })).request)).toMatch(/operations:\nNone/);
  });

  test('thinking can be switched off', () => {
    const system = (...setup) => engine.prompt(turnWith(...setup)).request.system;
    expect(system()).toContain('<think>');
    expect(system({ thinking: false })).not.toContain('<think>');
    expect(system({}, { model: { provider: 'vllm', name: 'm', thinking: false } })).not.toContain('<think>');
  });
});

describe('templates', () => {
  const file = {
    sys_prompt_planning_cot: 'Think.\\nThen act.',
    sys_prompt_planning_witoutcot: 'Act: {"a": {"b": 1}}',
    user_prompt_planning: 'Goal {{1}}: {instruction}\nDone: {actions}',
    sys_prompt_grounding: 'Point.',
    user_prompt_grounding: 'Find {ref_expr}',
  };
  const template = `\uFEFF${JSON.stringify(file)}`;

  test("ScaleCUA's file is used as it is", () => {
    const turn = turnWith({ template }, { task: 'Type {actions} and {{secret:pin}}' });
    const { request } = engine.prompt(turn);
    expect(engine.refuses(turn)).toBeUndefined();
    expect(request.system).toBe('Think.\nThen act.');
    expect(userText(request)).toBe('Goal {1}: Type {actions} and {{secret:pin}}\nDone: None');
    expect(engine.prompt(turnWith({ template, thinking: false })).request.system).toBe('Act: {"a": {"b": 1}}');
  });

  test('a planner gets its task and its history from a template with no place for the history', () => {
    const planner = JSON.stringify({ sys_prompt_planning_cot: 'Do {task_instruction}', user_prompt_planning: 'Next?' });
    const log = [{ index: 1, summary: 'Open the form', results: ['click (5, 6) -> ok'] }];
    const turn = turnWith({ template: planner, grounderTemplate: template }, { grounded: true, log });
    const { request } = engine.prompt(turn);
    expect(request.system).toBe('Do File the claim');
    expect(userText(request)).toMatch(/^Next\?.*Open the form.*click \(5, 6\) -> ok/s);
    const asked = grounder.prompt(turn, 'the {Save} button', turn.image);
    expect([asked.system, userText(asked)]).toEqual(['Point.', 'Find the {Save} button']);
  });

  test.each([
    ['{"sys_prompt_planning_cot": "a",', /not valid JSON/],
    ['{"sys_prompt_planning_cot": 1}', /sys_prompt_planning_cot/],
    ['{"user_prompt_planning": "a"}', /has no sys_prompt_planning_cot/],
    [JSON.stringify({ ...file, user_prompt_planning: '{goal}' }), /unknown placeholder \{goal\}/],
  ])('bad template %#', (bad, reason) => {
    expect(engine.refuses(turnWith({ template: bad }))).toMatch(reason);
  });
});

describe('as a planner', () => {
  const starts = (words) => `"The point where this movement starts: ${words}"`;
  const ends = (words) => `"The point where this movement ends: ${words}"`;

  test.each([
    [fenced("# Save\nrightClick(target='the Save button')"), 'click "the Save button" right'],
    ["# Open Bo's File menu\nclick(x=40, y=12, clicks=2)", 'click "Open Bo\'s File menu" x2'],
    ['click()  # the Save button', 'click "the Save button"'],
    ["# Hover\nmoveTo('the row')\nclick()", 'move "the row"; click'],
    ['# the card\nmoveTo(x=1, y=2)\n# the bin\ndragTo(x=3, y=4)', 'drag "the card" to "the bin"'],
    ['# Card to bin\nmoveTo(x=1, y=2)\ndragTo(x=3, y=4)', `drag ${starts('Card to bin')} to ${ends('Card to bin')}`],
    ['# Unlock\nswipe(from_coord=(1, 2), to_coord=(3, 4))', `swipe ${starts('Unlock')} to ${ends('Unlock')}`],
    ["# Name\nwrite(message='Bo, Jr.')", 'type "Bo, Jr."'],
    ['# Further down\nscroll(clicks=-2)', 'scroll by (0, 2) notch'],
    [tagged('click(x=1, y=2)'), 'click "Do it"'],
  ])('%j', (text, expected) => {
    expect(read(text, { grounded: true, platform: 'android' })).toBe(expected);
  });

  test('its guessed coordinates are never used', () => {
    expect(() => parse('click(x=1, y=2)', { grounded: true })).toThrow(/needs a target in words/);
  });
});

describe('the grounder', () => {
  test.each([
    '<action>\nclick(x=120, y=220)\n</action>',
    '<think>Not (1, 2).</think>Row 3 (of 4, 5).<action>click(120, 220)</action>',
    '<ref>item 2</ref><box>[[100, 200, 140, 240]]</box>',
    '<|box_start|>(100,200),(140,240)<|box_end|>',
    "Action: click(point='<point>120 220</point>')",
    '{"y": 220.0, "x": "120"}',
    fenced('[{"bbox_2d": [100, 200, 140, 240], "label": "item 2"}]', 'json'),
    'It is at (120,220).',
    '120 220',
  ])('reads %j', (text) => {
    expect(grounder.parse(replyOf(text))).toEqual({ x: 120, y: 220 });
  });

  test.each(['', 'I see rows 1, 2 and 3 but no such button.', '(1, 2, 3)'])('finds no point in %j', (text) => {
    expect(() => grounder.parse(replyOf(text))).toThrow(UnusableReply);
  });
});
