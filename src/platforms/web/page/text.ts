import { childrenOf, frameItem, isFrame } from './dom.js';
import { holdsSecret } from './secrets.js';
import type { FrameItem } from './types.js';

export const UNREAD = new Set(['script', 'style', 'noscript', 'template', 'head', 'select', 'textarea', 'datalist']);

export function isInline(display: string): boolean {
  return display.startsWith('inline') || display === 'contents' || display.startsWith('ruby');
}

function tidy(text: string): string {
  return text
    .replaceAll(/ +/g, ' ')
    .replaceAll(/ ?\t ?/g, '\t')
    .replaceAll(/\s+/g, (gap) => (gap.includes('\n') ? '\n' : gap))
    .trim();
}

/** Readable text: a line for each block, a tab between cells, and frames where they stand. */
export function readText(root: Element, limit: number): (string | FrameItem)[] {
  const parts: (string | FrameItem)[] = [];
  let text = '';
  let length = 0;
  const visit = (element: Element, inCell: boolean): void => {
    if (UNREAD.has(element.localName) || holdsSecret(element)) return;
    const { display, visibility, whiteSpace } = getComputedStyle(element);
    if (display === 'none') return;
    if (isFrame(element)) {
      parts.push(tidy(text), frameItem(element));
      text = '';
      return;
    }
    const cell = display === 'table-cell';
    const breaks = element.localName === 'br' || !isInline(display);
    const edge = cell || !breaks ? '' : inCell && display !== 'table-row' ? ' ' : '\n';
    text += edge;
    for (const child of childrenOf(element)) {
      if (length > limit) break;
      if (child instanceof Element) visit(child, inCell || cell);
      else if (child instanceof Text && visibility === 'visible') {
        const data = child.data.slice(0, limit + 1000);
        const words = whiteSpace.startsWith('pre') ? data : data.replaceAll(/\s+/g, ' ');
        text += words;
        length += words.trim().length;
      }
    }
    text += cell ? '\t' : edge;
  };
  visit(root, false);
  return [...parts, tidy(text)];
}

export function textOf(element: Element, limit: number): string {
  return readText(element, limit)
    .filter((part) => typeof part === 'string')
    .join('\n')
    .slice(0, limit);
}
