import type { Box, Point } from '../../../contract/geometry.js';
import { holds, matches } from './dom.js';
import type { Edges } from './view.js';

/** A scroll bar may take this much of the viewport. */
const SLACK = 20;

/** Something listed, and the element that draws it. */
export interface Drawn {
  element: Element;
  box: Box;
}

function middleOf({ x, y, width, height }: Box): Point {
  return { x: x + width / 2, y: y + height / 2 };
}

/** The topmost layer that takes every click in the view, as a modal dialog or its backdrop does. */
export function backdropOf(layers: [Element, Edges][], view: Edges): Element | undefined {
  const whole = layers
    .filter(([, { top, left }]) => top <= view.top + SLACK && left <= view.left + SLACK)
    .filter(([, { bottom, right }]) => bottom >= view.bottom - SLACK && right >= view.right - SLACK)
    .map(([layer]) => layer);
  if (whole.length === 0) return undefined;
  const stack = document.elementsFromPoint((view.left + view.right) / 2, (view.top + view.bottom) / 2);
  return stack.find((element) => whole.includes(element));
}

/** Whether things of one layer lie under the backdrop. A hit test is slow, so three speak for all. */
export function liesBehind(backdrop: Element, layer: Drawn[]): boolean {
  const tested = layer.filter(({ box }) => {
    const { x, y } = middleOf(box);
    return x > 0 && y > 0 && x < innerWidth - SLACK && y < innerHeight - SLACK;
  });
  const samples = new Set([tested[0], tested[tested.length >> 1], tested.at(-1)]);
  return [...samples].every((sample) => {
    if (!sample) return false;
    const { element, box } = sample;
    // A toast lets clicks through, so no hit test finds it.
    if (element.closest('[role=alert],[role=status]') && !matches(backdrop, ':modal')) return false;
    const { x, y } = middleOf(box);
    const stack = document.elementsFromPoint(x, y);
    const over = stack.slice(0, stack.indexOf(backdrop));
    return stack.includes(backdrop) && !over.some((other) => holds(other, element) || holds(element, other));
  });
}
