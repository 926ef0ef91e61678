import { clip } from '../../../contract/describe.js';
import { boxOf, closest, focusedElement, idOf, isShown, matches, squeeze } from './dom.js';
import { isEditor, isInputButton, isToggle, nameOf, roleOf } from './roles.js';
import { holdsSecret } from './secrets.js';
import { textOf } from './text.js';
import type { Item } from './types.js';

const MAX_VALUE = 1000;
const MAX_OPTIONS = 300;
const MAX_CONTEXT = 400;
const ROWS = 'tr,li,[role=row],[role=listitem],article';
const GROUPS = `${ROWS},fieldset,dialog,form,section,[role=group],[role=radiogroup],[role=dialog],[role=alertdialog]`;

export function isDisabled(element: Element): boolean {
  return matches(element, ':disabled') || element.closest('[aria-disabled=true]') !== null;
}

/** What stands for a control on the screen. Styled check boxes hide the input and show its label. */
export function faceOf(element: Element): Element {
  if (element instanceof HTMLOptionElement) return element.closest('select') ?? element;
  if (!isToggle(element)) return element;
  const { width, right } = element.getBoundingClientRect();
  return width > 2 && right > 0 && isShown(element) ? element : ([...(element.labels ?? [])].find(isShown) ?? element);
}

function fieldValue(element: Element): string | undefined {
  if (element instanceof HTMLSelectElement) return [...element.selectedOptions].map(({ label }) => label).join(', ');
  if (element instanceof HTMLInputElement) {
    if (element.files) return [...element.files].map(({ name }) => name).join(', ');
    return ['checkbox', 'radio'].includes(element.type) || isInputButton(element) ? undefined : element.value;
  }
  if (element instanceof HTMLTextAreaElement) return element.value;
  if (isEditor(element)) return element.innerText.trim();
  return element.getAttribute('aria-valuetext') ?? element.getAttribute('aria-valuenow') ?? undefined;
}

function statesOf(element: Element, role: string): string[] {
  const aria = (name: string): boolean => element.getAttribute(`aria-${name}`) === 'true';
  const type = element instanceof HTMLInputElement ? element.type : 'text';
  const states = {
    clickable: role === 'generic',
    [`type=${type}`]: !['text', 'checkbox', 'radio', 'search'].includes(type) && !isInputButton(element),
    checked: (isToggle(element) && element.checked) || aria('checked'),
    mixed: (isToggle(element) && element.indeterminate) || element.getAttribute('aria-checked') === 'mixed',
    selected: aria('selected') || (element instanceof HTMLOptionElement && element.selected),
    pressed: aria('pressed'),
    expanded: aria('expanded') || matches(element, 'details[open] > summary'),
    collapsed: matches(element, '[aria-expanded=false],details:not([open]) > summary'),
    disabled: isDisabled(element),
    readonly: element.hasAttribute('readonly') || aria('readonly'),
    required: element.hasAttribute('required') || aria('required'),
    invalid: aria('invalid') || matches(element, ':user-invalid'),
    multiline: element instanceof HTMLTextAreaElement || isEditor(element),
    multiple: element.hasAttribute('multiple'),
    focused: element === focusedElement(),
    filled: holdsSecret(element) && Boolean(fieldValue(element)),
  };
  return Object.keys(states).filter((state) => states[state]);
}

export function describe(element: Element, role = roleOf(element)): Item {
  const item: Item = {
    id: idOf(element),
    role,
    name: nameOf(element),
    box: boxOf(faceOf(element).getBoundingClientRect()),
  };
  const value = holdsSecret(element) ? undefined : fieldValue(element);
  if (value) item.value = clip(value, MAX_VALUE);
  const states = statesOf(element, role);
  if (states.length > 0) item.states = states;
  if (element instanceof HTMLSelectElement) {
    const labels = [...element.options].filter(({ hidden }) => !hidden).map(({ label }) => squeeze(label));
    item.options = labels.slice(0, MAX_OPTIONS);
  }
  if (element instanceof HTMLAnchorElement && /^(https?|mailto|tel):/.test(element.href))
    item.href = clip(element.href, 500);
  return item;
}

/** The text of the nearest row or group that says more than the element itself. */
function contextOf(element: Element, name: string): string | undefined {
  const face = faceOf(element);
  const text = (group: Element): string => textOf(group, MAX_CONTEXT).replaceAll('\n', ' ');
  const saysMore = (other: Element): boolean => other !== face && ![name, ''].includes(squeeze(text(other)));
  const group = closest(face, (other) => matches(other, GROUPS) && saysMore(other));
  if (group && matches(group, ROWS)) return text(group);
  // Cards are mostly plain boxes, one of several alike.
  const card = closest(
    face,
    (other) => other === group || other === document.body || (hasTwin(other) && saysMore(other)),
  );
  return card && card !== document.body ? text(card) : undefined;
}

function hasTwin(element: Element): boolean {
  return [element.previousElementSibling, element.nextElementSibling].some(
    (other) => other?.localName === element.localName && other.classList[0] === element.classList[0],
  );
}

export function describeInContext(element: Element): Item {
  const item = describe(element);
  return { ...item, context: contextOf(element, item.name) };
}
