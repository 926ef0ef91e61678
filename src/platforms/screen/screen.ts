import type { DeviceAction, DirectTarget } from '../../contract/action.js';
import type { Image } from '../../contract/blob.js';
import type { Point, Size } from '../../contract/geometry.js';
import type { Element } from '../../contract/observation.js';
import type { Abilities, Setup } from '../../contract/platform.js';
import type { Tree } from './tree.js';

export interface Look {
  screenshot: Image;
  /** The space in which input is taken. */
  size: Size;
}

/** Where an action's targets are on the screen as it is now. */
export interface Aim {
  size: Size;
  /** The whole pixel that a target stands for. */
  pointOf(target: DirectTarget): Point;
  /** Where the action begins: its first target, or else the pointer if there is one. */
  start?: Point;
  /** The element that is there, or that has the focus, if known. */
  element?: Element;
}

export type Perform = (secretText?: string) => Promise<string | undefined>;

/** How long the pixels are watched after an action, in milliseconds. */
export interface Pace {
  /** For a first change. */
  react: number;
  /** After the last change. */
  quiet: number;
  cap: number;
}

/** What a desktop, a phone or a VM owes. `ScreenDevice` makes a `Device` of it. */
export interface Screen {
  readonly abilities: Abilities;
  readonly pace: Pace;
  start(url: string | undefined, setup: Setup | undefined): Promise<void>;
  look(): Promise<Look>;
  tree(): Promise<Tree>;
  pointer?(): Promise<Point>;
  /** Refuses what cannot be done exactly, and sends no input. The Enter of a `submit` is planned apart. */
  plan(action: DeviceAction, aim: Aim): Promise<Perform>;
  /** Waits until the application in front has taken its input, where that can be known. */
  catchUp?(): Promise<void>;
  close(): Promise<void>;
}
