import { clip, describeElement } from '../../../contract/describe.js';
import type { Point } from '../../../contract/geometry.js';
import { describe, describeInContext, faceOf, isDisabled } from './describe.js';
import {
  closest,
  elementAt,
  elementOf,
  focusedElement,
  frameItem,
  holds,
  idOf,
  isFrame,
  isShown,
  matches,
  property,
} from './dom.js';
import { kindOf } from './fields.js';
import { hasOwnText } from './find.js';
import { controlAround, isInputButton, roleOf, widgetRole } from './roles.js';
import { type FrameItem, type Hit, Refusal, type Spot } from './types.js';

const SPOTS = [
  [0.5, 0.5],
  [0.15, 0.5],
  [0.85, 0.5],
  [0.5, 0.15],
  [0.5, 0.85],
] as const;

/** A point at which a click reaches the element, or else what is in the way. Nothing if it is out of view. */
function reach(element: Element): Point | Element | undefined {
  const face = faceOf(element);
  const rects = [
    ...face.getClientRects(),
    ...[...property(face, 'children')].slice(0, 3).map((child) => child.getBoundingClientRect()),
  ];
  let cover: Element | undefined;
  let shared: Point | undefined;
  for (const rect of rects.slice(0, 4)) {
    const [left, top] = [Math.max(rect.left, 0), Math.max(rect.top, 0)];
    const [width, height] = [Math.min(rect.right, innerWidth) - left, Math.min(rect.bottom, innerHeight) - top];
    if (width <= 0 || height <= 0) continue;
    for (const [across, down] of SPOTS) {
      const point = { x: left + width * across, y: top + height * down };
      const hit = elementAt(point.x, point.y);
      if (!hit) continue;
      if (hit === face) return point;
      const control = controlAround(hit);
      if (control === element) return point;
      if (!holds(face, hit)) cover ??= hit;
      // A click on a row must not land on the Delete button inside it.
      else if (!control || !holds(face, control)) return point;
      else if (!widgetRole(control)) shared ??= point;
      else cover ??= hit;
    }
  }
  return shared ?? cover;
}

export function coverOf(element: Element): Element | undefined {
  const found = reach(element);
  return found instanceof Element && !holds(element, found) && !holds(found, element) ? found : undefined;
}

function label(element: Element): string {
  const { role, name } = describe(element);
  return name ? describeElement({ role, name: clip(name, 80) }) : `a <${element.localName}> with no text`;
}

function coverLabel(cover: Element): string {
  const dialog = closest(cover, (element) => matches(element, 'dialog,[role=dialog],[role=alertdialog]'));
  return label(dialog ?? controlAround(cover) ?? cover);
}

function submitterOf(element: Element): Element | undefined {
  if (isInputButton(element) || ['button', 'link', 'menuitem', 'generic'].includes(roleOf(element))) return element;
  if (!(element instanceof HTMLInputElement || element instanceof HTMLSelectElement) || !element.form) return undefined;
  const { form } = element;
  const root = form.getRootNode();
  const buttons = root instanceof ShadowRoot ? root : document;
  return (
    [...buttons.querySelectorAll('button:default,input:default:is([type=submit],[type=image])')].find(
      (button) => Reflect.get(button, 'form') === form,
    ) ?? form
  );
}

function hitOf(element: Element, identified: boolean): Hit {
  const submitter = identified ? submitterOf(element) : undefined;
  const item = identified ? describeInContext(element) : undefined;
  return {
    id: idOf(element),
    item,
    kind: kindOf(element),
    submits: submitter === element ? item : submitter && describeInContext(submitter),
    // A blank or srcdoc frame belongs to the site that made it.
    url: location.protocol === 'about:' ? origin : location.href,
  };
}

function hitAround(element: Element | null): Hit | FrameItem | undefined {
  if (!element) return undefined;
  if (isFrame(element)) return frameItem(element);
  const control = element instanceof HTMLOptionElement ? element : controlAround(element);
  if (control) return hitOf(control, true);
  return hitOf(element, element !== document.body && (hasOwnText(element) || matches(element, 'img[alt]')));
}

export function at({ x, y }: Point): Hit | FrameItem | undefined {
  return hitAround(elementAt(x, y));
}

export function focused(): Hit | FrameItem | undefined {
  return hitAround(focusedElement());
}

/** Brings an element into view and finds where to click it. `use` is what it must be fit for. */
export function aim(id: number, use: 'pointer' | 'value' | 'view'): Spot {
  const element = elementOf(id);
  const face = faceOf(element);
  const hit = (): Hit => hitOf(element, true);
  if (use !== 'view' && isDisabled(element)) throw new Refusal(`${label(element)} is disabled.`);
  if (use === 'value' && kindOf(element) === 'file') return { hit: hit() };
  if (!isShown(face)) throw new Refusal(`${label(element)} is no longer visible. Look again.`);
  const { top, bottom, height } = face.getBoundingClientRect();
  let found = height < innerHeight && (top < 0 || bottom > innerHeight) ? undefined : reach(element);
  if (!found || found instanceof Element) {
    face.scrollIntoView({ block: 'center', inline: 'center', behavior: 'instant' });
    found = reach(element);
  }
  if (found && !(found instanceof Element)) return { hit: hit(), point: found };
  if (use === 'view' || (use === 'value' && found && isDressing(found, face))) return { hit: hit() };
  if (!found) throw new Refusal(`${label(element)} cannot be scrolled into view.`);
  if (isDressing(found, face) && !controlAround(found)) {
    const { x, y, width, height } = face.getBoundingClientRect();
    return { hit: hit(), point: { x: x + width / 2, y: y + height / 2 } };
  }
  throw new Refusal(`${label(element)} is covered by ${coverLabel(found)}. Deal with that first.`);
}

/** Widgets draw a placeholder or a tick over their own input. */
function isDressing(cover: Element, field: Element): boolean {
  const wrapper = field.parentElement?.parentElement;
  if (!matches(field, 'input,select,textarea') || !wrapper || wrapper.contains(document.body) || !holds(wrapper, cover))
    return false;
  return cover.getBoundingClientRect().height <= Math.max(field.getBoundingClientRect().height, 24) * 2;
}

export function reveal(id: number): void {
  faceOf(elementOf(id)).scrollIntoView({ block: 'center', inline: 'center', behavior: 'instant' });
}

/** Where a child frame is, and what covers the given point of it. */
export function through(id: number, inner: Point): { frame: FrameItem; cover?: string } {
  const frame = elementOf(id);
  if (!isFrame(frame)) throw new Refusal('That frame is gone. Look again.');
  const { box, scale } = frameItem(frame);
  const point = { x: box.x + inner.x * scale, y: box.y + inner.y * scale };
  const hit = elementAt(point.x, point.y);
  return {
    frame: frameItem(frame),
    cover: hit === frame ? undefined : hit ? coverLabel(hit) : 'the edge of the screen',
  };
}
