import { distance } from 'fastest-levenshtein';
import type { Locator } from '../contract/action.js';
import { clip, describeElement } from '../contract/describe.js';
import type { Element } from '../contract/observation.js';
import { wholeValue } from '../contract/whole-value.js';
import { fitsWildcard, fold } from '../contract/wildcard.js';

/** The elements that a locator names. A cell that is exactly `within` outranks one that only contains it. */
export function matchLocator({ name, within }: Locator, sameRole: Element[]): Element[] {
  const named = sameRole.filter((element) => fitsWildcard(element.name, name));
  if (within === undefined) return named;
  const wanted = fold(within);
  const exact = named.filter(({ context = '' }) => context.split('\t').some((cell) => fold(cell) === wanted));
  return exact.length > 0 ? exact : named.filter(({ context = '' }) => wholeValue(wanted).test(fold(context)));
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
        locator.within && element.context ? ` within ${JSON.stringify(clip(fold(element.context), 60))}` : '';
      return describeElement(element) + context;
    })
    .join(', ');
}
