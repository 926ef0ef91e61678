import type { Action } from '../contract/action.js';
import { waiting } from './action-parts.js';
import { UnusableReply } from './engine.js';
import { codeUntil } from './python/embedded.js';

const FENCE = '```';
const WAIT_SECONDS = 2;
export const SENTINEL = /^(WAIT|DONE|FAIL)$/;

export interface Block {
  language: string;
  code: string;
}

export function sentinelAction(word: string): Action | undefined {
  if (!SENTINEL.test(word)) return undefined;
  if (word === 'WAIT') return waiting(WAIT_SECONDS);
  return word === 'DONE' ? { type: 'done' } : { type: 'fail', reason: '' };
}

function toBlock(content: string): Block {
  const [label = '', language = ''] = /^[ \t]*([a-z][\w+-]*)(?:[ \t]*\r?\n| (?=[\w{[]))/i.exec(content) ?? [];
  const isLabel = /\n/.test(label) ? !SENTINEL.test(language) : /^(python3?|json)$/.test(language);
  return isLabel
    ? { language: language.toLowerCase(), code: content.slice(label.length) }
    : { language: '', code: content };
}

/** A reply's fenced blocks and the prose around them. A sentinel that a sentence only mentions is prose. */
export function splitBlocks(reply: string): { blocks: Block[]; prose: string } {
  const blocks: Block[] = [];
  let prose = '';
  let position = 0;
  let lastMention: Block | undefined;
  for (let start = reply.indexOf(FENCE); start >= 0; start = reply.indexOf(FENCE, position)) {
    const found = codeUntil(reply, start + FENCE.length, FENCE);
    if (!found) throw new UnusableReply('A code fence is not closed.');
    const block = toBlock(found.code);
    const before = reply.slice(position, start);
    const isMention =
      SENTINEL.test(found.code.trim()) && !/\n/.test(found.code) && !standsAlone(before, reply, found.end);
    prose += isMention ? before + found.code : before;
    if (!isMention) blocks.push(block);
    lastMention = isMention ? block : undefined;
    position = found.end;
  }
  const tail = reply.slice(position);
  prose = (prose + tail).trim();
  // "All is saved, so ```DONE```." has nothing else that it could mean.
  if (blocks.length === 0 && lastMention && /^[\s.!]*$/.test(tail)) blocks.push(lastMention);
  // Nor has a sentinel that is the last line, without a fence.
  const lastLine = tail.trim().split('\n').at(-1)?.trim() ?? '';
  if (!SENTINEL.test(lastLine)) return { blocks, prose };
  return { blocks: [...blocks, { language: '', code: lastLine }], prose: prose.slice(0, -lastLine.length).trim() };
}

function standsAlone(before: string, reply: string, end: number): boolean {
  const restOfLine = /[ \t\r.]*(\n|$)/y;
  restOfLine.lastIndex = end;
  return before.slice(before.lastIndexOf('\n') + 1).trim() === '' && restOfLine.test(reply);
}
