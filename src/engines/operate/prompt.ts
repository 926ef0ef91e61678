import type { OptionsOf } from '../../contract/engine.js';
import { paragraphs } from '../../contract/wording.js';
import type { Turn } from '../engine.js';
import { describeDevice, offered, OS_NAMES, situationWithRecap } from '../text-conversation.js';
import { withTask } from '../text-template.js';
import { describePair, describeSpace } from '../text-view.js';
import { UNTRUSTED_RULE } from '../untrusted.js';

type Options = OptionsOf<'operate'>;

function shortcuts({ abilities }: Turn): { modifier: string; search: string } {
  return abilities.os === 'macos'
    ? { modifier: '"command"', search: '["command", "space"]' }
    : { modifier: '"ctrl"', search: '["win"]' };
}

function clickLines(turn: Turn<Options>): string[] {
  const { width, height } = turn.view.space;
  const middle = describePair(turn.view, width / 2, height / 2);
  const byPosition = `{"operation": "click", "x": …, "y": …} clicks a position. ${describeSpace(turn.view)} Its middle is ${middle}.`;
  if (turn.options.locate === 'percent') return [byPosition];
  const preferred =
    turn.options.locate === 'text'
      ? '{"operation": "click", "text": "Save"} clicks a caption. Copy it as it is shown; it must appear only once.'
      : '{"operation": "click", "label": "~7"} clicks the box numbered 7. The numbers change with every screenshot.';
  return [preferred, `${byPosition} Use it only where the other click cannot work.`];
}

export function systemPrompt(turn: Turn<Options>): string {
  const { modifier, search } = shortcuts(turn);
  if (turn.options.template !== undefined)
    return withTask(turn.options.template, turn.task, {
      operating_system: OS_NAMES[turn.abilities.os],
      cmd_string: modifier,
      os_search_str: search,
    });
  const operations = offered(turn, [
    ...clickLines(turn).map((line): ['click', string] => ['click', line]),
    ['type', '{"operation": "write", "content": "Acme Ltd"} types into the field that has the focus.'],
    ['key', `{"operation": "press", "keys": [${modifier}, "a"]} presses keys together. ["pagedown"] scrolls.`],
    ['navigate', '{"operation": "navigate", "url": "https://example.com"} opens an address.'],
    ['done', '{"operation": "done", "summary": "…"} ends the task with your answer. Add "failed": true to give up.'],
  ]);
  const isDesktop = turn.platform === 'desktop' || turn.platform === 'osworld';
  return paragraphs(
    `You carry out a task in ${describeDevice(turn)}. You get a screenshot, reply with operations, and get the next.`,
    `Reply with a JSON array alone. Its operations run in order, and each has a "thought" that says why:\n${operations}`,
    isDesktop && `To start a program, press ${search}, write its name and press ["enter"].`,
    'If a click had no effect, try another way. Say done only when the screen shows that the task is complete.',
    UNTRUSTED_RULE,
    `Task: ${turn.task}`,
  );
}

export function userPrompt(turn: Turn<Options>): string {
  const isFirst = turn.transcript.length === 0 && turn.log.length === 0;
  return paragraphs(
    situationWithRecap(turn),
    turn.options.locate === 'label' &&
      !turn.marks?.length &&
      'Nothing is numbered on this screenshot: click by position.',
    isFirst
      ? 'This is the screen at the start. Give the first operations as a JSON array.'
      : 'This is the screen now. Give the next operations as a JSON array.',
  );
}
