import { clip } from '../../contract/describe.js';
import { type Box, centreOf } from '../../contract/geometry.js';
import { isControl, isField } from './roles.js';
import type { TreeNode, TreeWindow } from './tree.js';

const MAX_CONTEXT = 500;

/** A control or a run of text that is on the screen. */
export interface Entry {
  node: TreeNode;
  window: TreeWindow;
  box: Box;
  name: string;
  isControl: boolean;
  /** An item of an open menu, which is drawn over whatever else is there. */
  floats: boolean;
  /** The nearest row, list item, named group or dialog around it. */
  container?: Container;
  line: number;
  context: string;
}

interface Container {
  isRow: boolean;
  names: string[];
}

/** Toolkits mark the place of an embedded object with U+FFFC. */
export function plain(text: string): string {
  return text.replaceAll('\uFFFC', '');
}

function oneLine(text: string): string {
  return plain(text).replaceAll(/\s+/g, ' ').trim();
}

function isText({ role }: TreeNode): boolean {
  return role === 'text' || role === 'heading';
}

/** What is written inside a node, apart from the controls in it. */
function textInside(node: TreeNode): string[] {
  return node.children.flatMap((child) => {
    if (isControl(child.role)) return [];
    const own = isText(child) || child.role === 'img' ? oneLine(child.name || (child.value ?? '')) : '';
    return own ? [own] : textInside(child);
  });
}

function nameOf(node: TreeNode, actsAsControl: boolean): string {
  if (isField(node.role)) return oneLine(node.name);
  if (actsAsControl) return oneLine(node.name) || textInside(node).join(' ') || oneLine(node.native.description);
  if (!isText(node)) return '';
  // A paragraph's text is also that of its parts.
  if (node.role === 'text' && node.children.some(isText)) return '';
  return oneLine(node.name || (node.value ?? '')) || (node.role === 'heading' ? textInside(node).join(' ') : '');
}

function containerOf(node: TreeNode): Container | undefined {
  const isRow = node.role === 'row' || node.role === 'listitem';
  if (isRow) return { isRow, names: [] };
  return node.role === 'dialog' || (node.role === 'group' && node.name) ? { isRow, names: [node.name] } : undefined;
}

function entriesOf(window: TreeWindow): Entry[] {
  const entries: Entry[] = [];
  const visit = (node: TreeNode, parent: TreeNode | undefined, said: string, outer?: Container): void => {
    const { box, role } = node;
    const container = containerOf(node) ?? outer;
    const isPopup = role === 'menuitem' && !node.name && node.children.some((child) => child.role.startsWith(role));
    const actsAsControl = (isControl(role) && !isPopup) || role === 'listitem' || (role === 'img' && node.name !== '');
    const name = nameOf(node, actsAsControl);
    const isShown = box !== undefined && box.width > 0 && box.height > 0;
    const repeats = !isControl(role) && role !== 'listitem' && said.includes(name);
    const listed = isShown && !repeats && (name !== '' || (actsAsControl && role !== 'cell'));
    if (listed) {
      const floats = role.startsWith('menuitem') && parent?.role !== 'menubar';
      entries.push({ node, window, box, name, isControl: actsAsControl, floats, container, line: 0, context: '' });
    }
    if (isShown && name && role !== 'listitem' && (listed || container?.isRow)) container?.names.push(name);
    const saidHere = listed ? `${name} ${isField(role) ? oneLine(node.value ?? '') : ''}` : said;
    for (const child of node.children) visit(child, node, saidHere, container);
  };
  visit(window.root, undefined, '');
  return entries;
}

function inLines(entries: Entry[]): Entry[][] {
  const lines: Entry[][] = [];
  for (const entry of entries.toSorted((a, b) => centreOf(a.box).y - centreOf(b.box).y)) {
    const line = lines.at(-1);
    const first = line?.[0]?.box;
    const reach = Math.min(first?.height ?? 0, entry.box.height) / 2;
    if (line && first && centreOf(entry.box).y - centreOf(first).y <= reach) line.push(entry);
    else lines.push([entry]);
  }
  return lines.map((line) => line.sort((a, b) => a.box.x - b.box.x));
}

/** Every window's controls and text, in reading order: toolkits list children in the order in which they were added. */
export function flatten(windows: TreeWindow[]): Entry[] {
  const lines = windows.flatMap((window) => {
    const entries = entriesOf(window);
    return [true, false].flatMap((floats) => inLines(entries.filter((entry) => entry.floats === floats)));
  });
  const contexts = new Map<Container, string>();
  const contextOf = (container: Container): string => {
    const context = contexts.get(container) ?? cells([...new Set(container.names)]);
    contexts.set(container, context);
    return context;
  };
  return lines.flatMap((line, index) => {
    const lineText = cells(line.map(({ name }) => name));
    return line.map((entry, column) => {
      const left = line[column - 1];
      const label = isField(entry.node.role) && left && !left.isControl ? left.name : '';
      const context = entry.container ? contextOf(entry.container) : lineText;
      return { ...entry, name: entry.name || label, line: index, context };
    });
  });
}

function cells(names: string[]): string {
  return clip(names.filter(Boolean).join('\t'), MAX_CONTEXT);
}
