import type { Locator, Target } from '../../contract/action.js';
import { centreOf, type Point } from '../../contract/geometry.js';
import type { Element } from '../../contract/observation.js';
import type { Recording } from '../../contract/recipe.js';
import type { Step } from '../../contract/step.js';
import { fold } from '../../contract/wildcard.js';
import { ANY_NUMBER, fitsName, NUMBER } from '../../perception/locator.js';
import { cutPatch, fitsElsewhere } from '../../perception/patch.js';
import { type Inputs, isTemplated, literalOf, mapLiteral, placeholdersIn } from './inputs.js';

/** What a click on these does depends on the point, which a name does not give. */
const SURFACES = ['canvas', 'slider', 'scrollbar', 'application', 'document', 'window', 'generic'];

/** A number in the name of one of these is what was chosen. */
const CHOICES = ['radio', 'checkbox', 'switch', 'option', 'menuitemradio', 'menuitemcheckbox', 'gridcell'];

/** The words of a template that hold an input, each whole: `INV-{{number}}`. */
function tokensIn(template: string): string[] {
  const tokens = template.match(/(?:\{\{[^{}]*\}\}|\S)+/g) ?? [];
  return tokens.filter(isTemplated).map((token) => token.replace(/[,.;:]$/, ''));
}

/**
 * An input in the element's row always becomes part of its locator, even if the element is the only one of its name:
 * the next row's search may show another record's button, and nothing else.
 */
function surroundings({ name, context = '', namesakes = 1 }: Element, inputs: Inputs): Partial<Locator> | undefined {
  const named = placeholdersIn(inputs.inLabel(name));
  const cells = context
    .split('\t')
    .map((cell) => cell.trim())
    .filter((cell) => cell !== '' && fold(cell) !== fold(name));
  const keyed = cells.map((cell) => inputs.inLabel(cell)).filter(isTemplated);
  const whole = [...new Set(keyed.filter((cell) => literalOf(cell).trim() === ''))];
  const known = [...whole.flatMap(placeholdersIn), ...(namesakes > 1 ? [] : named)];
  const within = keyed.flatMap(tokensIn).find((token) => placeholdersIn(token).some((input) => !known.includes(input)));
  if (whole.length > 0 || within) return { cells: whole.length > 0 ? whole : undefined, within };
  if (namesakes <= 1) return {};
  inputs.distrustLabel(cells.join(' | '));
  // The later cells of a row mostly hold what changes, such as its status.
  return cells[0] ? { cells: cells.slice(0, 1) } : undefined;
}

export function locatorOf(element: Element | undefined, inputs: Inputs, byRef = false): Locator | undefined {
  // A clickable box that was chosen whole, and has a name of its own, is as good as a button.
  const isButton = byRef && element?.role === 'generic' && element.name !== '' && element.namesakes === 1;
  if (!element || (SURFACES.includes(element.role) && !isButton)) return undefined;
  const around = surroundings(element, inputs);
  const isKnown = element.name !== '' || element.namesakes === 1 || around?.within || around?.cells;
  if (!around || !isKnown) return undefined;
  const name = inputs.inLabel(element.name);
  inputs.distrustLabel(`${name} | ${around.within ?? ''}`);
  return { role: element.role, name: name.replaceAll('*', '\\*'), ...around };
}

/** A short number after a word is mostly part of a label: `Page 2`, `Q3`, `Form 1099`. */
function isLabelNumber(number: string, before: string): boolean {
  return /^\d{1,4}$/.test(number) && /\p{L} ?$/u.test(before);
}

/**
 * The locator with any number in place of the counts, amounts, dates and ids in its name, which the next row will not
 * have. They stay if the task gives them, or if they tell the element from another on its screen.
 */
function withOpenNumbers(locator: Locator, { ref }: Element, screen: Element[], inputs: Inputs): Locator {
  const own = screen.find((element) => ref && element.ref === ref);
  if (!own || CHOICES.includes(locator.role) || locator.name.includes('*')) return locator;
  const hasInputRow = isTemplated([locator.cells, locator.within].join());
  const followsInput = hasInputRow || isTemplated(locator.name);
  if (!followsInput && !/\p{L}/u.test(locator.name)) return locator;
  const name = mapLiteral(locator.name, (text) =>
    text.replaceAll(NUMBER, (number, offset: number) =>
      inputs.namesNumber(number) || (!followsInput && isLabelNumber(number, text.slice(0, offset)))
        ? number
        : ANY_NUMBER,
    ),
  );
  const rivals = screen.filter(
    (other) => other !== own && other.role === own.role && (!hasInputRow || other.line === own.line),
  );
  return rivals.some((other) => fitsName(inputs.inLabel(other.name), name)) ? locator : { ...locator, name };
}

/** A target that can be found again: the element that was hit, or else the pixels around the point. */
export async function recordTarget(
  written: Target,
  hit: { element?: Element; point?: Point; step: Step },
  inputs: Inputs,
  recording: Recording,
): Promise<Target | undefined> {
  if ('dx' in written) return written;
  const locator = locatorOf(hit.element, inputs, 'ref' in written);
  if (locator && hit.element) {
    if (!/\d/.test(literalOf(locator.name))) return locator;
    const { elements = [] } = await recording.observation(hit.step);
    return withOpenNumbers(locator, hit.element, elements, inputs);
  }
  if ('text' in written) {
    const text = inputs.inLabel(written.text);
    inputs.distrustLabel(text);
    return { text };
  }
  const point = hit.point ?? ('x' in written ? written : hit.element && centreOf(hit.element.box));
  const screenshot = point && (await recording.screenshot(hit.step));
  if (!point || !screenshot) return undefined;
  const target = {
    x: Math.round(point.x),
    y: Math.round(point.y),
    patch: await cutPatch(screenshot, hit.step.size, point),
  };
  // Alike controls have alike pixels, so only the place would tell this row's from another's.
  const hasNamesakes = (hit.element?.namesakes ?? 1) > 1 && hit.element?.name && !hit.element.href;
  if (hasNamesakes || (await fitsElsewhere(screenshot, hit.step.size, target))) inputs.pinAll();
  return target;
}
