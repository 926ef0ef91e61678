import type { OptionsOf } from '../../contract/engine.js';
import type { Coordinates } from '../../contract/model.js';
import { paragraphs } from '../../contract/wording.js';
import type { Engine, EngineSetup, Turn } from '../engine.js';
import {
  conversation,
  describeDevice,
  MAX_TURNS,
  offered,
  refuseGrounder,
  situationWithRecap,
} from '../text-conversation.js';
import { withTask } from '../text-template.js';
import { textView } from '../text-view.js';
import { screenshotOf, textParts } from '../tool-use/conversation.js';
import { UNTRUSTED_RULE } from '../untrusted.js';
import { readReply } from './reply.js';

type Options = OptionsOf<'ui-tars'>;
type Version = NonNullable<Options['version']>;

const DEFAULT_IMAGES = 5;
const GRID: Coordinates = { kind: 'grid', width: 1000, height: 1000 };
const PATCH_AREA = 28 * 28;

/** Each version's coordinates, and how it spells a point and the two ends of a drag. */
const VERSIONS: Record<Version, { coordinates: Coordinates; point: string; ends: string }> = {
  '1.0': {
    coordinates: GRID,
    point: "start_box='<|box_start|>(x,y)<|box_end|>'",
    ends: "start_box='<|box_start|>(x1,y1)<|box_end|>', end_box='<|box_start|>(x2,y2)<|box_end|>'",
  },
  '1.5': {
    coordinates: { kind: 'smart-resize', minPixels: 100 * PATCH_AREA, maxPixels: 16_384 * PATCH_AREA },
    point: "start_box='(x,y)'",
    ends: "start_box='(x1,y1)', end_box='(x2,y2)'",
  },
  doubao: {
    coordinates: GRID,
    point: "point='<point>x y</point>'",
    ends: "start_point='<point>x1 y1</point>', end_point='<point>x2 y2</point>'",
  },
};

/** A reply does not show which coordinates it uses, but the published names of the models do. */
function versionOf({ options, model }: EngineSetup<Options>): Version {
  if (options.version) return options.version;
  if (model.provider === 'volcengine' || /doubao/i.test(model.name)) return 'doubao';
  return /ui-tars-\d+b/i.test(model.name) ? '1.0' : '1.5';
}

function instructions(turn: Turn<Options>): string {
  const { point, ends } = VERSIONS[versionOf(turn)];
  const actions = offered(turn, [
    ['click', `click(${point})`],
    ['move', `left_double(${point})`],
    ['move', `right_single(${point})`],
    ['longPress', `long_press(${point})`],
    ['drag', `drag(${ends})`],
    ['scroll', `scroll(${point}, direction='down')  # or up, left, right`],
    ['key', "hotkey(key='ctrl s')  # lower case, with a space between keys"],
    ['type', "type(content='text')  # with Python's escapes; a final \\n presses Enter"],
    ['navigate', "navigate(content='https://example.com')"],
    ['openApp', "open_app(app_name='name')"],
    ['home', 'press_home()'],
    ['back', 'press_back()'],
    ['wait', `wait()  # for a screen that is still loading`],
    ['ask', 'call_user()  # asks a person what your thought says'],
    ['done', "finished(content='the answer')"],
    ['fail', "fail(content='why the task cannot be done')"],
  ]);
  return paragraphs(
    `You carry out a task in ${describeDevice(turn)}. After each screenshot, give the next action.`,
    '## Output Format\nThought: what you see and will do, in the language of the task\nAction: one call',
    `## Action Space\n${actions}`,
    `## Note\n${UNTRUSTED_RULE}`,
    `## User Instruction\n${turn.task}`,
  );
}

export const uiTarsEngine: Engine<Options> = {
  refuses: refuseGrounder,
  needs: () => ({ screenshot: true, tree: false }),
  view: (setup, screenshot, screen) =>
    textView(setup.model, VERSIONS[versionOf(setup)].coordinates, screenshot, screen),

  prompt(turn) {
    const { template, history = MAX_TURNS } = turn.options;
    const parts = [...textParts(situationWithRecap(turn)), ...screenshotOf(turn)];
    const keep = conversation(turn.transcript, parts, history, turn.model.maxImages ?? DEFAULT_IMAGES);
    const opening = textParts(
      template === undefined ? instructions(turn) : withTask(template, turn.task, { language: 'English' }),
    );
    // The models were tuned with the instructions in the first user message, and no system prompt.
    const messages = keep.map((message, index) =>
      index === 0 && message.role === 'user' ? { ...message, parts: [...opening, ...message.parts] } : message,
    );
    return { request: { messages }, keep };
  },

  parse: ({ message }, turn) => readReply(message.text, turn),
};
