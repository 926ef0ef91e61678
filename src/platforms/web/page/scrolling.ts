import type { Point } from '../../../contract/geometry.js';
import { closest, elementAt, isFrame, matches } from './dom.js';

/** Shares of the viewport at which to try, the middle first. A page often shows only at the edges. */
const SHARES = [0.5, 0.3, 0.7, 0.1, 0.9, 0.01];

function hasRoom(element: Element, dx: number, dy: number): boolean {
  const { scrollTop, scrollHeight, clientHeight, scrollWidth, clientWidth } = element;
  if (dy === 0) return dx !== 0 && scrollWidth > clientWidth;
  return (dy < 0 ? scrollTop : scrollHeight - clientHeight - scrollTop) >= 1;
}

function isArea(element: Element): boolean {
  const { scrollHeight, clientHeight, scrollWidth, clientWidth } = element;
  return (
    (scrollHeight > clientHeight || scrollWidth > clientWidth) && /auto|scroll/.test(getComputedStyle(element).overflow)
  );
}

/** The size of what a wheel at this point would scroll. */
export function scrollArea({ x, y }: Point): { width: number; height: number; scrolls: boolean } {
  const area = closest(elementAt(x, y), isArea);
  const scrolls = area !== undefined || (document.scrollingElement?.scrollHeight ?? 0) > innerHeight;
  return {
    scrolls,
    width: Math.min(area?.clientWidth ?? innerWidth, innerWidth),
    height: Math.min(area?.clientHeight ?? innerHeight, innerHeight),
  };
}

function pageHasRoom(dx: number, dy: number): boolean {
  const page = document.scrollingElement;
  const locked = [document.documentElement, document.body].some(
    (element) => element && getComputedStyle(element).overflowY === 'hidden',
  );
  return page !== null && !locked && hasRoom(page, dx, dy);
}

/** Where a wheel turns the page itself or, if that cannot move or lies under a dialog, the largest area that can. */
export function mainScrollPoint(dx: number, dy: number): Point {
  const middle = { x: innerWidth / 2, y: innerHeight / 2 };
  const inDialog = closest(elementAt(middle.x, middle.y), (element) =>
    matches(element, 'dialog,[role=dialog],[aria-modal=true]'),
  );
  const pageFirst = !inDialog && pageHasRoom(dx, dy);
  let best = { point: middle, size: 0 };
  for (const point of SHARES.flatMap((down) =>
    SHARES.map((across) => ({ x: innerWidth * across, y: innerHeight * down })),
  )) {
    const area = closest(
      elementAt(point.x, point.y),
      (element) => isFrame(element) || (isArea(element) && element !== document.scrollingElement),
    );
    if (!area && pageFirst) return point;
    const size = area && (isFrame(area) || hasRoom(area, dx, dy)) ? area.clientWidth * area.clientHeight : 0;
    if (size > best.size) best = { point, size };
  }
  return best.point;
}
