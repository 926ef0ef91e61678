import type { ActionOf } from '../contract/action.js';
import { clip } from '../contract/describe.js';
import { ActionError } from '../contract/errors.js';
import { fold } from '../contract/wildcard.js';

const PART_LENGTH = 8000;

/** The answer to a `read`: one part of the text, or of its lines that hold `find`. */
export function readPart(text: string, { part = 1, find }: Pick<ActionOf<'read'>, 'part' | 'find'>): string {
  const wanted = fold(find ?? '');
  const found = text
    .split('\n')
    .filter((line) => fold(line).includes(wanted))
    .join('\n');
  if (!found) return find ? `No line holds ${JSON.stringify(clip(find, 200))}.` : 'There is no text to read.';
  const parts = Math.ceil(found.length / PART_LENGTH);
  if (part > parts) throw new ActionError(`There is no part ${part}: the text has ${parts}.`);
  const content = found.slice((part - 1) * PART_LENGTH, part * PART_LENGTH);
  return parts === 1 ? content : `Part ${part} of ${parts}:\n${content}`;
}
