import type { ActionOf } from '../contract/action.js';
import { ActionError } from '../contract/errors.js';

export const MAX_TEXT = 1_000_000;
const PART = 6000;

/** The answer to a `read`, given all the text of a page or a screen. */
export function readPart(text: string, { part = 1, find }: ActionOf<'read'>): string {
  return find ? linesWith(text, find, part) : partOf(text, part);
}

function partOf(text: string, part: number): string {
  const parts: string[] = [];
  for (let start = 0; start < text.length; ) {
    const lineEnd = text.lastIndexOf('\n', start + PART) + 1;
    const end = start + PART >= text.length || lineEnd < start + PART / 2 ? start + PART : lineEnd;
    parts.push(text.slice(start, end).trimEnd());
    start = end;
  }
  if (parts.length === 0) return 'The page has no text.';
  if (part > parts.length) throw new ActionError(`The page's text has only ${parts.length} part(s).`);
  return `Part ${part} of ${parts.length}${text.length >= MAX_TEXT ? ' (the rest of the page is cut)' : ''}:\n${parts[part - 1]}`;
}

/** The lines that hold a phrase, each with its neighbours. */
function linesWith(text: string, phrase: string, part: number): string {
  const lines = text.split('\n');
  const wanted = phrase.trim().toLowerCase();
  const shown = new Map<number, string>();
  let matches = 0;
  lines.forEach((line, index) => {
    const at = line.replaceAll('\t', ' ').toLowerCase().indexOf(wanted);
    if (at < 0) return;
    matches++;
    if (index > 0 && !shown.has(index - 1)) shown.set(index - 1, (lines[index - 1] ?? '').slice(-200));
    shown.set(index, line.slice(Math.max(0, at - 500), at + 1000));
    shown.set(index + 1, (lines[index + 1] ?? '').slice(0, 200));
  });
  if (matches === 0) return `The page's text does not contain ${JSON.stringify(phrase)}.`;
  const found = [...shown].map(([index, line], position) =>
    position === 0 || shown.has(index - 1) ? line : `…\n${line}`,
  );
  return `${matches} line(s) match. ${partOf(found.join('\n'), part)}`;
}
