import { computeAccessibleName, getRole } from 'dom-accessibility-api';
import { clip } from '../../../contract/describe.js';
import { ask } from './ask.js';
import { closest, isShown, matches, squeeze } from './dom.js';
import { iconName } from './icons.js';
import { holdsSecret } from './secrets.js';
import { textOf } from './text.js';

const MAX_NAME = 200;
const MAX_WRAPPERS = 5;
const WIDGETS = new Set(
  `button link checkbox radio switch tab menuitem menuitemcheckbox menuitemradio combobox searchbox slider spinbutton
  option textbox treeitem`.split(/\s+/),
);
const INPUT_ROLES: Record<string, string> = { file: 'button', color: 'button' };
const NATIVE_CONTROLS = 'a[href],area[href],button,input,select,textarea,summary,option,[contenteditable]';

export function isToggle(element: Element | null): element is HTMLInputElement {
  return element instanceof HTMLInputElement && ['checkbox', 'radio', 'file'].includes(element.type);
}

export function isInputButton(element: Element): boolean {
  return element instanceof HTMLInputElement && ['button', 'submit', 'reset', 'image'].includes(element.type);
}

export function isEditor(element: Element): element is HTMLElement {
  return element instanceof HTMLElement && element.isContentEditable && !element.parentElement?.isContentEditable;
}

/** The role of a control that says what it is. */
export function widgetRole(element: Element): string | undefined {
  const stated = element.getAttribute('role')?.trim().split(' ')[0];
  if (stated && WIDGETS.has(stated)) return stated;
  if (!matches(element, NATIVE_CONTROLS)) return undefined;
  if (element instanceof HTMLInputElement) return INPUT_ROLES[element.type] ?? getRole(element) ?? 'textbox';
  if (isEditor(element)) return 'textbox';
  if (element.localName === 'summary') return 'button';
  const role = getRole(element) ?? '';
  if (WIDGETS.has(role) || element instanceof HTMLSelectElement) return role;
  return { a: 'link', button: 'button' }[element.localName];
}

/** Whether an element with no role acts as a control all the same. */
function isClickable(element: Element): boolean {
  if (element === document.body || element === document.documentElement) return false;
  if (element instanceof HTMLLabelElement && element.control) return false;
  if (element.hasAttribute('onclick') || element.getAttribute('draggable') === 'true') return true;
  const { cursor } = getComputedStyle(element);
  if (cursor === 'pointer' || cursor === 'grab' || cursor === 'move') {
    const parent = closest(element, (other) => other !== element);
    if (!parent || getComputedStyle(parent).cursor !== cursor) return true;
  }
  // A listener on a container serves what is inside it.
  if (element.childElementCount > 12 || !(element.getAttribute('tabindex') === '0' || ask('clickable', element))) {
    return false;
  }
  // React listens at its root, which holds nothing else while the application loads.
  const { width, height } = element.getBoundingClientRect();
  if (element.parentElement === document.body && width * height > (innerWidth * innerHeight) / 2) return false;
  return !element.querySelector(`${NATIVE_CONTROLS},[role],[tabindex="0"],p,li,tr`);
}

/** Component libraries wrap one control in several boxes that each listen. The innermost stands for them all. */
function wrapsControl(element: Element): boolean {
  let outer = element;
  for (let depth = 0; depth < MAX_WRAPPERS && outer.childElementCount <= 3; depth++) {
    const text = outer.textContent?.trim();
    const [inner, other] = [...outer.children].filter((child) => child.textContent?.trim() === text);
    if (!inner || other || !isShown(inner)) return false;
    if (widgetRole(inner) || isClickable(inner)) return true;
    outer = inner;
  }
  return false;
}

export function controlRole(element: Element): string | undefined {
  return widgetRole(element) ?? (isClickable(element) && !wrapsControl(element) ? 'generic' : undefined);
}

export function roleOf(element: Element): string {
  const control = controlRole(element);
  if (control) return control;
  if (element instanceof HTMLFormElement) return 'form';
  const role = getRole(element);
  return role && ['heading', 'img', 'dialog', 'alertdialog'].includes(role) ? role : 'text';
}

/** The control that a click on this element works. */
export function controlAround(start: Element): Element | undefined {
  const widget = closest(start, (element) => widgetRole(element) !== undefined || element.localName === 'label');
  if (widget instanceof HTMLLabelElement && widget.control) return widget.control;
  return widget && widgetRole(widget) ? widget : closest(start, (element) => controlRole(element) !== undefined);
}

/** Old forms put a field's label just before it, with nothing to tie the two. */
function textBeside(field: Element): string {
  const side = isToggle(field) && field.type !== 'file' ? 'nextSibling' : 'previousSibling';
  let node: Node | null = field;
  for (let depth = 0; node && depth < 3; depth++, node = node.parentNode) {
    for (let other = node[side]; other; other = other[side]) {
      if (other instanceof Element && (matches(other, NATIVE_CONTROLS) || other.querySelector(NATIVE_CONTROLS)))
        return '';
      const text = squeeze(other instanceof Element ? textOf(other, 100) : other instanceof Text ? other.data : '');
      if (text) return text.length <= 60 ? text : '';
    }
  }
  return '';
}

function fallbackName(element: Element): string {
  const hint = ['placeholder', 'aria-placeholder', 'data-placeholder', 'title']
    .map((name) => element.getAttribute(name))
    .find(Boolean);
  if (hint) return hint;
  if (matches(element, 'input,select,textarea') || isEditor(element))
    return textBeside(element) || (element.getAttribute('name') ?? '');
  const labelled = element.querySelector('[aria-label],img[alt],[title],svg title');
  return textOf(element, MAX_NAME * 2).trim() || (labelled ? nameOf(labelled) || (labelled.textContent ?? '') : '');
}

function accessibleName(element: Element): string {
  const name = computeAccessibleName(element, { computedStyleSupportsPseudoElements: true });
  // A name takes in the values of fields inside its label.
  const labels = 'labels' in element && element.labels instanceof NodeList ? [...element.labels] : [];
  const labelledBy = (element.getAttribute('aria-labelledby')?.split(' ') ?? []).map((id) =>
    document.getElementById(id),
  );
  return [element, ...labels, ...labelledBy]
    .flatMap((source) => (source instanceof Element ? [source, ...source.querySelectorAll('input')] : []))
    .filter((field) => field instanceof HTMLInputElement)
    .reduce((text, field) => (field.value && holdsSecret(field) ? text.replaceAll(field.value, '') : text), name);
}

function isLabelled(field: Element): boolean {
  return matches(field, '[aria-label],[aria-labelledby]') || Object(Reflect.get(field, 'labels')).length > 0;
}

/** Icon fonts draw with private-use characters, which mean nothing to a reader. */
export function legible(text: string): string {
  return squeeze(text.replaceAll(/\p{Co}/gu, ''));
}

export function nameOf(element: Element): string {
  const name = element instanceof HTMLOptionElement ? element.label : legible(accessibleName(element));
  // A tooltip outranks a placeholder as an accessible name, but only the placeholder is on the screen.
  const isTooltip =
    name === squeeze(element.getAttribute('title') ?? '') &&
    element.getAttribute('placeholder') &&
    !isLabelled(element);
  const words = (isTooltip ? '' : squeeze(name)) || squeeze(fallbackName(element));
  return clip(words || (controlRole(element) ? iconName(element) : ''), MAX_NAME);
}
