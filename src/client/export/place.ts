import type { Action, ActionResult } from '../../contract/action.js';
import type { Box, Point } from '../../contract/geometry.js';
import { targetsOf } from '../../contract/targets.js';

/** Where an action began, and for a drag or a swipe where it ended, as far as is known. */
export function placeOf(action: Action & Partial<ActionResult>): { at?: Point; to?: Point; box?: Box } {
  const elements = [action.element, action.endElement];
  const [first, second] = targetsOf(action).map((target, index) => {
    const box = elements[index]?.box;
    return 'x' in target
      ? { x: target.x, y: target.y }
      : box && { x: box.x + box.width / 2, y: box.y + box.height / 2 };
  });
  const box = action.element?.box;
  if (action.type !== 'drag' && action.type !== 'swipe') return { at: action.point ?? first, box };
  return action.from ? { at: first, to: second, box } : { to: first, box };
}
