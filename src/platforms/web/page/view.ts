import { clip } from '../../../contract/describe.js';
import type { Box } from '../../../contract/geometry.js';
import { ancestry, boxOf, elementAt } from './dom.js';

/** How far beyond the viewport is still near it, in pixels. */
export const NEAR = 200;
const MAX_IN_VIEW = 10_000;
const FLOATING_ROLES = ['dialog', 'alertdialog', 'alert', 'status', 'menu', 'listbox'];
const FLOATING = ['dialog[open]', '[popover]:popover-open', ...FLOATING_ROLES.map((role) => `[role=${role}]`)];

export interface Edges {
  top: number;
  right: number;
  bottom: number;
  left: number;
}

export function edgesOf({ x, y, width, height }: Box): Edges {
  return { top: y, left: x, bottom: y + height, right: x + width };
}

export function sideOf(rect: Edges, view: Edges, margin: number): string | undefined {
  if (rect.bottom < view.top - margin) return 'above';
  if (rect.top > view.bottom + margin) return 'below';
  if (rect.right < view.left - margin) return 'left';
  return rect.left > view.right + margin ? 'right' : undefined;
}

/** The ancestors of what floats over the page, which may themselves lie far outside the viewport. */
export function anchors(view: Edges): Set<Node> {
  // The browser finds each of these quickly, but not a list of them.
  const seeds: (Element | null)[] = FLOATING.flatMap((selector) =>
    [...document.querySelectorAll(selector)].slice(0, 25),
  );
  const deadline = performance.now() + 3;
  for (const y of [0.5, 0.96, 0.04, 0.27, 0.73]) {
    for (const x of [0.5, 0.95, 0.05]) {
      if (performance.now() < deadline)
        seeds.push(elementAt(view.left + (view.right - view.left) * x, view.top + (view.bottom - view.top) * y));
    }
  }
  return new Set(seeds.flatMap((seed) => [...ancestry(seed)]));
}

/** Whether the content of an element above the screen reaches down into it. */
export function overflows(element: Element, rect: DOMRect): boolean {
  return rect.top < 0 && rect.top + element.scrollHeight > 0;
}

/** Whether an element, with all that it holds, lies to the left or right of the view. */
export function isBeside(element: Element, rect: DOMRect, view: Edges): boolean {
  if (rect.width === 0 || element.querySelector(FLOATING.join())) return false;
  return rect.left >= view.right || (rect.right <= view.left && rect.left + element.scrollWidth <= view.left);
}

/** A positioned element is not clipped by a scroll area that is not its containing block. */
export function escapes(element: Element, rect: DOMRect, viewport: Edges): boolean {
  if (sideOf(rect, viewport, 0) || !(element instanceof HTMLElement)) return false;
  return element.offsetParent === document.body;
}

/** Whether a stretch of siblings lies beyond one edge of the view, going by its two ends. */
export function isFar(first: Node | undefined, last: Node | undefined, view: Edges, anchored: Node[]): boolean {
  const [from, to] = [first, last].map((node) => (node instanceof CharacterData ? node.nextElementSibling : node));
  if (!(from instanceof Element && to instanceof Element)) return false;
  const side = sideOf(from.getBoundingClientRect(), view, NEAR);
  if (!side || side !== sideOf(to.getBoundingClientRect(), view, NEAR)) return false;
  const follows = (a: Node, b: Node): boolean => !(a.compareDocumentPosition(b) & Node.DOCUMENT_POSITION_PRECEDING);
  return !anchored.some((node) => follows(from, node) && follows(node, to));
}

/** The stretch of a very long text, such as a log, that is in the view. */
export function partInView(node: Text, view: Edges): string {
  const range = document.createRange();
  const offsetAt = (y: number): number => {
    let [low, high] = [0, node.length];
    while (high - low > 40) {
      const middle = (low + high) >> 1;
      range.setStart(node, middle);
      range.setEnd(node, middle + 20);
      if (range.getBoundingClientRect().bottom < y) low = middle;
      else high = middle;
    }
    return low;
  };
  return clip(node.data.slice(offsetAt(view.top), offsetAt(view.bottom + NEAR) + 40), MAX_IN_VIEW);
}

export function union(a: Box, b: Box): Box {
  const [x, y] = [Math.min(a.x, b.x), Math.min(a.y, b.y)];
  return boxOf({
    x,
    y,
    width: Math.max(a.x + a.width, b.x + b.width) - x,
    height: Math.max(a.y + a.height, b.y + b.height) - y,
  });
}
