import type { Action, Target } from '../contract/action.js';
import { ActionError } from '../contract/errors.js';
import type { Box, Point, Size } from '../contract/geometry.js';
import type { Coordinates } from '../contract/model.js';
import { targetsOf, withTargets } from '../contract/targets.js';

/** A model that aims at an edge overshoots by this part of the screen. Further out, it uses another space. */
const EDGE_TOLERANCE = 0.02;
/** Qwen2-VL's image processor, which ScaleCUA and UI-TARS inherit, cuts an image into squares of this side. */
const PATCH = 28;
const DEFAULT_MIN_PIXELS = 3136;
const DEFAULT_MAX_PIXELS = 2_109_744;

function clamp(value: number, low: number, high: number): number {
  return Math.min(Math.max(value, low), high);
}

export function scalePoint({ x, y }: Point, from: Size, to: Size): Point {
  return { x: (x * to.width) / from.width, y: (y * to.height) / from.height };
}

/** The same area of the screen in another space, unrounded. */
export function scaleBox(box: Box, from: Size, to: Size): Box {
  const extent = scalePoint({ x: box.width, y: box.height }, from, to);
  return { ...scalePoint(box, from, to), width: extent.x, height: extent.y };
}

/** The part of a box that lies on the screen, if any does. */
export function visiblePart(box: Box, screen: Size): Box | undefined {
  const x = Math.max(box.x, 0);
  const y = Math.max(box.y, 0);
  const width = Math.min(box.x + box.width, screen.width) - x;
  const height = Math.min(box.y + box.height, screen.height) - y;
  return width > 0 && height > 0 ? { x, y, width, height } : undefined;
}

/** The whole pixels of an image that cover a box: at least one, and none outside the image. */
export function wholePixels(box: Box, image: Size): Box {
  const x = clamp(Math.round(box.x), 0, image.width - 1);
  const y = clamp(Math.round(box.y), 0, image.height - 1);
  const right = clamp(Math.round(box.x + box.width), x + 1, image.width);
  const bottom = clamp(Math.round(box.y + box.height), y + 1, image.height);
  return { x, y, width: right - x, height: bottom - y };
}

function rangeOf({ width, height }: Size): string {
  return `x runs from 0 to ${width}, y to ${height}`;
}

function outside(what: string, space: Size): ActionError {
  return new ActionError(`${what} is outside the screen: ${rangeOf(space)}.`);
}

export function pointToDevice(point: Point, space: Size, screen: Size): Point {
  const isInside = (value: number, side: number): boolean => Math.abs(value / side - 0.5) <= 0.5 + EDGE_TOLERANCE;
  if (!isInside(point.x, space.width) || !isInside(point.y, space.height))
    throw outside(`The point (${point.x}, ${point.y})`, space);
  // Taken as they stand, fractions of the screen would all land in its top left corner.
  if (space.width > 100 && [point.x, point.y].every((value) => value > 0 && value < 1))
    throw new ActionError(`(${point.x}, ${point.y}) are fractions, but ${rangeOf(space)}.`);
  const { x, y } = scalePoint(point, space, screen);
  return { x: clamp(Math.round(x), 0, screen.width - 1), y: clamp(Math.round(y), 0, screen.height - 1) };
}

function offsetToDevice({ dx, dy }: { dx: number; dy: number }, space: Size, screen: Size): { dx: number; dy: number } {
  const { x, y } = scalePoint({ x: dx, y: dy }, space, screen);
  // Adding 0 turns -0 into 0.
  return { dx: Math.round(x) + 0, dy: Math.round(y) + 0 };
}

function targetToDevice(target: Target, space: Size, screen: Size): Target {
  if ('x' in target) return { ...target, ...pointToDevice(target, space, screen) };
  return 'dx' in target ? offsetToDevice(target, space, screen) : target;
}

/** Moves every position and distance in an action from the model's space to the device's. Throws `ActionError`. */
export function toDevice(action: Action, space: Size, screen: Size): Action {
  const targets = targetsOf(action).map((target) => targetToDevice(target, space, screen));
  const aimed = withTargets(action, targets);
  if (aimed.type === 'drag' && aimed.via)
    return { ...aimed, via: aimed.via.map((point) => pointToDevice(point, space, screen)) };
  if (aimed.type === 'scroll' && aimed.unit === 'pixel') return { ...aimed, ...offsetToDevice(aimed, space, screen) };
  if (aimed.type !== 'zoom') return aimed;
  const region = visiblePart(aimed.region, space);
  if (!region) throw outside('The region is empty or', space);
  return { ...aimed, region: wholePixels(scaleBox(region, space, screen), screen) };
}

/** The largest size of the same shape that fits the limit. It never enlarges. */
export function fitWithin(size: Size, limit: Size): Size {
  const scale = Math.min(1, limit.width / size.width, limit.height / size.height);
  return { width: Math.max(1, Math.round(size.width * scale)), height: Math.max(1, Math.round(size.height * scale)) };
}

/** Python's `round`: a tie goes to the even neighbour. */
export function roundHalfEven(value: number): number {
  const rounded = Math.round(value);
  return rounded - value === 0.5 && rounded % 2 !== 0 ? rounded - 1 : rounded;
}

/** The size that the model's server gives an image. The order of operations is the server's, down to the last bit. */
function smartResize({ width, height }: Size, minPixels: number, maxPixels: number): Size {
  const inPatches = (count: (side: number) => number): Size => ({
    width: Math.max(1, count(width)) * PATCH,
    height: Math.max(1, count(height)) * PATCH,
  });
  const nearest = inPatches((side) => roundHalfEven(side / PATCH));
  const area = nearest.width * nearest.height;
  if (area > maxPixels) return inPatches((side) => Math.floor(side / Math.sqrt((width * height) / maxPixels) / PATCH));
  if (area < minPixels) return inPatches((side) => Math.ceil((side * Math.sqrt(minPixels / (width * height))) / PATCH));
  return nearest;
}

/** The range of a model's coordinates over an image. A grid with no height has the image's shape. */
export function spaceFor(coordinates: Coordinates, image: Size): Size {
  switch (coordinates.kind) {
    case 'pixels':
      return { width: image.width, height: image.height };
    case 'grid':
      return {
        width: coordinates.width,
        height: coordinates.height ?? (coordinates.width * image.height) / image.width,
      };
    case 'smart-resize':
      return smartResize(
        image,
        coordinates.minPixels ?? DEFAULT_MIN_PIXELS,
        coordinates.maxPixels ?? DEFAULT_MAX_PIXELS,
      );
  }
}
