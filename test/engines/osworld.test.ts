import { countTokens } from 'gpt-tokenizer/encoding/cl100k_base';
import { describe, expect, test } from 'vitest';
import { describeAction } from '../../src/contract/describe.js';
import { osworldEngine as engine } from '../../src/engines/osworld/index.js';
import { fenced, partsOf, promptAfter, replyOf, turnFor, userText } from './text-turn.js';

const turnWith = (options = {}, overrides = {}) => turnFor(engine, { name: 'osworld', ...options }, overrides);
const read = (text, turn = turnWith()) => engine.parse(replyOf(text), turn).actions.map(describeAction).join('; ');
const entry = {
  ref: 'e1',
  role: 'textbox',
  name: 'Ti\ttle',
  value: 'say "hi"\nnow',
  box: { x: 10, y: 20, width: 31, height: 11 },
};
const marks = [{ number: 1, box: entry.box, element: 0 }];

describe('pyautogui', () => {
  test.each([
    ["pyautogui.click(5, 6, 2, 0.1, 'right')", 'click (5, 6) right x2'],
    ['pyautogui.tripleClick((5, 6)); time.sleep(0.5)', 'click (5, 6) x3; wait 500 ms'],
    ['w, h = pyautogui.size()\npyautogui.middleClick(w // 2, h // 2)', 'click (640, 360) middle'],
    ['pyautogui.moveTo(1, 2)\npyautogui.dragTo(3, 4, duration=1)', 'drag (1, 2) to (3, 4)'],
    ['pyautogui.drag(0, -40); pyautogui.move(5, 0)', 'drag by (0, -40); move by (5, 0)'],
    ['pyautogui.scroll(-3, x=5, y=6); pyautogui.hscroll(2)', 'scroll (5, 6) by (0, 3) notch; scroll by (2, 0) notch'],
    ["pyautogui.write('a<b;c\\tB\\n')", 'type "a<b;c"; key Tab; type "B" and Enter'],
    ["pyautogui.typewrite(['a', 'left'])", 'key a; key ArrowLeft'],
    ["pyautogui.press(['a', 'b'], presses=2)", 'key a; key b; key a; key b'],
    ["pyautogui.press('space', 3)", 'key Space x3'],
    ["pyautogui.hotkey('ctrl', '+'); pyautogui.hotkey(keys=['ctrl', 'F'])", 'key Control++; key Control+f'],
    ["with pyautogui.hold('shift'):\n  pyautogui.click(5, 6)", 'click (5, 6) Shift'],
    ["with pyautogui.hold('alt'):\n  pyautogui.press('tab', 2)", 'keyDown Alt; key Tab x2; keyUp Alt'],
    ["import pyperclip\npyperclip.copy('Größe\\n发票')\npyautogui.hotkey('ctrl', 'v')", 'type "Größe\\n发票"'],
    ["pyperclip.copy('a')\nwith pyautogui.hold('command'):\n  pyautogui.press('v')", 'type "a"'],
    ["pyautogui.hotkey('ctrl', 'v')", 'key Control+v'],
    ['pyautogui.click(5, 6)  # then ```DONE``` later\nDONE', 'click (5, 6); done'],
    ["pyautogui.write('```FAIL```')", 'type "```FAIL```"'],
  ])('%j', (code, expected) => {
    expect(read(fenced(code))).toBe(expected);
  });

  test.each([
    ['DONE', 'done'],
    ['```DONE\n```', 'done'],
    ['```WAIT ```', 'wait 2000 ms'],
    [fenced('  DONE'), 'done'],
    ['The total is 12.\n```DONE```', 'done "The total is 12."'],
    ['It is locked.\n\nFAIL', 'fail "It is locked."'],
    [`${fenced('{"total": 12}', 'json')}\n${fenced('DONE', '')}`, 'done "{\\"total\\": 12}"'],
    [`I won't say \`\`\`FAIL\`\`\` yet.\n${fenced('pyautogui.click(5, 6)')}`, 'click (5, 6)'],
    ['```python pyautogui.click(5, 6)```', 'click (5, 6)'],
  ])('the reply %j', (text, expected) => {
    expect(read(text)).toBe(expected);
  });

  test.each([
    ['I am DONE', /no fenced block/],
    ['```python\npyautogui.click(5, 6)', /not closed/],
    [fenced('ls', 'bash'), /bash block cannot be run/],
    [`\`\`\`FAIL\`\`\`\n${fenced('pyautogui.click(5, 6)')}`, /must come last/],
    [fenced('import os\npyautogui.click(5, 6)\nos.system("ls")'), /os.system\(\) is not available/],
    [fenced('# nothing'), /no action/],
    [fenced('pyautogui.click(5)'), /needs y/],
    [fenced('pyautogui.click(5, 6, force=True)'), /takes only/],
    [fenced("pyautogui.press('hyper')"), /Unknown key/],
    [fenced("pyperclip.copy('a')"), /in the same reply/],
    [fenced("for _ in range(101): pyautogui.press('a')"), /more than 100 actions/],
    [fenced('pyautogui.click(tag_3)'), /tag_3 is not defined/],
  ])('%j goes back with the reason', (text, reason) => {
    expect(() => read(text)).toThrow(reason);
  });

  test('a tag is the centre of its box', () => {
    expect(read(fenced('pyautogui.click(tag_1[0] + 1, tag_1[1])'), turnWith({ observation: 'som' }, { marks }))).toBe(
      'click (26, 25)',
    );
  });
});

describe('computer_13', () => {
  const turn = turnWith({ actions: 'computer_13', observation: 'som' }, { marks });

  test.each([
    [{ action_type: 'CLICK', parameters: { x: 5, y: 6, button: 'right' } }, 'click (5, 6) right'],
    [{ action_type: 'CLICK', num_clicks: 2 }, 'click x2'],
    [{ action_type: 'CLICK', tag: 1 }, 'click (25, 25)'],
    [{ action_type: 'CLICK', click_type: 'WHEEL_DOWN' }, 'scroll by (0, 3) notch'],
    [
      [
        { action_type: 'MOUSE_MOVE', x: 1, y: 2 },
        { action_type: 'DRAG_TO', x: 3, y: 4 },
      ],
      'drag (1, 2) to (3, 4)',
    ],
    [{ action_type: 'SCROLL', dx: 1, dy: 2 }, 'scroll by (1, -2) notch'],
    [{ action_type: 'TYPE', text: "it's ```" }, 'type "it\'s ```"'],
    [{ action_type: 'KEY', key: 'ctrl+c' }, 'key Control+c'],
    [{ action_type: 'PRESS', key: '\\' }, 'key \\'],
    [{ action_type: 'DONE' }, 'done'],
  ])('%j, fenced or bare', (json, expected) => {
    expect(read(fenced(JSON.stringify(json), 'json'), turn)).toBe(expected);
    expect(read(JSON.stringify(json), turn)).toBe(expected);
  });

  test('a fenced sentinel works', () => {
    expect(read('```DONE```', turn)).toBe('done');
  });

  test('a drag with no point is refused', () => {
    expect(() => read('{"action_type": "DRAG_TO"}', turn)).toThrow(/needs x and y/);
  });
});

describe('the request', () => {
  test.each([
    ['screenshot', 1, undefined],
    ['a11y_tree', 0, 'textbox\tTi tle\t"say ""hi"" now"\t\t\t(10, 20)\t(31, 11)'],
    ['screenshot_a11y_tree', 1, 'tag\tname\ttext\tclass\tdescription\tposition (top-left x&y)\tsize (w&h)'],
    ['som', 1, 'index\ttag\tname\ttext\n1\ttextbox\tTi tle'],
  ])('%s', (observation, images, table) => {
    const turn = turnWith({ observation }, { elements: [entry], marks });
    const { request } = engine.prompt(turn);
    expect(engine.needs(turn)).toEqual({ screenshot: images > 0, tree: Boolean(table) });
    expect(partsOf(request, 'image')).toHaveLength(images);
    expect(userText(request).includes(table ?? '\t')).toBe(Boolean(table));
  });

  test('the table is cut at a row, within its tokens', () => {
    const elements = Array.from({ length: 500 }, (_, row) => ({ ...entry, name: `Row ${row} <|endoftext|>` }));
    const { request } = engine.prompt(turnWith({ observation: 'a11y_tree', treeTokens: 300 }, { elements }));
    const table = /<screen_data>\n(.*)\n<\/screen_data>/s.exec(userText(request))[1];
    expect(table).toMatch(/\(31, 11\)\n\[\.\.\.\]$/);
    expect(countTokens(table, { disallowedSpecial: new Set() })).toSatisfy((count) => count > 250 && count <= 300);
  });

  test.each([
    [0, []],
    [2, ['three', '(no reply)']],
    [undefined, ['two', 'three', '(no reply)']],
  ])('a history of %s', (history, replies) => {
    const { request } = promptAfter(engine, turnWith({ history }), ['one', 'two', 'three', '']);
    expect(request.messages.filter(({ role }) => role === 'assistant')).toEqual(
      replies.map((text) => ({ role: 'assistant', text })),
    );
    expect(partsOf(request, 'image')).toHaveLength(replies.length + 1);
  });

  test('old tables of tags are not sent again', () => {
    const { request } = promptAfter(engine, turnWith({ observation: 'som' }, { elements: [entry], marks }), ['one']);
    expect(userText(request).match(/index\ttag/g)).toHaveLength(1);
  });
});
