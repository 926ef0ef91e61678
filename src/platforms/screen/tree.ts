import type { Box } from '../../contract/geometry.js';
import type { Element } from '../../contract/observation.js';

export const MAX_NODES = 5000;
export const MAX_DEPTH = 100;
export const TOO_MANY_NODES = `The accessibility tree was cut at ${MAX_NODES} nodes or ${MAX_DEPTH} levels.`;
export const PASSWORD = 'type=password';

/** A node of a platform's accessibility tree, under its ARIA role. */
export interface TreeNode {
  /** The platform's name for this very object, if it has one. */
  id?: string;
  role: string;
  name: string;
  /** Absent when it is not being shown. */
  box?: Box;
  value?: string;
  states: string[];
  native: NonNullable<Element['native']>;
  children: TreeNode[];
}

export interface TreeWindow {
  root: TreeNode;
  /** It is known to lie above every window that follows it. */
  stacked: boolean;
}

export interface Tree {
  windows: TreeWindow[];
  /** Why some or all of it is missing. */
  cut?: string;
}

export function statesOf(flags: Record<string, boolean>): string[] {
  return Object.keys(flags).filter((state) => flags[state]);
}

/** Where the stacking order is not known, only the active window is sure to be in front. */
export function activeFirst(windows: TreeWindow[]): TreeWindow[] {
  return windows.toSorted((a, b) => Number(b.stacked) - Number(a.stacked));
}
