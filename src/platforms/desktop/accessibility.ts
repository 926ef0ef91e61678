import { setTimeout as delay } from 'node:timers/promises';
import { App, type Element as Accessible } from '@crowecawcaw/xa11y';
import { messageOf } from '../../contract/errors.js';
import type { Box } from '../../contract/geometry.js';
import { ariaRole } from '../screen/roles.js';
import {
  activeFirst,
  MAX_DEPTH,
  MAX_NODES,
  PASSWORD,
  statesOf,
  TOO_MANY_NODES,
  type Tree,
  type TreeNode,
  type TreeWindow,
} from '../screen/tree.js';
import type { XWindow } from './x-server.js';

const TIME_CAP_MS = 10_000;
/** GTK gives the items of a closed menu a position near the lowest integer. */
const NOWHERE = -100_000;
const SLACK = 16;
const NO_TREE = 'The window in front offers no accessibility tree. Go by the screenshot.';

interface Placed {
  /** Absent for a window whose application offers no tree. */
  accessible?: Accessible;
  xWindow?: XWindow;
  stacked: boolean;
}

function rawText(accessible: Accessible, name: string): string {
  const value = accessible.raw[name];
  return typeof value === 'string' ? value : '';
}

function nodeOf(accessible: Accessible, scale: number): TreeNode {
  const tag = (rawText(accessible, 'atspi_role') || rawText(accessible, 'ax_role') || accessible.role).replaceAll(
    ' ',
    '-',
  );
  const isPassword = tag === 'password-text' || rawText(accessible, 'ax_subrole') === 'AXSecureTextField';
  const { bounds, stableId, checked, expanded } = accessible;
  return {
    id: stableId === null ? undefined : `${accessible.pid}${stableId}`,
    role: ariaRole([tag, accessible.role], accessible.editable),
    name: accessible.name ?? '',
    value: isPassword ? undefined : (accessible.value ?? undefined),
    box: bounds ? scaled(bounds, scale) : undefined,
    states: statesOf({
      disabled: !accessible.enabled,
      focused: accessible.focused,
      checked: checked === 'on',
      mixed: checked === 'mixed',
      selected: accessible.selected,
      expanded: expanded === true,
      required: accessible.required,
      [PASSWORD]: isPassword,
    }),
    native: { tag, class: rawText(accessible, 'class_name'), description: accessible.description ?? '' },
    children: [],
  };
}

function scaled({ x, y, width, height }: Box, scale: number): Box {
  return { x: x * scale, y: y * scale, width: width * scale, height: height * scale };
}

function isShown({ visible, bounds }: Accessible): boolean {
  return visible && (bounds?.x ?? 0) > NOWHERE;
}

/** On a HiDPI display xa11y gives logical units, while X takes input in pixels. */
function unitScale(window: Accessible, xWindow: XWindow): number {
  const ratio = xWindow.box.width / (window.bounds?.width || xWindow.box.width);
  return ratio < 1.2 ? 1 : Math.round(ratio * 4) / 4;
}

/** With GDK_SCALE, what GTK says of a window's content is smaller again, by a whole factor. The content fills it. */
function contentScale(content: Accessible[], { box }: XWindow, unit: number): number {
  const fills = (scale: number): boolean =>
    content.some(({ bounds }) => {
      const { x, width } = scaled(bounds ?? { ...box, width: 0 }, scale);
      return x >= box.x - SLACK && x + width <= box.x + box.width + SLACK && width > box.width * 0.7;
    });
  return [unit, unit * 2, unit * 3].find(fills) ?? unit;
}

/** Pairs X's windows with accessible ones. The bus can also carry applications of other displays, which drop out. */
function inStackingOrder(accessibles: Accessible[], xWindows: XWindow[]): Placed[] {
  const left = new Set(accessibles);
  const take = (fits: (accessible: Accessible) => boolean): Accessible | undefined => {
    const found = [...left].find(fits);
    if (found) left.delete(found);
    return found;
  };
  const isManaged = (accessible: Accessible): boolean => rawText(accessible, 'atspi_role') !== 'window';
  const byTitle = xWindows.map(({ pid, title }) => take((one) => one.pid === pid && one.name === title));
  const placed = xWindows.map((xWindow, index): Placed => {
    const accessible =
      byTitle[index] ??
      take((one) => one.pid === xWindow.pid && isManaged(one)) ??
      take((one) => one.name === xWindow.title && !xWindows.some(({ pid }) => pid === one.pid));
    return { accessible, xWindow, stacked: true };
  });
  // What the window manager does not know of is a menu or a tooltip, and lies on top.
  const popups = [...left].flatMap((accessible): Placed[] =>
    !isManaged(accessible) && xWindows.some(({ pid }) => pid === accessible.pid) ? [{ accessible, stacked: true }] : [],
  );
  return [...popups, ...placed];
}

/** Reads what is shown on the desktop, the front window first, until it has taken too long or grown too big. */
export async function readTree(xWindows: XWindow[] | undefined): Promise<Tree> {
  const tooLate = delay(TIME_CAP_MS, undefined, { ref: false });
  let cut: string | undefined;
  let count = 0;
  const inTime = async <Item>(items: Promise<Item[]>): Promise<Item[]> => {
    // An application can close a widget, or hang, while it is being read.
    const found = await Promise.race([tooLate, items.catch((): Item[] => [])]);
    if (!found) cut = `The accessibility tree was cut after ${TIME_CAP_MS / 1000} s.`;
    return found ?? [];
  };
  const read = async (accessible: Accessible, scale: number, depth = 0): Promise<TreeNode> => {
    const node = nodeOf(accessible, scale);
    if (++count > MAX_NODES || depth > MAX_DEPTH) cut = TOO_MANY_NODES;
    if (cut) return node;
    const children = (await inTime(accessible.children())).filter(isShown);
    return { ...node, children: await Promise.all(children.map((child) => read(child, scale, depth + 1))) };
  };

  let unavailable: string | undefined;
  const apps = await inTime(
    App.list().catch((error: unknown) => {
      unavailable = `There is no accessibility tree: ${messageOf(error)}`;
      return [];
    }),
  );
  const tops = (await Promise.all(apps.map((app) => inTime(app.children())))).flat().filter(isShown);
  const placed = xWindows
    ? inStackingOrder(tops, xWindows)
    : tops.map((accessible): Placed => ({ accessible, stacked: accessible.active }));
  const scales = new Map<number | null, number>();
  const frames = new Map<Accessible, Box>();
  for (const { accessible, xWindow } of placed) {
    if (!accessible || !xWindow) continue;
    const unit = unitScale(accessible, xWindow);
    frames.set(accessible, scaled(accessible.bounds ?? xWindow.box, unit));
    if (!scales.has(accessible.pid))
      scales.set(accessible.pid, contentScale(await inTime(accessible.children()), xWindow, unit));
  }
  const windows: TreeWindow[] = [];
  for (const { accessible, xWindow, stacked } of placed) {
    const root = accessible ? await read(accessible, scales.get(accessible.pid) ?? 1) : blank(xWindow);
    // xa11y gives a menu or a tooltip the bounds of its application's main window.
    const own = accessible && xWindows ? (frames.get(accessible) ?? root.children[0]?.box) : root.box;
    windows.push({ root: { ...root, box: own }, stacked });
  }
  const isBlind = placed.length > 0 && !placed[0]?.accessible;
  return { windows: activeFirst(windows), cut: unavailable ?? cut ?? (isBlind ? NO_TREE : undefined) };
}

function blank(xWindow: XWindow | undefined): TreeNode {
  const native = { tag: 'frame', class: '', description: '' };
  return { role: 'generic', name: xWindow?.title ?? '', box: xWindow?.box, states: [], native, children: [] };
}
