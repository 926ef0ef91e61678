import { clip } from '../contract/describe.js';
import type { Element, Observation } from '../contract/observation.js';

const MOST_OPTIONS = 25;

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

function controlLine({ role, name, ref, value, states = [], options, href }: Element, pageUrl = ''): string {
  const more = (options?.length ?? 0) - MOST_OPTIONS;
  const origin = URL.canParse(pageUrl) ? new URL(pageUrl).origin : '';
  const link = href?.startsWith(`${origin}/`) ? href.slice(origin.length) : href;
  return [
    `${role} ${quote(name, 150)} [ref=${ref}]`,
    value && `value=${quote(value, 300)}`,
    ...states.map(withoutRefs),
    options &&
      `options=[${options
        .slice(0, MOST_OPTIONS)
        .map((option) => quote(option, 60))
        .join(',')}${more > 0 ? `, ${more} more` : ''}]`,
    // An address is worth its tokens only where the name says little.
    link && name.length < 3 && `href=${quote(link, 80)}`,
  ]
    .filter(Boolean)
    .join(' ');
}

/** Controls get a line each. Texts that stand side by side share one, and the rest of their row is indented under it. */
function linesOf(elements: Element[], pageUrl: string | undefined): string[] {
  const lines: string[] = [];
  elements.forEach((element, index) => {
    const before = elements[index - 1];
    const continues = element.line !== undefined && element.line === before?.line;
    const text = quote(element.name, 600);
    if (element.ref) lines.push((continues ? '  ' : '') + controlLine(element, pageUrl));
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
export function listElements({ elements = [], size, url, beyond }: Observation, tokens: number): string {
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
    const lines = linesOf(choice.elements, url);
    shown = fit(lines, tokens);
    omitted = choice.omitted;
    if (shown.length === lines.length) break;
    omitted = `The text of this view and its last ${lines.length - shown.length} controls are left out`;
  }
  const screens = (pixels: number): string => `${Math.max(0.1, pixels / size.height).toFixed(1)} screens`;
  return [
    beyond?.above ? `(The page goes on for ${screens(beyond.above)} above.)` : '',
    ...shown,
    omitted && `(${omitted}, for length. Scroll, or use read.)`,
    beyond?.below ? `(The page goes on for ${screens(beyond.below)} below.)` : '',
  ]
    .filter(Boolean)
    .join('\n');
}
