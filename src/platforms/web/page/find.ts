import { describeInContext, faceOf } from './describe.js';
import { frameItem, isFrame, isShown, matches, queryDeep, squeeze } from './dom.js';
import { nameOf, roleOf } from './roles.js';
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

/** Computing a name is slow, and most elements can be ruled out by their text. */
function mayBeNamed(element: Element, folded: string): boolean {
  if (
    element.childElementCount > 0 ||
    matches(element, '[aria-label],[aria-labelledby],[label],textarea,[contenteditable]')
  )
    return true;
  if (element instanceof HTMLButtonElement && element.id && element.labels.length > 0) return true;
  return folded.includes(
    squeeze(element.textContent ?? '')
      .slice(0, 20)
      .toLowerCase(),
  );
}

/** Matches and frames, or nothing if the time runs out. */
function search(role: string, name: string | undefined, deadline: number): Element[] | undefined {
  const folded = name === undefined ? undefined : squeeze(name).toLowerCase();
  const selector = `iframe,frame,[role~="${CSS.escape(role)}"],${TAGS[role] ?? 'input'}`;
  const found: Element[] = [];
  let seen = 0;
  for (const element of queryDeep(selector)) {
    if (++seen % 50 === 0 && performance.now() > deadline) return undefined;
    if (!isFrame(element)) {
      if (folded !== undefined && !mayBeNamed(element, folded)) continue;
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
