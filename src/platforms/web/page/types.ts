import type { Box, Point } from '../../../contract/geometry.js';
import type { Element } from '../../../contract/observation.js';

/** An element as its own frame sees it: `id` is local to the document, and `box` to the frame. */
export type Item = Omit<Element, 'ref'> & { id?: number };

/** A child frame. `box` is its content area, and `scale` what a CSS transform does to it. */
export interface FrameItem {
  frame: number;
  box: Box;
  scale: number;
  covered?: boolean;
}

/** The end of a wait. */
export interface Calm {
  /** False if the time ran out. */
  quiet: boolean;
  /** How many downloads links asked for. */
  downloads: number;
  /** The child frames that are on the screen. */
  frames: FrameItem[];
}

export interface Tree {
  items: (Item | FrameItem)[];
  beyond: { above: number; below: number };
  cut: boolean;
}

/** A `paced` field reacts to each character, as masks and one-digit boxes do. */
export type FieldKind = 'line' | 'lines' | 'paced' | 'picker' | 'dropdown' | 'option' | 'file' | 'readonly' | 'other';

/** What would get the input. */
export interface Hit {
  id: number;
  item?: Item;
  kind: FieldKind;
  /** What Enter would press here. */
  submits?: Item;
  url: string;
}

export interface Spot {
  hit: Hit;
  /** Absent for what is used without the pointer, such as an option. */
  point?: Point;
}

export interface Choices {
  box: Box;
  options: { id: number; name: string; selected: boolean; disabled: boolean }[];
}

export interface StoredItems {
  origin: string;
  local: Record<string, string>;
  session: Record<string, string>;
}

/** What the agent asks of the tracker, which lives among the page's own scripts. */
export type Question = 'begin' | 'busy' | 'clickable' | `ignore ${string}` | 'abandon';

/** An error of the page code whose message is meant for the model. */
export class Refusal extends Error {}
