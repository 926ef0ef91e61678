import { describeInContext, faceOf } from './describe.js';
import { frameItem, isFrame, isShown, matches, queryDeep, squeeze } from './dom.js';
import { isInputButton, legible, nameOf, roleOf } from './roles.js';
import type { FrameItem, Item } from './types.js';

const MAX_FOUND = 5000;
const MAX_COUNTED = 15_000;
const COUNT_BUDGET_MS = 25;
const TAGS: Record<string, string> = {
  link: 'a,area',
  button: 'button,input,summary',
  textbox: 'input,textarea,[contenteditable]',
  combobox: 'input,select',
  listbox: 'select',
  option: 'option',
  heading: 'h1,h2,h3,h4,h5,h6',
  img: 'img',
  form: 'form',
  dialog: 'dialog',
  generic: 'body *',
  text: 'body *',
};

export function hasOwnText(element: Element): boolean {
  return [...element.childNodes].some((node) => node instanceof Text && node.data.trim() !== '');
}

/** Words that are sure to be part of the element's name. Empty where that cannot be told at a glance. */
function partOfName(element: Element, labels: Map<Element | null, Element>): string {
  if (matches(element, '[aria-labelledby],[label],option[aria-label]')) return '';
  const stated = element.getAttribute('aria-label')?.trim();
  if (stated) return stated;
  const label = labels.get(element);
  if (label) {
    const isPlain = !isInputButton(element) && !matches(label, '[aria-label],[aria-labelledby],[aria-hidden],[role]');
    return isPlain && label.firstChild instanceof Text && isShown(label) ? label.firstChild.data : '';
  }
  return element.childElementCount > 0 || matches(element, 'textarea,[contenteditable]')
    ? ''
    : (element.textContent ?? '');
}

/** Matches and frames, or nothing if the time runs out. */
function search(role: string, name: string | undefined, deadline: number): Element[] | undefined {
  const folded = name === undefined ? undefined : squeeze(name).toLowerCase();
  const selector = `iframe,frame,[role~="${CSS.escape(role)}"],${TAGS[role] ?? 'input'}`;
  const elements = queryDeep(`label,${selector}`);
  // Asking each field for its labels would walk the document once for each.
  const labels = new Map(
    elements.filter((one) => one instanceof HTMLLabelElement).map((label) => [label.control, label]),
  );
  const found: Element[] = [];
  let seen = 0;
  for (const element of elements) {
    if (++seen % 50 === 0 && performance.now() > deadline) return undefined;
    if (!isFrame(element)) {
      // Computing a name is slow, and most elements can be ruled out without.
      if (folded?.includes(legible(partOfName(element, labels)).slice(0, 20).toLowerCase()) === false) continue;
      if ((role === 'text' && !hasOwnText(element)) || roleOf(element) !== role) continue;
      if (folded !== undefined && nameOf(element).toLowerCase() !== folded) continue;
    }
    if (isShown(faceOf(element)) && found.push(element) >= MAX_FOUND) break;
  }
  return found;
}

/** Names match whatever their letter case. */
export function find(role: string, name?: string): (Item | FrameItem)[] {
  const found = search(role, name, Number.POSITIVE_INFINITY) ?? [];
  return found.map((element) => (isFrame(element) ? frameItem(element) : describeInContext(element)));
}

/** How many `find` would give, if that can be told quickly. */
export function count(role: string, name: string): { here: number; frames: FrameItem[] } | undefined {
  if (document.getElementsByTagName('*').length > MAX_COUNTED) return undefined;
  const found = search(role, name, performance.now() + COUNT_BUDGET_MS);
  if (!found) return undefined;
  const frames = found.filter(isFrame).map(frameItem);
  return { here: found.length - frames.length, frames };
}
