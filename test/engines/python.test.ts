import { expect, test } from 'vitest';
import { UnusableReply } from '../../src/engines/engine.js';
import { readPython } from '../../src/engines/python/read.js';

const show = (code) => readPython(code).map(({ name, args }) => `${name}${JSON.stringify(args)}`);

test.each([
  ['-7 // 2, -7 % 3, 7 / 2, -2 ** 2, 1 + 2 * (3 - 1)', [-4, 2, 3.5, -4, 5]],
  [
    'round(2.5), round(3.5), int(-2.7), int("12"), abs(-1), max(1, 4), min([5, 2]), len("añ😀")',
    [2, 4, -2, 12, 1, 4, 2, 3],
  ],
  ['1_000, 0x1f, 1e3, .5, None, True', [1000, 31, 1000, 0.5, null, true]],
  ['(1), (1,), [1, 2][-1], *(3, 4), ["a"] * 2', [1, [1], 2, 3, 4, ['a', 'a']]],
  [
    String.raw`'it\'s', "a\tb\n", r'C:\new', 'C:\data', '\x41\u00e9\101'`,
    ["it's", 'a\tb\n', 'C:\\new', 'C:\\data', 'AéA'],
  ],
  ["'''one\ntwo''', 'a' 'b', '# no comment; f()'", ['one\ntwo', 'ab', '# no comment; f()']],
  ["f'{1 + 1}: {{x}} {7:03d} {2.5:.2f}', 'n' + str(3)", ['2: {x} 007 2.50', 'n3']],
])('the arguments %s', (source, expected) => {
  expect(readPython(`f(${source})`)[0].args).toEqual(expected);
});

test.each([
  ['import pyautogui as g, time; g.click(1)', ['pyautogui.click[1]']],
  ['from time import sleep as nap\nnap(1)', ['time.sleep[1]']],
  ['"""Plan"""\n# one\nf(1,  # two\n  2)\r\ng()', ['f[1,2]', 'g[]']],
  ['x, y = p = 1, 2\nx += p[1]\nf(x, y)', ['f[3,2]']],
  ['for i in range(2): f(i); g()\nh()', ['f[0]', 'g[]', 'f[1]', 'g[]', 'h[]']],
  ['for i, (a, b) in enumerate([(1, 2)], start=5):\n  f(i, a, b)', ['f[5,1,2]']],
  ['for i in range(4, 0, -2):\n\tf(i)', ['f[4]', 'f[2]']],
  ["with hold('a'):\n  f()", ['hold["a"]', 'f[]', 'hold.exit["a"]']],
  ['    for c in "ab":\n        f(c)\n    g()', ['f["a"]', 'f["b"]', 'g[]']],
  ['pyautogui.FAILSAFE = False\nf(pyautogui.easeInQuad)', ['f[null]']],
])('the statements %j', (code, expected) => {
  expect(show(code)).toEqual(expected);
});

test.each([
  ['f()\ng(1', /Line 2 is not valid Python/],
  ['while True:\n  f()', /while statement is not supported/],
  ['if x:\n  f()', /if statement is not supported/],
  ['def f():\n  pass', /function definition is not supported/],
  ['f(x)', /name x is not defined/],
  ['f(1 / 0)', /divided by zero/],
  ['f((1, 2)[2])', /out of range/],
  ['x = pyautogui.locateOnScreen("a.png")', /locateOnScreen\(\) is not available/],
  ['__import__("os").system("ls")', /not supported/],
  ['f(a=1, a=2)', /twice/],
  ['pyautogui.click', /not supported/],
  ['for i in range(10 ** 9): pass', /at most 1000/],
  ['for i in range(999):\n for j in range(999):\n  for k in range(999): pass', /too much/],
  ['for i in range(999):\n for j in range(999): f()', /more than 1000 calls/],
  ['s = "a"\nfor i in range(99): s += s', /at most 100000 characters/],
  ['s = "a"\nfor i in range(99): s = f"{s}{s}"', /at most 100000 characters/],
  ['a = [1]\nfor i in range(99): a = [*a, *a]', /at most 1000/],
  ['a = [1]\nfor i in range(99): a = [a, a]\nf(str(a))', /cannot be turned into text/],
  ['f(9 ** 9 ** 9)', /too large/],
  [`f(${'('.repeat(200)}1${')'.repeat(200)})`, /nested too deeply/],
])('refusal %#', (code, reason) => {
  expect(() => readPython(code)).toThrow(reason);
  expect(() => readPython(code)).toThrow(UnusableReply);
});
