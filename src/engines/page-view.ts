import type { ImageRef } from '../contract/blob.js';
import type { Size } from '../contract/geometry.js';
import type { Part } from '../contract/message.js';
import type { Model } from '../contract/model.js';
import type { Observation } from '../contract/observation.js';
import { paragraphs } from '../contract/wording.js';
import { fitWithin, spaceFor } from '../perception/coordinates.js';
import { estimateTokens, listElements, withoutRefs } from '../perception/element-list.js';
import type { LogEntry, View } from './engine.js';
import { recap, screenFacts } from './feedback.js';
import { fence } from './untrusted.js';

// How engines that read the element list see the screen.

/** With the system prompt, this keeps a request under 4,000 tokens of text. */
const MESSAGE_TOKENS = 3000;
/** The elements get what the rest of the message leaves, within these bounds. */
const TREE_TOKENS = { least: 1200, most: 2400 };

/** No provider shrinks an image of this size, so points on it mean what they say. */
export function pageView(model: Model, screenshot: Size): View {
  const isPortrait = screenshot.height > screenshot.width;
  const image = fitWithin(screenshot, isPortrait ? { width: 768, height: 1366 } : { width: 1366, height: 768 });
  return { image, space: model.coordinates ? spaceFor(model.coordinates, image) : image };
}

/** The latest steps that fit, so that a request is no larger at step 500 than at step 50. */
export function stepsThatFit(log: LogEntry[], tokens: number): LogEntry[] {
  const steps = [...log];
  while (steps.length > 1 && estimateTokens(recap(steps)) > tokens) steps.shift();
  return steps;
}

/** A user message: the sections, the current screen, its screenshot. Only the screen's elements read as elements. */
export function pageParts(
  sections: (string | false | undefined)[],
  observation: Observation,
  image: ImageRef | undefined,
  { treeTokens, space }: { treeTokens?: number; space?: Size } = {},
): Part[] {
  const told = withoutRefs(paragraphs(...sections));
  const facts = screenFacts(observation).map(withoutRefs);
  const left = MESSAGE_TOKENS - estimateTokens([told, ...facts].join('\n'));
  const tokens = treeTokens ?? Math.min(TREE_TOKENS.most, Math.max(TREE_TOKENS.least, left));
  const text = `${told}\n\nThe screen now:\n${fence([...facts, listElements(observation, tokens, space)].join('\n'))}`;
  return [{ type: 'text', text }, ...(image ? [{ type: 'image', image } as const] : [])];
}
