import type { Point, Size } from '../contract/geometry.js';
import type { Coordinates, Model } from '../contract/model.js';
import { fitWithin, scalePoint, spaceFor } from '../perception/coordinates.js';
import type { Mark, Turn, View } from './engine.js';

/** A provider that shrinks an image does not say so, and the model then answers in the pixels of the smaller one. */
function unscaledLimit({ provider, name }: Model, { width, height }: Size): Size {
  const shrinksEarly = provider === 'anthropic' || /claude|gpt-4|gpt-5(\.1)?(-|$)/.test(name);
  const [long, short] = shrinksEarly ? [1568, 768] : [2048, 1216];
  return width >= height ? { width: long, height: short } : { width: short, height: long };
}

/** The view of a model that writes its points as text. Its own `coordinates` outrank the engine's. */
export function textView(model: Model, usual: Coordinates, screenshot: Size, screen: Size): View {
  const coordinates =
    model.coordinates?.kind === usual.kind ? { ...usual, ...model.coordinates } : (model.coordinates ?? usual);
  if (coordinates.kind !== 'smart-resize') {
    // A grid does not change with the image, so it can have a dense screen's extra pixels.
    const whole = coordinates.kind === 'pixels' ? fitWithin(screenshot, screen) : screenshot;
    const image = fitWithin(whole, unscaledLimit(model, whole));
    return { image, space: spaceFor(coordinates, image) };
  }
  const space = spaceFor(coordinates, screenshot);
  const uncapped = spaceFor({ ...coordinates, maxPixels: Number.POSITIVE_INFINITY }, screenshot);
  // An image over the cap is shrunk here, so a server with a higher cap arrives at the same size.
  const isCapped = space.width !== uncapped.width || space.height !== uncapped.height;
  return { image: isCapped ? space : { width: screenshot.width, height: screenshot.height }, space };
}

/** Tells a general model what its coordinates mean. */
export function describeSpace({ space }: View): string {
  const [width, height] = [space.width, space.height].map((side) => Number(side.toFixed(2)));
  return `The top left corner of the screen is (0, 0) and the bottom right corner is (${width}, ${height}).`;
}

/** The middle of a numbered box, in the model's space. */
export function markCentre({ box }: Mark, { observation, view }: Pick<Turn, 'observation' | 'view'>): Point {
  const centre = { x: box.x + Math.floor(box.width / 2), y: box.y + Math.floor(box.height / 2) };
  return scalePoint(centre, observation.size, view.space);
}

/** Numbers in the model's space, as `(x, y)`: whole ones, unless the space is too small for that. */
export function describePair({ space }: View, ...numbers: number[]): string {
  return `(${numbers.map((number) => number.toFixed(space.width > 100 ? 0 : 3)).join(', ')})`;
}
