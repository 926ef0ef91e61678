import { distance } from 'fastest-levenshtein';
import type { Locator } from '../contract/action.js';
import { clip, describeElement } from '../contract/describe.js';
import type { Element } from '../contract/observation.js';
import { escapeRegExp, wholeValue } from '../contract/whole-value.js';
import { fitsWildcard, fold } from '../contract/wildcard.js';

/** In a locator's name, stands for one `NUMBER`. */
export const ANY_NUMBER = '[0-9]*';
/** A count, an amount, an id, or a date or time in digits. */
export const NUMBER = /(?<!\d[.,:/-]?)\d+(?:[.,:/-]\d+)*(?![.,:/-]?\d)/g;

/** A name with `\*` in it is no pattern: that stands for a star. One with `ANY_NUMBER` has no other wildcard. */
export function fitsName(text: string, name: string): boolean {
  if (name.includes('\\*')) return fold(text) === fold(name.replaceAll('\\*', '*'));
  if (!name.includes(ANY_NUMBER)) return fitsWildcard(text, name);
  return new RegExp(`^${fold(name).split(ANY_NUMBER).map(escapeRegExp).join(NUMBER.source)}$`).test(fold(text));
}

function hasCell({ context = '' }: Element, wanted: string): boolean {
  return fold(wanted) !== '' && context.split('\t').some((cell) => fold(cell) === fold(wanted));
}

/** The elements that a locator names. */
export function matchLocator({ name, within, cells = [] }: Locator, sameRole: Element[]): Element[] {
  const named = sameRole.filter(
    (element) => fitsName(element.name, name) && cells.every((cell) => hasCell(element, cell)),
  );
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
