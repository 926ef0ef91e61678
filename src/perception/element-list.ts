import { clip } from '../contract/describe.js';
import type { Box, Size } from '../contract/geometry.js';
import type { Element, Observation } from '../contract/observation.js';
import { scalePoint, visiblePart } from './coordinates.js';

const MOST_OPTIONS = 25;
/** What is left between links. */
const PUNCTUATION = /^[.,;:|·•()[\] ]+$/;

/** Errs on the high side for the usual tokenizers, at a hundredth of the cost of running one. */
export function estimateTokens(text: string): number {
  return text.match(/[A-Z]?[a-z]{1,7}|[A-Z]{1,3}|\d{1,3}|[!-/:-@[-`{-~]{1,2}\n?|[^ ]/g)?.length ?? 0;
}

/** A page must not be able to write something that reads as an element. */
export function withoutRefs(text: string): string {
  return text.replaceAll(/\[(?=ref=)/gi, '(');
}

function quote(text: string, length: number): string {
  return withoutRefs(JSON.stringify(clip(text, length)));
}

/** What a line needs to know of the screen. `space` is the model's range of coordinates. */
type Screen = Pick<Observation, 'url' | 'size'> & { space?: Size };

function middleOf(box: Box, { size, space }: Screen): string | undefined {
  const part = visiblePart(box, size);
  if (!part || !space) return undefined;
  const { x, y } = scalePoint({ x: part.x + part.width / 2, y: part.y + part.height / 2 }, size, space);
  return `at=${Math.round(x)},${Math.round(y)}`;
}

function shortLink(href: string, { url = '' }: Screen): string {
  const origin = URL.canParse(url) ? new URL(url).origin : '';
  return href.startsWith(`${origin}/`) ? href.slice(origin.length) : href;
}

function controlLine({ role, name, ref, box, value, states = [], options, href }: Element, screen: Screen): string {
  const more = (options?.length ?? 0) - MOST_OPTIONS;
  return [
    `${role} ${quote(name, 150)} [ref=${ref}]`,
    value && `value=${quote(value, 300)}`,
    ...states.filter((state) => state !== 'behind').map(withoutRefs),
    options &&
      `options=[${options
        .slice(0, MOST_OPTIONS)
        .map((option) => quote(option, 60))
        .join(',')}${more > 0 ? `, ${more} more` : ''}]`,
    // An address is worth its tokens only where the name says little.
    href && name.length < 3 && `href=${quote(shortLink(href, screen), 80)}`,
    // Only its place ties a nameless control to the screenshot.
    name === '' && middleOf(box, screen),
  ]
    .filter(Boolean)
    .join(' ');
}

/** Controls get a line each. Texts that stand side by side share one, and the rest of their row is indented under it. */
function linesOf(all: Element[], screen: Screen): string[] {
  const elements = all.filter(({ ref, name }) => ref || !PUNCTUATION.test(name));
  const lines: string[] = [];
  elements.forEach((element, index) => {
    const before = elements[index - 1];
    const continues = element.line !== undefined && element.line === before?.line;
    const text = quote(element.name, 600);
    if (element.ref) lines.push((continues ? '  ' : '') + controlLine(element, screen));
    else if (continues && !before?.ref) lines.push(`${lines.pop()} | ${text}`);
    else lines.push(`${continues ? '  ' : ''}${element.role} ${text}`);
  });
  return lines;
}

function fit(lines: string[], tokens: number): string[] {
  let left = tokens;
  const over = lines.findIndex((line) => (left -= estimateTokens(`${line}\n`)) < 0);
  return over < 0 ? lines : lines.slice(0, over);
}

/** The elements, one a line. What does not fit the tokens goes in this order: off-screen things, text, the last controls. */
export function listElements(
  { elements: all = [], size, url, beyond }: Observation,
  tokens: number,
  space?: Size,
): string {
  const inFront = all.filter(({ states }) => !states?.includes('behind'));
  // An overlay with no control of its own, such as a loading veil, is no reason to hide the page.
  const elements = inFront.some(({ ref, states }) => ref && !states?.includes('offscreen')) ? inFront : all;
  const visible = elements.filter(({ box }) => box.y + box.height > 0 && box.y < size.height);
  const terse = visible.map((element) => (element.ref ? element : { ...element, name: clip(element.name, 60) }));
  const controls = visible.filter((element) => element.ref);
  const choices = [
    { elements, omitted: '' },
    { elements: visible, omitted: '' },
    { elements: terse, omitted: 'Long texts are shortened' },
    { elements: controls, omitted: 'The text of this view is left out' },
  ];
  let shown: string[] = [];
  let omitted = '';
  for (const choice of choices) {
    const lines = linesOf(choice.elements, { url, size, space });
    shown = fit(lines, tokens);
    omitted = choice.omitted;
    if (shown.length === lines.length) break;
    omitted = `The text of this view and its last ${lines.length - shown.length} controls are left out`;
  }
  const screens = (pixels: number): string => `${Math.max(0.1, pixels / size.height).toFixed(1)} screens`;
  return [
    elements.length < all.length && '(A dialog or menu is open. The page behind it is left out until it is closed.)',
    beyond?.above ? `(The page goes on for ${screens(beyond.above)} above.)` : '',
    ...shown,
    omitted && `(${omitted}, for length. Scroll, or use read.)`,
    beyond?.below ? `(The page goes on for ${screens(beyond.below)} below.)` : '',
  ]
    .filter(Boolean)
    .join('\n');
}
