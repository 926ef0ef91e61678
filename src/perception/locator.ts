import { distance } from 'fastest-levenshtein';
import type { Locator } from '../contract/action.js';
import { clip, describeElement } from '../contract/describe.js';
import type { Element } from '../contract/observation.js';
import { wholeValue } from '../contract/whole-value.js';
import { fitsWildcard, fold } from '../contract/wildcard.js';

/** A name with `\*` in it is no pattern: that stands for a star. */
function hasName(element: Element, name: string): boolean {
  return name.includes('\\*')
    ? fold(element.name) === fold(name.replaceAll('\\*', '*'))
    : fitsWildcard(element.name, name);
}

function hasCell({ context = '' }: Element, wanted: string): boolean {
  return fold(wanted) !== '' && context.split('\t').some((cell) => fold(cell) === fold(wanted));
}

/** The elements that a locator names. */
export function matchLocator({ name, within, cells = [] }: Locator, sameRole: Element[]): Element[] {
  const named = sameRole.filter((element) => hasName(element, name) && cells.every((cell) => hasCell(element, cell)));
  if (within === undefined) return named;
  // An empty input must not stand for any row.
  if (fold(within) === '') return [];
  return named.filter(({ context = '' }) => wholeValue(fold(within)).test(fold(context)));
}

/** What stands where a locator's element was expected, for the message that says it is missing. */
export function describeNearest(locator: Locator, sameRole: Element[]): string {
  if (sameRole.length === 0) return `no ${locator.role} at all`;
  return sameRole
    .map((element) => ({ element, rank: distance(fold(element.name), fold(locator.name)) }))
    .sort((a, b) => a.rank - b.rank)
    .slice(0, 4)
    .map(({ element }) => {
      const context =
        (locator.within || locator.cells) && element.context
          ? ` within ${JSON.stringify(clip(fold(element.context), 60))}`
          : '';
      return describeElement(element) + context;
    })
    .join(', ');
}
