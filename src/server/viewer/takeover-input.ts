import type { Action } from '../../contract/action.js';
import type { Point } from '../../contract/geometry.js';

const DRAG_PIXELS = 8;
const NOT_SENT = /^(Control|Shift|Alt|AltGraph|Meta|CapsLock|Dead|Process|Unidentified|Escape)$/;

/** Where the pointer is, in the device's coordinates. */
export function pointOf(event: MouseEvent): Point | undefined {
  const svg = event.target instanceof Element ? event.target.closest('svg') : null;
  const matrix = svg?.getScreenCTM()?.inverse();
  if (!matrix) return undefined;
  const { x, y } = new DOMPoint(event.clientX, event.clientY).matrixTransform(matrix);
  return { x: Math.round(x), y: Math.round(y) };
}

export function gestureOf(from: Point, to: Point, { button, detail }: MouseEvent): Action {
  if (Math.hypot(to.x - from.x, to.y - from.y) > DRAG_PIXELS) return { type: 'drag', from, to };
  return { type: 'click', target: from, button: button === 2 ? 'right' : 'left', count: detail };
}

/** Characters go as `type`, whose text is sealed. A key's name is not, so it is used for the other keys alone. */
export function keystrokeOf(event: KeyboardEvent): Action | undefined {
  const { key, altKey, shiftKey } = event;
  const isCommand = (event.ctrlKey && !altKey) || event.metaKey;
  // A paste comes as an event of its own, with this machine's clipboard.
  if (NOT_SENT.test(key) || (isCommand && key === 'v')) return undefined;
  if (/^.$/u.test(key) && !isCommand) return { type: 'type', text: key };
  return {
    type: 'key',
    keys: [isCommand && 'Control', altKey && 'Alt', shiftKey && 'Shift', key].filter(Boolean).join('+'),
  };
}

/**
 * Adds an input to those not yet sent. Typing and scrolling come faster than a round trip, so they are joined,
 * as are the halves of a double click.
 */
export function enqueue(queue: (Action | undefined)[], action: Action | undefined): void {
  const last = queue.at(-1);
  if (last?.type === 'type' && action?.type === 'type') last.text += action.text;
  else if (last?.type === 'scroll' && action?.type === 'scroll')
    Object.assign(last, { dx: last.dx + action.dx, dy: last.dy + action.dy });
  else if (last?.type === 'click' && action?.type === 'click' && action.count === 2) last.count = 2;
  else queue.push(action?.type === 'click' ? { ...action, count: 1 } : action);
}
