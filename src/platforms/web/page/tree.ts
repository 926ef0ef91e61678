import type { Box } from '../../../contract/geometry.js';
import { coverOf } from './aim.js';
import { backdropOf, type Drawn, liesBehind } from './backdrop.js';
import { watchRoot } from './calm.js';
import { describe, faceOf } from './describe.js';
import { boxOf, childrenOf, frameItem, holds, idOf, isFrame, isShown, matches, squeeze } from './dom.js';
import { controlRole, isEditor, isToggle, nameOf } from './roles.js';
import { holdsSecret } from './secrets.js';
import { shadowOf } from './shadow.js';
import { isInline, isVeiled, UNREAD } from './text.js';
import type { FrameItem, Item, Tree } from './types.js';
import {
  anchors,
  type Edges,
  edgesOf,
  escapes,
  isBeside,
  isFar,
  NEAR,
  overflows,
  partInView,
  sideOf,
  union,
} from './view.js';

const MAX_ITEMS = 1200;
const MAX_RUN = 2000;
const WALK_BUDGET_MS = 5000;
const COVER_BUDGET_MS = 40;
/** Long lists are passed over this many nodes at a time. */
const STRIDE = 64;

interface Scope {
  /** What the viewport and the scroll areas around leave visible. */
  view: Edges;
  /** Names of the controls around, whose words need no repeating. */
  said: string;
  /** The element being visited, and the nearest one around it that is stacked on its own. */
  element: Element;
  layer?: Element;
  /** The nearest area hides what lies beside it, as a carousel does, and has no scroll bar to show it. */
  clipped?: boolean;
  line?: number;
  heading?: boolean;
  /** Its text cannot be seen, though its controls may appear under the pointer. */
  veiled?: boolean;
}

function isFlexRow({ display, flexDirection }: CSSStyleDeclaration): boolean {
  return display === 'flex' && flexDirection === 'row';
}

class Walk {
  readonly items: (Item | FrameItem)[] = [];
  readonly onScreen = new Map<Item | FrameItem, Element>();
  /** Positioned elements, which may cover others. */
  readonly layers: [Element, Edges][] = [];
  readonly byLayer = new Map<Element | undefined, (Drawn & { item: Item | FrameItem })[]>();
  cut = false;
  private readonly deadline: number;
  private readonly range = document.createRange();
  private anchored?: Set<Node>;
  private run?: Item;
  private lines = 0;
  /** Elements out of view that may still be searched for positioned descendants. */
  private spare = 150;

  constructor(private readonly viewport: Edges) {
    // The page's pending layout is no part of the budget.
    document.documentElement?.getBoundingClientRect();
    this.deadline = performance.now() + WALK_BUDGET_MS;
  }

  /** They take hit tests, and matter only once part of the page is passed over. */
  private get anchors(): Set<Node> {
    return (this.anchored ??= anchors(this.viewport));
  }

  visit(element: Element, outer: Scope): void {
    this.cut ||= this.items.length >= MAX_ITEMS || performance.now() > this.deadline;
    if (this.cut) return;
    const style = getComputedStyle(element);
    const face = faceOf(element);
    if (style.display === 'none' && face === element) return;
    const rect = face.getBoundingClientRect();
    const scope = { ...outer, element };
    if (style.position === 'fixed' || (style.position === 'absolute' && escapes(element, rect, this.viewport)))
      scope.view = this.viewport;
    if (style.position === 'fixed' || (style.position === 'absolute' && style.zIndex !== 'auto')) scope.layer = element;
    if (scope.clipped && isBeside(element, rect, scope.view)) return;
    const near = !sideOf(rect, scope.view, NEAR);
    if (!near && rect.height > 0 && !overflows(element, rect) && --this.spare < 0 && !this.anchors.has(element)) return;
    if (near && style.position !== 'static' && style.position !== 'relative')
      this.layers.push([element, matches(element, ':modal') ? this.viewport : rect]);
    if (style.display.startsWith('inline-') && this.run) this.run.name += ' ';
    const breaks = !isInline(style.display) || element.localName === 'br';
    if (breaks) this.run = undefined;
    if (
      style.display === 'table-row' ||
      matches(element, '[role=row]') ||
      (rect.height < 60 && (element.localName === 'li' || (!scope.line && isFlexRow(style))))
    ) {
      scope.line = ++this.lines;
    }
    scope.veiled ||= style.opacity === '0' && isVeiled(element, style);
    scope.heading ||= /^h[1-6]$/.test(element.localName) || element.getAttribute('role') === 'heading';
    if (near && !this.list(element, face, rect, scope)) return;
    if (UNREAD.has(element.localName) || holdsSecret(element) || style.contentVisibility === 'hidden') return;
    if (style.overflow !== 'visible' && breaks && element !== document.body && element !== document.documentElement) {
      if (rect.width <= 1 || rect.height <= 1) scope.view = { top: 1e9, left: 1e9, bottom: -1e9, right: -1e9 };
      else this.enterScrollArea(element, rect, style, scope, near);
    }
    const root = shadowOf(element);
    if (root) watchRoot(root);
    this.visitChildren(element, scope, style.visibility === 'visible' && !scope.veiled);
    if (breaks) this.run = undefined;
  }

  private enterScrollArea(
    element: Element,
    rect: DOMRect,
    style: CSSStyleDeclaration,
    scope: Scope,
    near: boolean,
  ): void {
    const below = Math.round(element.scrollHeight - element.clientHeight - element.scrollTop);
    const above = Math.round(element.scrollTop);
    if (near && /auto|scroll/.test(style.overflowY) && above + below > 8) {
      const name = element.getAttribute('aria-label') ?? '';
      const states = ['scrollable', `above=${above}px`, `below=${below}px`];
      this.add({ id: idOf(element), role: 'region', name, box: boxOf(rect), states }, scope);
    }
    scope.clipped = !/auto|scroll/.test(style.overflowX);
    const { top, right, bottom, left } = scope.view;
    scope.view = {
      top: Math.max(top, rect.top),
      right: Math.min(right, rect.right),
      bottom: Math.min(bottom, rect.bottom),
      left: Math.max(left, rect.left),
    };
  }

  /** Lists the element if it is a frame, a control or a picture. Says whether its content is worth a visit. */
  private list(element: Element, face: Element, rect: DOMRect, scope: Scope): boolean {
    if (isFrame(element)) {
      if (rect.width > 2 && rect.height > 2 && isShown(element)) this.add(frameItem(element), scope, element);
      return false;
    }
    if (element instanceof HTMLLabelElement && element.control && isShown(faceOf(element.control))) {
      scope.said += ` ${nameOf(element.control)}`;
    }
    const role = controlRole(element);
    if (role && isShown(face)) {
      const item = describe(element, role);
      this.add(item, scope, element);
      scope.said += ` ${item.name}`;
      return !isEditor(element) && !isToggle(element) && element.localName !== 'svg';
    }
    if (!matches(element, 'img,svg,canvas,[role=img]')) return true;
    const name = element.localName === 'svg' && !element.hasAttribute('aria-label') ? '' : nameOf(element);
    if (name && !scope.said.includes(name) && isShown(element))
      this.add({ role: 'img', name, box: boxOf(rect) }, scope);
    return element.localName === 'svg';
  }

  private add(item: Item | FrameItem, scope: Scope, control?: Element): void {
    this.run = undefined;
    this.items.push(item);
    const layer = this.byLayer.get(scope.layer) ?? [];
    layer.push({ item, element: scope.element, box: item.box });
    this.byLayer.set(scope.layer, layer);
    const offscreen = sideOf(edgesOf(item.box), scope.view, -1);
    if (control && !offscreen) this.onScreen.set(item, control);
    if ('frame' in item) return;
    if (scope.line) item.line = scope.line;
    if (offscreen) item.states = [...(item.states ?? []), 'offscreen'];
  }

  private visitChildren(element: Element, scope: Scope, visible: boolean): void {
    const children = childrenOf(element);
    const anchored =
      children.length > STRIDE * 2 ? [...this.anchors].filter((node) => node.parentNode === element) : undefined;
    for (let start = 0; start < children.length && !this.cut; start += STRIDE) {
      const end = Math.min(start + STRIDE, children.length);
      if (anchored && end < children.length && isFar(children[start], children[end], scope.view, anchored)) continue;
      for (let index = start; index < end; index++) {
        const child = children[index];
        if (child instanceof Element) this.visit(child, scope);
        else if (child instanceof Text && visible) this.read(child, scope);
      }
    }
  }

  private read(node: Text, scope: Scope): void {
    if (node.data.trim() === '') {
      if (this.run) this.run.name += ' ';
      return;
    }
    this.range.selectNodeContents(node);
    const rect = this.range.getBoundingClientRect();
    if (rect.width === 0 || sideOf(rect, scope.view, NEAR)) return;
    const text = node.length > MAX_RUN ? partInView(node, scope.view) : node.data;
    if (scope.said.includes(squeeze(text))) return;
    if (this.run && this.run.name.length < MAX_RUN) {
      const { box } = this.run;
      // Neighbours that only a margin keeps apart are still two words.
      this.run.name += rect.left - (box.x + box.width) > 2 ? ` ${text}` : text;
      this.run.box = union(box, rect);
      if (!sideOf(rect, scope.view, -1)) this.run.states = undefined;
      return;
    }
    const run = { role: scope.heading ? 'heading' : 'text', name: text, box: boxOf(rect) };
    this.add(run, scope);
    this.run = run;
  }
}

function markCovered(item: Item | FrameItem, ...more: string[]): void {
  if ('frame' in item) item.covered = true;
  else item.states = [...(item.states ?? []), ...(item.id ? ['covered'] : []), ...more];
}

function markBehind(walk: Walk, view: Edges): void {
  const backdrop = backdropOf(walk.layers, view);
  if (!backdrop) return;
  for (const layer of walk.byLayer.values()) {
    const outside = layer.filter(({ element }) => !holds(backdrop, element));
    if (!liesBehind(backdrop, outside)) continue;
    for (const { item } of outside) {
      markCovered(item, 'behind');
      walk.onScreen.delete(item);
    }
  }
}

/** What is in or near `area`, the part of this frame that is on the screen. */
export function tree(area: Box): Tree {
  const view = edgesOf(area);
  const walk = new Walk(view);
  const element = document.documentElement;
  if (element) walk.visit(element, { view, said: '', element });
  markBehind(walk, view);
  const deadline = performance.now() + COVER_BUDGET_MS;
  for (const [item, element] of walk.onScreen) {
    if (performance.now() > deadline) break;
    // A hit test is slow on a large page.
    const edges = edgesOf(item.box);
    if (!walk.layers.some(([layer, rect]) => !sideOf(edges, rect, -1) && !holds(layer, element)) || !coverOf(element))
      continue;
    markCovered(item);
  }
  for (const item of walk.items) if ('name' in item) item.name = squeeze(item.name);
  const height = document.scrollingElement?.scrollHeight ?? 0;
  const beyond = { above: Math.round(scrollY), below: Math.max(0, Math.round(height - scrollY - innerHeight)) };
  return { items: walk.items, beyond, cut: walk.cut };
}
