import type { Size } from '../contract/geometry.js';
import type { Part } from '../contract/message.js';
import type { Model } from '../contract/model.js';
import type { Observation } from '../contract/observation.js';
import { fitWithin, spaceFor } from '../perception/coordinates.js';
import { listElements, withoutRefs } from '../perception/element-list.js';
import type { ImageRef } from '../contract/blob.js';
import type { View } from './engine.js';
import { screenFacts } from './feedback.js';
import { fence } from './untrusted.js';

// How engines that read the element list see the screen.

/** With the prompt and the history, this keeps a request under 4,000 tokens of text. */
const TREE_TOKENS = 2400;

/** No provider shrinks an image of this size, so points on it mean what they say. */
export function pageView(model: Model, screenshot: Size): View {
  const isPortrait = screenshot.height > screenshot.width;
  const image = fitWithin(screenshot, isPortrait ? { width: 768, height: 1366 } : { width: 1366, height: 768 });
  return { image, space: model.coordinates ? spaceFor(model.coordinates, image) : image };
}

/** A user message: the sections, the current screen, its screenshot. Only the screen's elements read as elements. */
export function pageParts(
  sections: (string | false | undefined)[],
  observation: Observation,
  image: ImageRef | undefined,
  { treeTokens = TREE_TOKENS, space }: { treeTokens?: number; space?: Size } = {},
): Part[] {
  const screen = [...screenFacts(observation).map(withoutRefs), listElements(observation, treeTokens, space)].join(
    '\n',
  );
  const text = [withoutRefs(sections.filter(Boolean).join('\n\n')), `The screen now:\n${fence(screen)}`].join('\n\n');
  return [{ type: 'text', text }, ...(image ? [{ type: 'image', image } as const] : [])];
}
