import { childrenOf, frameItem, isFrame } from './dom.js';
import { holdsSecret } from './secrets.js';
import type { FrameItem } from './types.js';

export const UNREAD = new Set(['script', 'style', 'noscript', 'template', 'head', 'select', 'textarea', 'datalist']);

export function isInline(display: string): boolean {
  return display.startsWith('inline') || display === 'contents' || display.startsWith('ruby');
}

/** A toast that waits unseen must not read as shown. What is transparent further down may only be waiting to fade in. */
export function isVeiled(element: Element, style: CSSStyleDeclaration): boolean {
  if (style.opacity === '0') return element.getBoundingClientRect().top < innerHeight || style.position === 'fixed';
  const clips = style.overflowY === 'hidden' && !isInline(style.display);
  return (
    clips &&
    element.clientHeight === 0 &&
    style.position === 'static' &&
    element.parentElement !== document.documentElement
  );
}

/** Neighbours that only a margin keeps apart are still two words. */
function standsApart({ display, marginLeft, marginRight }: CSSStyleDeclaration): boolean {
  return display.startsWith('inline-') || Number.parseFloat(marginLeft) + Number.parseFloat(marginRight) > 2;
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
    const style = getComputedStyle(element);
    const { display, visibility, whiteSpace } = style;
    if (display === 'none' || (element !== root && isVeiled(element, style))) return;
    if (isFrame(element)) {
      parts.push(tidy(text), frameItem(element));
      text = '';
      return;
    }
    const cell = display === 'table-cell';
    const breaks = element.localName === 'br' || !isInline(display);
    const edge = cell || !breaks ? (standsApart(style) ? ' ' : '') : inCell && display !== 'table-row' ? ' ' : '\n';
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
