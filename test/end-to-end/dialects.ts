import type { JobInput } from '../../src/contract/job.js';
import { refOf, type Scripted, type SeenRequest } from '../support/model-server.js';
import type { Control, Direction, Point } from './pad.js';

// How each engine's model writes its actions, by its maker's published rules. Nothing here comes from the product.

export interface Writer<Call> {
  click(at: Point): Call;
  type(text: string): Call;
  drag?(from: Point, to: Point): Call;
  scroll?(direction: Direction, at: Point): Call;
  /** A click by reference, mark or caption. */
  pick?(control: Control, request: SeenRequest): Call;
}

export interface Dialect<Call = unknown> extends Writer<Call> {
  name: string;
  job: Partial<JobInput>;
  /** What its coordinates run over. */
  space: 'image' | 'viewport' | 'thousand' | 'fraction' | 'scalecua' | 'ui-tars-1.5';
  turn(calls: Call[], thought: string): Scripted;
  done(answer: string): Scripted;
}

const dialect = <Call>(fields: Dialect<Call>): Dialect => fields;
const xy = ([x, y]: Point) => ({ x, y });
const python = (text: string) => `'${text.replaceAll(/['\\]/g, '\\$&').replaceAll('\n', '\\n')}'`;
const fenced = (language: string, code: string) => `\`\`\`${language}\n${code}\n\`\`\``;
/** To the right and downwards. */
const STEP = { up: [0, -1], down: [0, 1], left: [-1, 0], right: [1, 0] };
/** A swipe names the finger's movement. */
const FINGER = { up: 'down', down: 'up', left: 'right', right: 'left' };
const MARKS = { Note: 1, Stamp: 2 };

const dom = dialect<object>({
  name: 'dom',
  job: { engine: 'dom', model: 'openai/gpt-6-sol', verify: false },
  space: 'image',
  click: (at) => ({ type: 'click', ...xy(at) }),
  pick: (name, request) => ({ type: 'click', ref: refOf(request, name === 'Note' ? 'textbox' : 'button', name) }),
  drag: (from, to) => ({ type: 'drag', from: xy(from), to: xy(to) }),
  scroll: (direction, at) => ({ type: 'scroll', direction, ...xy(at) }),
  type: (text) => ({ type: 'type', text }),
  turn: (actions, thought) => JSON.stringify({ thought, actions }),
  done: (answer) => JSON.stringify({ actions: [{ type: 'done', answer }] }),
});

const openai = dialect<object>({
  name: 'openai-cua',
  job: { engine: 'openai-cua', model: 'openai/gpt-6-sol' },
  space: 'image',
  click: (at) => ({ type: 'click', button: 'left', ...xy(at) }),
  drag: (from, to) => ({ type: 'drag', path: [xy(from), xy(to)] }),
  scroll: (way, at) => ({ type: 'scroll', ...xy(at), scroll_x: STEP[way][0] * 200, scroll_y: STEP[way][1] * 200 }),
  type: (text) => ({ type: 'type', text }),
  turn: (input, thinking) => ({ thinking, calls: [{ name: 'computer', input }] }),
  done: (answer) => `DONE: ${answer}`,
});

const claude = (tool: string, name: string) =>
  dialect({
    name: `anthropic-cua ${tool}`,
    job: { engine: 'anthropic-cua', model: { provider: 'anthropic', name, thinking: true } },
    space: 'image',
    click: (coordinate) => ({ name: 'left_click', input: { coordinate } as object }),
    drag: (start_coordinate, coordinate) => ({ name: 'left_click_drag', input: { start_coordinate, coordinate } }),
    scroll: (way, coordinate) => ({ name: 'scroll', input: { coordinate, scroll_direction: way, scroll_amount: 2 } }),
    type: (text) => ({ name: 'type', input: { text } }),
    turn: (calls: { name: string; input: object }[], thinking) => ({ thinking, calls }),
    done: (answer) => `DONE: ${answer}`,
  });

const yutori = dialect<{ name: string; input: object }>({
  name: 'yutori',
  job: { engine: 'yutori', model: 'yutori/n1.5-latest' },
  space: 'thousand',
  click: (coordinates) => ({ name: 'left_click', input: { coordinates } }),
  drag: (start_coordinates, coordinates) => ({ name: 'drag', input: { start_coordinates, coordinates } }),
  scroll: (direction, coordinates) => ({ name: 'scroll', input: { coordinates, direction, amount: 2 } }),
  type: (text) => ({ name: 'type', input: { text } }),
  turn: (calls, text) => ({ text, calls }),
  done: (answer) => answer,
});

function uiTars(version: '1.0' | '1.5' | 'doubao', point: (at: Point) => string, [one, start, end]: string[]) {
  return dialect<string>({
    name: `ui-tars ${version}`,
    job: { engine: { name: 'ui-tars', version }, model: version === 'doubao' ? 'volcengine/ep-1' : 'vllm/tars' },
    space: version === '1.5' ? 'ui-tars-1.5' : 'thousand',
    click: (at) => `click(${one}='${point(at)}')`,
    drag: (from, to) => `drag(${start}='${point(from)}', ${end}='${point(to)}')`,
    scroll: (direction, at) => `scroll(${one}='${point(at)}', direction='${direction}')`,
    type: (text) => `type(content=${python(text)})`,
    turn: (calls, thought) => `Thought: ${thought}\nAction: ${calls.join('\n\n')}`,
    done: (answer) => `Thought: Over.\nAction: finished(content=${python(answer)})`,
  });
}
const BOXES = ['start_box', 'start_box', 'end_box'];

const scalecua = dialect<string>({
  name: 'scalecua',
  job: { engine: 'scalecua', model: 'vllm/ScaleCUA-7B' },
  space: 'scalecua',
  click: ([x, y]) => `click(x=${x}, y=${y})`,
  drag: (from, to) => `moveTo(x=${from[0]}, y=${from[1]})\ndragTo(x=${to[0]}, y=${to[1]})`,
  scroll: (direction) => `swipe(direction='${FINGER[direction]}', amount=0.3)`,
  type: (text) => `write(message=${python(text)})`,
  turn: (calls, thought) =>
    `<think>\nHm.\n</think>\n<operation>\n${thought}\n</operation>\n<action>\n${calls.join('\n')}\n</action>`,
  done: (answer) => `<action>\nresponse(answer=${python(answer)})\nterminate(status='success')\n</action>`,
});

export const GROUNDER = 'ScaleCUA-3B';
const spot = ([x, y]: Point) => `target='the spot ${x} across and ${y} down'`;

/** A grounder that finds what `spot` describes. */
export function findSpot({ lastUserText }: SeenRequest): string {
  const [, x, y] = /spot (\d+) across and (\d+) down/.exec(lastUserText) ?? [];
  return `<action>\nclick(x=${x}, y=${y})\n</action>`;
}

const grounded = dialect<string>({
  ...(scalecua as Dialect<string>),
  name: 'planner and grounder',
  job: { model: 'openai/gpt-6-sol', grounder: `vllm/${GROUNDER}` },
  click: (at) => `click(${spot(at)})`,
  drag: (from, to) => `moveTo(${spot(from)})\ndragTo(${spot(to)})`,
  turn: (calls, thought) => fenced('python', `# ${thought}\n${calls.join('\n')}`),
  done: (answer) => fenced('python', `# Over\nterminate(status='success', info=${python(answer)})`),
});

const pyautogui = (observation: 'screenshot' | 'a11y_tree' | 'som') =>
  dialect<string>({
    name: `osworld pyautogui ${observation}`,
    job: { engine: { name: 'osworld', observation }, model: 'openai/gpt-4o' },
    space: observation === 'a11y_tree' ? 'viewport' : 'image',
    click: ([x, y]) => `pyautogui.click(${x}, ${y})`,
    pick: observation === 'som' ? (name) => `pyautogui.click(tag_${MARKS[name]})` : undefined,
    drag: (from, to) => `pyautogui.moveTo(${from.join(', ')}); pyautogui.dragTo(${to.join(', ')}, duration=1)`,
    scroll: (way, [x, y]) =>
      STEP[way][0]
        ? `pyautogui.hscroll(${STEP[way][0]}, ${x}, ${y})`
        : `pyautogui.scroll(${-STEP[way][1]}, ${x}, ${y})`,
    type: (text) => `pyautogui.write(${python(text)})`,
    turn: (calls, thought) => `${thought}\n${fenced('python', `import pyautogui\n${calls.join('\n')}`)}`,
    done: (answer) => `${answer}\n\`\`\`DONE\`\`\``,
  });

const computer13 = dialect<object[]>({
  name: 'osworld computer_13',
  job: {
    engine: { name: 'osworld', observation: 'screenshot_a11y_tree', actions: 'computer_13' },
    model: 'anthropic/claude-sonnet-5-5',
  },
  space: 'image',
  click: (at) => [{ action_type: 'CLICK', parameters: xy(at) }],
  drag: (from, to) => [
    { action_type: 'MOVE_TO', ...xy(from) },
    { action_type: 'DRAG_TO', ...xy(to) },
  ],
  scroll: (way) => [{ action_type: 'SCROLL', dx: STEP[way][0], dy: -STEP[way][1] }],
  type: (text) => [{ action_type: 'TYPING', text }],
  turn: (calls, thought) => [thought, ...calls.flat().map((call) => fenced('json', JSON.stringify(call)))].join('\n'),
  done: (answer) => `${answer}\n\`\`\`DONE\`\`\``,
});

const operate = (locate: 'percent' | 'text' | 'label', aim?: (name: Control) => object) =>
  dialect<object>({
    name: `operate ${locate}`,
    job: { engine: { name: 'operate', locate }, model: 'gemini/gemini-flash-latest' },
    space: 'fraction',
    click: ([x, y]) => ({ operation: 'click', x: String(x), y: String(y) }),
    pick: aim && ((name) => ({ operation: 'click', ...aim(name) })),
    type: (content) => ({ operation: 'write', content }),
    turn: ([first, ...others], thought) => JSON.stringify([{ thought, ...first }, ...others]),
    done: (summary) => JSON.stringify([{ operation: 'done', summary }]),
  });

export const DIALECTS = [
  dom,
  openai,
  claude('toolset', 'claude-sonnet-5-5'),
  claude('20251124', 'claude-sonnet-4-6'),
  claude('20250124', 'claude-haiku-4-5'),
  yutori,
  uiTars('1.0', ([x, y]) => `<|box_start|>(${x},${y})<|box_end|>`, BOXES),
  uiTars('1.5', ([x, y]) => `(${x},${y})`, BOXES),
  uiTars('doubao', ([x, y]) => `<point>${x} ${y}</point>`, ['point', 'start_point', 'end_point']),
  scalecua,
  grounded,
  pyautogui('screenshot'),
  pyautogui('a11y_tree'),
  pyautogui('som'),
  computer13,
  operate('percent'),
  operate('text', (text) => ({ text })),
  operate('label', (name) => ({ label: `~${MARKS[name]}` })),
];

export function dialectOf(name: string): Dialect {
  const found = DIALECTS.find((candidate) => candidate.name === name);
  if (!found) throw new Error(`No dialect ${name}`);
  return found;
}

export interface Display {
  viewport: Point;
  pixelRatio: number;
  /** The size to which the model's server resizes a whole screenshot. */
  scalecua: Point;
  'ui-tars-1.5': Point;
}

export const DISPLAYS: Display[] = [
  { viewport: [1280, 720], pixelRatio: 1, scalecua: [1288, 728], 'ui-tars-1.5': [1288, 728] },
  { viewport: [1920, 1080], pixelRatio: 1, scalecua: [1932, 1092], 'ui-tars-1.5': [1932, 1092] },
  { viewport: [1280, 720], pixelRatio: 2, scalecua: [1932, 1064], 'ui-tars-1.5': [2548, 1428] },
  { viewport: [360, 800], pixelRatio: 3, scalecua: [952, 2156], 'ui-tars-1.5': [1092, 2408] },
  // Both sides are ties, which Python rounds to the even multiple of 28.
  { viewport: [1050, 1022], pixelRatio: 1, scalecua: [1064, 1008], 'ui-tars-1.5': [1064, 1008] },
];

/** For a place near a pixel: what the model writes, and the pixel that this means. */
export function aiming({ space }: Dialect, request: SeenRequest, display = DISPLAYS[0]) {
  const { viewport } = display;
  const image = request.images.at(-1);
  const range = { ...display, image: [image?.width, image?.height], thousand: [1000, 1000], fraction: [1000, 1000] }[
    space
  ];
  const along = (value: number, axis: number) => {
    const side = Number(range[axis]);
    const whole = Math.round((value / viewport[axis]) * side);
    return [space === 'fraction' ? whole / side : whole, Math.round((whole * viewport[axis]) / side)];
  };
  return (near: Point) => {
    const [x, y] = near.map(along);
    return { written: [x[0], y[0]] as Point, pixel: [x[1], y[1]] as Point };
  };
}
