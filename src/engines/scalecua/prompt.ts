import type { ActionType } from '../../contract/action.js';
import type { OptionsOf } from '../../contract/engine.js';
import type { ModelRequest } from '../../contract/message.js';
import { paragraphs } from '../../contract/wording.js';
import type { EngineSetup, LogEntry, Turn } from '../engine.js';
import { stepsTaken } from '../feedback.js';
import { describeDevice, offered, situation } from '../text-conversation.js';
import { fillTemplate, holdsTask, placeholdersIn, taskValues } from '../text-template.js';
import { describeSpace } from '../text-view.js';
import { screenshotOf, textParts } from '../tool-use/conversation.js';
import { fence, UNTRUSTED_RULE } from '../untrusted.js';
import { readTemplate } from './template.js';

type Options = OptionsOf<'scalecua'>;

const USER_PROMPT = 'Choose the next move.\n\nTask: {instruction}\n\nPrevious operations:\n{actions}';

/** Which system prompt of a template applies. */
export function systemKey({ options, model, grounded }: EngineSetup<Options>): 'thinkingSystem' | 'plainSystem' {
  return grounded || (options.thinking ?? model.thinking !== false) ? 'thinkingSystem' : 'plainSystem';
}

function actionSpace(turn: Turn<Options>): string {
  const at = turn.grounded ? 'target' : 'x, y';
  const swipe = "swipe(direction='up', amount=0.5): the finger's movement, so up reveals what is below";
  const pointer: [ActionType, string][] = [
    ['click', `click(${at}, clicks=1, button='left')`],
    ['click', `doubleClick(${at})`],
    ['click', `rightClick(${at})`],
    ['move', `moveTo(${at})`],
    ['drag', `dragTo(${at}): drags from the pointer, so put moveTo on the line before it`],
    ['scroll', turn.platform === 'web' ? swipe : `scroll(clicks, ${at}): wheel notches, positive for up`],
    ['key', "press(keys, presses=1): a key such as 'enter', or a list of keys one after another"],
    ['key', "hotkey('ctrl', 's'): keys held together"],
    ['keyDown', 'keyDown(key), keyUp(key)'],
    ['navigate', 'navigate(url): opens an address'],
  ];
  const touch: [ActionType, string][] = [
    ['click', `click(${at})`],
    ['longPress', `long_press(${at}, duration=1)`],
    ['swipe', swipe],
    ['swipe', `swipe(from_coord, to_coord): between two ${turn.grounded ? 'targets' : 'points, each as (x, y)'}`],
    ['key', "press('enter')"],
    ['openApp', 'open_app(app_name)'],
    ['home', 'navigate_home()'],
  ];
  return offered(turn, [
    ...(turn.platform === 'android' ? touch : pointer),
    ['back', 'navigate_back()'],
    ['type', 'write(message): types into the field that has the focus'],
    ['wait', 'wait(seconds=3)'],
    ['ask', 'call_user(): asks a person for help, in the words of your step'],
    ['done', 'response(answer): gives the answer to the task, and does not end it'],
    ['done', "terminate(status='success', info=None): ends the task; the other status is 'failure'"],
  ]);
}

function replyFormat(turn: Turn<Options>): string {
  if (turn.grounded)
    return paragraphs(
      'A comment that says what this step does, then the call:',
      "```python\n# Open the export menu\nclick(target='the Export button at the top right')\n```",
      'Give no coordinates. Another model finds each target from your words and the screenshot alone, so say what it ' +
        'shows and where it is, and tell it apart from any that look alike. Take one action a step, or both lines of a drag.',
    );
  return [
    ...(systemKey(turn) === 'thinkingSystem' ? ['<think>\nWhat you see and what follows from it\n</think>'] : []),
    '<operation>\nThis step, in one sentence\n</operation>',
    '<action>\nOne call a line, such as click(x=120, y=48)\n</action>',
    `\n${describeSpace(turn.view)}`,
  ].join('\n');
}

function systemPrompt(turn: Turn<Options>): string {
  return paragraphs(
    `You operate **${describeDevice(turn)}**. From a screenshot, a task and the steps so far, you choose the next step.`,
    `## Action Space\n${actionSpace(turn)}`,
    `## Output Format\n${replyFormat(turn)}`,
    `## Note\n- Use only the calls above.\n- If an action had no effect, try another way.\n- ${UNTRUSTED_RULE}`,
  );
}

/** The tuned weights expect one line a step. Whatever went wrong is added below it. */
function operations(log: LogEntry[]): string {
  const lines = log.flatMap(({ index, summary, results }) => {
    const mishaps = results.filter((result) => / -> (failed|skipped|denied|unknown)\b/.test(result));
    return [`Step ${index}: ${summary}`, ...(mishaps.length > 0 ? [fence(mishaps.join('\n'))] : [])];
  });
  return lines.join('\n') || 'None';
}

/** Each request stands alone: the current screenshot, and the earlier steps in words. */
export function buildRequest(turn: Turn<Options>): ModelRequest {
  const template = readTemplate(turn.options.template);
  const system = template[systemKey(turn)];
  const user = template.user ?? USER_PROMPT;
  const log = turn.log.slice(Math.max(0, turn.log.length - (turn.options.history ?? turn.log.length)));
  const history = (turn.grounded && stepsTaken(log)) || operations(log);
  const values = { ...taskValues(turn.task), actions: history };
  const text = paragraphs(
    fillTemplate(user, values),
    // ScaleCUA's template for a planner has no place for the history.
    !holdsTask(user) && !holdsTask(system ?? '') && `Task: ${turn.task}`,
    !placeholdersIn(user).includes('actions') && `Previous operations:\n${history}`,
    turn.memory && fence(turn.memory),
    situation(turn),
  );
  return {
    system: system === undefined ? systemPrompt(turn) : fillTemplate(system, taskValues(turn.task)),
    // The image comes first, as in ScaleCUA's training samples.
    messages: [{ role: 'user', parts: [...screenshotOf(turn), ...textParts(text)] }],
  };
}
