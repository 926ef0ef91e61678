import { clip } from '../../contract/describe.js';
import { ActionError } from '../../contract/errors.js';
import { centreOf, contains, type Point, type Size } from '../../contract/geometry.js';
import type { Element } from '../../contract/observation.js';
import { fold } from '../../contract/wildcard.js';
import { visiblePart } from '../../perception/coordinates.js';
import { type Entry, flatten, plain } from './flatten.js';
import { isField } from './roles.js';
import { PASSWORD, type Tree, type TreeWindow } from './tree.js';

const MAX_VALUE = 2000;

/** What a session remembers from one tree to the next. */
export class ElementMemory {
  private readonly refs = new Map<string, string>();
  private readonly secrets = new Set<string>();
  private readonly secretRefs = new Set<string>();

  refFor(identity: string): string {
    const ref = this.refs.get(identity) ?? `e${this.refs.size + 1}`;
    this.refs.set(identity, ref);
    return ref;
  }

  hide(secret: string, field?: Element): void {
    this.secrets.add(secret);
    if (field?.ref) this.secretRefs.add(field.ref);
  }

  hides(ref: string, value: string): boolean {
    return this.secretRefs.has(ref) || [...this.secrets].some((secret) => value.includes(secret));
  }
}

type Item = Entry & { element: Element; value?: string };

/** One reading of the accessibility tree. */
export class Elements {
  readonly cut: string | undefined;
  private readonly windows: TreeWindow[];
  private readonly floating: Entry[];
  private readonly items: Item[];

  constructor(
    tree: Tree,
    private readonly size: Size,
    memory: ElementMemory,
  ) {
    this.cut = tree.cut;
    this.windows = tree.windows;
    const entries = flatten(tree.windows);
    this.floating = entries.filter((entry) => entry.floats);
    const seen = new Map<string, number>();
    this.items = entries.map((entry) => {
      const { node, name, box, line } = entry;
      // Lists reuse their views for other rows, so a row's text is part of what its controls are.
      const kind = JSON.stringify([node.id, node.role, name, entry.container?.isRow && entry.context]);
      seen.set(kind, (seen.get(kind) ?? 0) + 1);
      const ref = entry.isControl ? memory.refFor(`${kind}${seen.get(kind)}`) : undefined;
      const raw = ref && !node.states.includes(PASSWORD) ? plain(node.value ?? '').trimEnd() : '';
      const isTelling = isField(node.role) || fold(raw) !== fold(name);
      const value = ref && raw && isTelling && !memory.hides(ref, raw) ? raw : undefined;
      const states = [...node.states, ...this.visibilityOf(entry)];
      const element: Element = { ref, role: node.role, name, box, line, native: node.native };
      // A terminal's news is at its end.
      if (value) element.value = node.native.tag === 'terminal' ? value.slice(-MAX_VALUE) : clip(value, MAX_VALUE);
      if (states.length > 0) element.states = states;
      return { ...entry, element, value };
    });
  }

  title(): string | undefined {
    return this.windows.find(({ root, stacked }) => stacked && root.name)?.root.name;
  }

  list(): Element[] {
    return this.items.map(({ element }) => element);
  }

  /** A line for each line of the screen, with a tab between its parts. */
  text(): string {
    const lines = new Map<number, string[]>();
    for (const { line, name, value } of this.items) {
      if (!lines.has(line)) lines.set(line, []);
      lines.get(line)?.push(...[name, value ?? ''].filter(Boolean));
    }
    return [...lines.values()].flatMap((parts) => (parts.length > 0 ? parts.join('\t') : [])).join('\n');
  }

  find(role: string, name?: string): Element[] {
    return this.named(role, name).map(({ element, context }) => ({ ...element, context }));
  }

  /** The element of a ref and the point at which to work it. Throws unless input would reach it. */
  byRef(ref: string): { element: Element; point: Point } {
    const item = this.items.find(({ element }) => element.ref === ref);
    if (!item) throw new ActionError(`${ref} is not on the screen any more. Use a ref from the latest list.`);
    const obstacle = ['disabled', 'covered', 'offscreen'].find((state) => item.element.states?.includes(state));
    if (obstacle) throw new ActionError(`${ref} is ${obstacle}, so it cannot be used now.`);
    return { element: this.described(item), point: centreOf(visiblePart(item.box, this.size) ?? item.box) };
  }

  /** Undefined where there is no control or text, or it is not certain which window is on top. */
  at(point: Point): Element | undefined {
    const here = this.items.filter(({ box }) => contains(box, point));
    const windows = this.windows.filter(({ root }) => contains(root.box, point));
    const top = windows[0]?.stacked || windows.length === 1 ? windows[0] : undefined;
    const floating = here.filter((item) => item.floats);
    const [hit] = (floating.length > 0 ? floating : here.filter(({ window }) => window === top)).sort(
      (a, b) => Number(b.isControl) - Number(a.isControl) || a.box.width * a.box.height - b.box.width * b.box.height,
    );
    return hit && this.described(hit);
  }

  /** An open menu takes the keys, though the focus stays where it was. */
  focused(): Element | undefined {
    if (this.floating.length > 0) return undefined;
    const front = this.windows[0];
    const item = this.items.find(({ node, window }) => window === front && node.states.includes('focused'));
    return item && this.described(item);
  }

  private named(role: string, name?: string): Item[] {
    const wanted = name === undefined ? undefined : fold(name);
    return this.items.filter((item) => item.node.role === role && (wanted === undefined || fold(item.name) === wanted));
  }

  private described({ element, context }: Item): Element {
    return { ...element, context, namesakes: this.named(element.role, element.name).length };
  }

  private visibilityOf(entry: Entry): string[] {
    const visible = visiblePart(entry.box, this.size);
    if (!visible) return ['offscreen'];
    if (entry.floats) return [];
    const centre = centreOf(visible);
    if (entry.window.root.box && !contains(entry.window.root.box, centre)) return ['offscreen'];
    const above = this.windows.slice(0, this.windows.indexOf(entry.window));
    const isCovered =
      above.some(({ root, stacked }) => stacked && contains(root.box, centre)) ||
      this.floating.some(({ box }) => contains(box, centre));
    return isCovered ? ['covered'] : [];
  }
}
