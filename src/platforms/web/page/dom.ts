import type { Box } from '../../../contract/geometry.js';
import { shadowOf } from './shadow.js';
import { type FrameItem, Refusal } from './types.js';

const ids = new WeakMap<Element, number>();
const elements = new Map<number, WeakRef<Element>>();
const collected = new FinalizationRegistry<number>((id) => elements.delete(id));
let lastId = 0;

export function idOf(element: Element): number {
  const known = ids.get(element);
  if (known) return known;
  ids.set(element, ++lastId);
  elements.set(lastId, new WeakRef(element));
  collected.register(element, lastId);
  return lastId;
}

export function elementOf(id: number): Element {
  const element = elements.get(id)?.deref();
  if (!element?.isConnected) throw new Refusal('That element is no longer on the page. Look again.');
  return element;
}

/** A form's fields shadow its properties by their names, so a form is read through the prototypes. */
export function property<Key extends keyof Element>(element: Element, key: Key): Element[Key] {
  return element instanceof HTMLFormElement ? Reflect.get(Element.prototype, key, element) : element[key];
}

export function matches(element: Element, selector: string): boolean {
  return Element.prototype.matches.call(element, selector);
}

/** The children as they are drawn: through shadow roots and slots. */
export function childrenOf(element: Element): ArrayLike<Node> & Iterable<Node> {
  if (element instanceof HTMLSlotElement) {
    const assigned = element.assignedNodes();
    if (assigned.length > 0) return assigned;
  }
  if (element instanceof HTMLDetailsElement && !element.open) return element.querySelectorAll(':scope > summary');
  return shadowOf(element)?.childNodes ?? property(element, 'childNodes');
}

export function* ancestry(start: Element | null): Generator<Element> {
  for (let element = start; element; ) {
    yield element;
    const parent = element.assignedSlot ?? property(element, 'parentNode');
    element = parent instanceof ShadowRoot ? parent.host : parent instanceof Element ? parent : null;
  }
}

export function closest(start: Element | null, test: (element: Element) => boolean): Element | undefined {
  for (const element of ancestry(start)) if (test(element)) return element;
  return undefined;
}

export function holds(outer: Element, inner: Element): boolean {
  return closest(inner, (element) => element === outer) !== undefined;
}

/** Every match, inside shadow roots too. */
export function queryDeep(selector: string, root: Document | Element | ShadowRoot = document): Element[] {
  const found = [...root.querySelectorAll(selector)];
  const walker = document.createTreeWalker(root, NodeFilter.SHOW_ELEMENT);
  for (let node: Node | null = root; node; node = walker.nextNode()) {
    const shadow = node instanceof Element && shadowOf(node);
    if (shadow) for (const element of queryDeep(selector, shadow)) found.push(element);
  }
  return found;
}

function innermost(pick: (root: Document | ShadowRoot) => Element | null): Element | null {
  let element = pick(document);
  for (;;) {
    const shadow = element && shadowOf(element);
    const inner = shadow && pick(shadow);
    if (!inner || inner.getRootNode() !== shadow) return element;
    element = inner;
  }
}

export function elementAt(x: number, y: number): Element | null {
  return innermost((root) => root.elementFromPoint(x, y));
}

export function focusedElement(): Element | null {
  return innermost((root) => root.activeElement);
}

export function isShown(element: Element): boolean {
  if (!element.checkVisibility({ visibilityProperty: true })) return false;
  const { width, height } = element.getBoundingClientRect();
  return (width > 0 && height > 0) || [...property(element, 'children')].some(isShown);
}

export function boxOf({ x, y, width, height }: Box): Box {
  return { x: Math.round(x), y: Math.round(y), width: Math.round(width), height: Math.round(height) };
}

export function squeeze(text: string): string {
  return text.replaceAll(/\s+/g, ' ').trim();
}

export function isFrame(element: Element | null): element is HTMLElement {
  return element?.localName === 'iframe' || element?.localName === 'frame';
}

export function frameItem(frame: HTMLElement): FrameItem {
  const rect = frame.getBoundingClientRect();
  const style = getComputedStyle(frame);
  const scale = frame.offsetWidth ? rect.width / frame.offsetWidth : 1;
  const x = rect.x + (frame.clientLeft + Number.parseFloat(style.paddingLeft)) * scale;
  const y = rect.y + (frame.clientTop + Number.parseFloat(style.paddingTop)) * scale;
  const box = { x, y, width: frame.clientWidth * scale, height: frame.clientHeight * scale };
  return { frame: idOf(frame), box, scale };
}

/** The child frames that are on the screen. */
export function frames(): FrameItem[] {
  return queryDeep('iframe,frame')
    .filter(isFrame)
    .filter(isShown)
    .map(frameItem)
    .filter(
      ({ box: { x, y, width, height } }) =>
        width > 2 && x < innerWidth && x + width > 0 && y < innerHeight && y + height > 0,
    );
}
