import type { ActionType } from '../../contract/action.js';
import type { OptionsOf } from '../../contract/engine.js';
import { paragraphs } from '../../contract/wording.js';
import type { Turn } from '../engine.js';
import { describeDevice, offered } from '../text-conversation.js';
import { describeSpace } from '../text-view.js';
import { UNTRUSTED_RULE } from '../untrusted.js';

type Options = OptionsOf<'osworld'>;

const TABLE = 'a table of the elements on the screen. A position is a top left corner, so add half the size to aim';
const SEEN: Record<Options['observation'], string> = {
  screenshot: 'a screenshot',
  a11y_tree: TABLE,
  screenshot_a11y_tree: `a screenshot and ${TABLE}`,
  som: 'a screenshot on which elements are numbered, and a table of those tags. The numbers change at every step',
};

const PYAUTOGUI: [ActionType, string][] = [
  ['click', "pyautogui.click(x, y, clicks=1, button='left'), also doubleClick, tripleClick and rightClick"],
  ['move', 'pyautogui.moveTo(x, y)'],
  ['drag', 'pyautogui.dragTo(x, y), which starts where moveTo left the pointer'],
  ['mouseDown', 'pyautogui.mouseDown(x, y) and pyautogui.mouseUp(x, y)'],
  ['scroll', 'pyautogui.scroll(notches, x, y), positive for up; pyautogui.hscroll, positive for right'],
  ['type', 'pyautogui.write(text), in any language; \\n presses Enter and \\t presses Tab'],
  ['key', "pyautogui.press(key, presses=1) and pyautogui.hotkey('ctrl', 's')"],
  ['keyDown', "pyautogui.keyDown(key), pyautogui.keyUp(key) and with pyautogui.hold('shift'):"],
  ['navigate', 'navigate(url), since the browser shows no address bar'],
  ['wait', 'time.sleep(seconds), only for something slow: the screen is left to settle after every action'],
];

const COMPUTER_13: [ActionType, string][] = [
  ['click', 'CLICK: x, y, and optionally button (left, right, middle) and num_clicks'],
  ['click', 'RIGHT_CLICK, DOUBLE_CLICK: x, y'],
  ['move', 'MOVE_TO: x, y'],
  ['drag', 'DRAG_TO: x, y. It starts where MOVE_TO left the pointer'],
  ['mouseDown', 'MOUSE_DOWN, MOUSE_UP: optionally button'],
  ['scroll', 'SCROLL: dx, dy in wheel notches at the pointer. A positive dy is up, a positive dx is right'],
  ['type', 'TYPING: text'],
  ['key', 'PRESS: key, such as "enter"'],
  ['key', 'HOTKEY: keys, such as ["ctrl", "s"]'],
  ['keyDown', 'KEY_DOWN, KEY_UP: key'],
  ['navigate', 'NAVIGATE: url, since the browser shows no address bar'],
];

function actionGuide(turn: Turn<Options>): string {
  const hasTags = turn.options.observation === 'som';
  if (turn.options.actions === 'computer_13')
    return paragraphs(
      'Say in a sentence or two what you see and will do. Then give one action, or an array of them, as JSON:',
      '```json\n{"action_type": "CLICK", "parameters": {"x": 120, "y": 48}}\n```',
      `The action types and their parameters:\n${offered(turn, COMPUTER_13)}`,
      hasTags && 'In place of x and y, "tag": 7 aims at the centre of element 7.',
    );
  return paragraphs(
    'Say in a sentence or two what you see and will do. Then give one block of Python:',
    '```python\npyautogui.click(120, 48)\n```',
    `The code is read, not run. It may use variables, arithmetic, short for loops and these calls alone:\n${offered(turn, PYAUTOGUI)}`,
    'No variable lasts until the next step.',
    hasTags && 'The variable tag_7 holds the centre of element 7 as (x, y), so pyautogui.click(tag_7) clicks it.',
  );
}

export function systemPrompt(turn: Turn<Options>): string {
  return paragraphs(
    `You carry out a task in ${describeDevice(turn)}, a step at a time. At each step you get ${SEEN[turn.options.observation]}.`,
    describeSpace(turn.view),
    actionGuide(turn),
    [
      'In place of actions, end your reply with one of these on a line of its own:',
      '```WAIT``` if the screen is still loading.',
      '```DONE``` once the screen shows that the task is complete. What you write before it is your answer to the user.',
      '```FAIL``` if the task cannot be done. Give the reason before it.',
    ].join('\n'),
    UNTRUSTED_RULE,
    `Task: ${turn.task}`,
  );
}
