import { createRequire } from 'node:module';
import type * as Tokenizer from 'gpt-tokenizer/encoding/cl100k_base';
import { clip } from '../../contract/describe.js';
import type { Element } from '../../contract/observation.js';
import { scaleBox } from '../../perception/coordinates.js';
import { shownBox } from '../../perception/view.js';
import type { Turn } from '../engine.js';
import { describePair } from '../text-view.js';

const MAX_CELL = 2000;
const CUT_MARK = '[...]';
/** A page may well hold text such as `<|endoftext|>`. */
const AS_PLAIN_TEXT = { disallowedSpecial: new Set<string>() };

function cell(text: string): string {
  return clip(text, MAX_CELL).replaceAll(/[\t\r\n\u2028\u2029]+/g, ' ');
}

/** OSWorld's way of writing the `text` column. */
function textCell(text = ''): string {
  return text === '' || text.includes('"') ? `"${cell(text).replaceAll('"', '""')}"` : cell(text);
}

function leadingCells({ native, role, name, value }: Element): string[] {
  return [cell(native?.tag ?? role), cell(name), textCell(value)];
}

function table(header: string[], rows: string[][], maxTokens: number): string {
  // Loaded here, since it is large and a run that sees screenshots alone has no use for it.
  const { countTokens }: typeof Tokenizer = createRequire(import.meta.url)('gpt-tokenizer/encoding/cl100k_base');
  const lines: string[] = [];
  let left = maxTokens - countTokens(CUT_MARK);
  for (const row of [header, ...rows]) {
    const line = row.join('\t');
    left -= countTokens(`${line}\n`, AS_PLAIN_TEXT);
    if (left < 0) return [...lines, CUT_MARK].join('\n');
    lines.push(line);
  }
  return lines.join('\n');
}

/** What is on the screen, with positions in the model's space, cut at a row. */
export function treeTable({ observation, view }: Pick<Turn, 'observation' | 'view'>, maxTokens: number): string {
  const rows = (observation.elements ?? []).flatMap((element) => {
    const box = shownBox(element, observation.size);
    if (!box) return [];
    const { x, y, width, height } = scaleBox(box, observation.size, view.space);
    const { native, states = [] } = element;
    const description = [native?.description, ...states].filter(Boolean).join(', ');
    return [
      [
        ...leadingCells(element),
        cell(native?.class ?? ''),
        cell(description),
        describePair(view, x, y),
        describePair(view, width, height),
      ],
    ];
  });
  return table(
    ['tag', 'name', 'text', 'class', 'description', 'position (top-left x&y)', 'size (w&h)'],
    rows,
    maxTokens,
  );
}

/** What each number on the screenshot stands for. */
export function markTable({ observation, marks = [] }: Pick<Turn, 'observation' | 'marks'>, maxTokens: number): string {
  const rows = marks.map(({ number, element, text = '', box }) => [
    String(number),
    ...leadingCells(observation.elements?.[element ?? -1] ?? { role: 'text', name: text, box }),
  ]);
  return table(['index', 'tag', 'name', 'text'], rows, maxTokens);
}
