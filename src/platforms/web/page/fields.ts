import { boxOf, elementOf, focusedElement, holds, idOf, squeeze } from './dom.js';
import { conceal } from './secrets.js';
import { type Choices, type FieldKind, Refusal } from './types.js';

const PICKER_FORMATS: Record<string, string> = {
  date: '2031-12-25',
  time: '17:30',
  'datetime-local': '2031-12-25T17:30',
  month: '2031-12',
  week: '2031-W52',
  color: '#3366cc',
  range: '50',
};
const LINE_TYPES = ['text', 'search', 'email', 'url', 'tel', 'password', 'number'];

export function kindOf(element: Element): FieldKind {
  if (element instanceof HTMLSelectElement) return element.multiple || element.size > 1 ? 'other' : 'dropdown';
  if (element instanceof HTMLOptionElement) return 'option';
  if (element instanceof HTMLTextAreaElement) return element.readOnly ? 'readonly' : 'lines';
  if (!(element instanceof HTMLInputElement)) {
    return element instanceof HTMLElement && element.isContentEditable ? 'lines' : 'other';
  }
  if (element.type === 'file') return 'file';
  if (element.readOnly) return 'readonly';
  if (element.type in PICKER_FORMATS) return 'picker';
  if (!LINE_TYPES.includes(element.type)) return 'other';
  const masked =
    element.type === 'tel' ||
    element.inputMode === 'numeric' ||
    /__|\w\/\w/.test(element.placeholder + element.value.slice(0, 3));
  return element.maxLength === 1 || element.offsetWidth < 70 || masked ? 'paced' : 'line';
}

function takesText(element: Element): boolean {
  return ['line', 'lines', 'paced'].includes(kindOf(element));
}

export function openChooser(id: number): void {
  const input = elementOf(id);
  if (input instanceof HTMLInputElement) input.click();
}

function announce(field: Element): void {
  field.dispatchEvent(new Event('input', { bubbles: true, composed: true }));
  field.dispatchEvent(new Event('change', { bubbles: true }));
}

/** Makes sure of the focus, and selects the content or goes to its end. Says whether there is content. */
export function enter(id: number, replace: boolean): boolean {
  const active = focusedElement();
  // A click on a search box or a grid's cell often moves the focus to another field, which may even replace it.
  const element = active && takesText(active) ? active : elementOf(id);
  if (element !== active && element instanceof HTMLElement) element.focus();
  const field = focusedElement();
  if (!field || !holds(element, field))
    throw new Refusal('That element does not take the keyboard focus, so nothing was typed.');
  if (kindOf(field) === 'readonly') throw new Refusal('That field is read-only. It may have a picker to click.');
  const selection = getSelection();
  if (field instanceof HTMLInputElement || field instanceof HTMLTextAreaElement) {
    field.select();
    if (!replace) selection?.modify('move', 'forward', 'documentboundary');
    return field.value !== '';
  }
  if (kindOf(field) !== 'lines') return false;
  selection?.selectAllChildren(field);
  if (!replace) selection?.collapseToEnd();
  return field.textContent !== '';
}

function isValueOf({ type }: HTMLInputElement, text: string): boolean {
  if (type === 'range') return Number.isFinite(Number.parseFloat(text));
  if (type === 'color') return /^#[\da-f]{6}$/i.test(text);
  return text === '' || Object.assign(document.createElement('input'), { type, value: text }).value !== '';
}

/**
 * Sets a date, time, colour or slider, whose keyboard order differs by locale. False if the text is no such value and
 * has to be typed; a `whole` value then starts from an empty field's first part.
 */
export function setPicker(id: number, text: string, whole: boolean): boolean {
  const field = elementOf(id);
  if (!(field instanceof HTMLInputElement)) return false;
  const valid = isValueOf(field, text.trim());
  if (!valid && !whole) return false;
  if (!valid && (!/\d/.test(text) || ['range', 'color'].includes(field.type))) throw wrongFormat(field);
  field.blur();
  field.value = valid ? text.trim() : '';
  field.focus();
  if (valid) announce(field);
  return valid;
}

function wrongFormat({ type }: HTMLInputElement): Refusal {
  return new Refusal(`The field did not take that. Write the value like ${PICKER_FORMATS[type]}.`);
}

export function checkPicker(id: number): void {
  const field = elementOf(id);
  if (field instanceof HTMLInputElement && !field.value) throw wrongFormat(field);
}

/** Conceals the focused field before a secret's next character. False if the focus is not in a field of this frame. */
export function guardFocus(): boolean {
  const field = focusedElement();
  if (!field || !document.hasFocus() || !takesText(field)) return false;
  conceal(field);
  return true;
}

export function choices(id: number): Choices | undefined {
  const select = elementOf(id);
  if (!(select instanceof HTMLSelectElement)) return undefined;
  const options = [...select.options]
    .filter(({ hidden }) => !hidden)
    .map((option) => ({
      id: idOf(option),
      name: squeeze(option.label),
      selected: option.selected,
      disabled: option.matches(':disabled'),
    }));
  return { box: boxOf(select.getBoundingClientRect()), options };
}

/** The option of a native select that has this label or value. Nothing if the element is no such select. */
export function optionFor(id: number, wanted: string): number | undefined {
  const select = elementOf(id);
  if (!(select instanceof HTMLSelectElement)) return undefined;
  const options = [...select.options];
  const fold = (text: string): string => squeeze(text).toLowerCase();
  const partial = options.filter(({ label }) => fold(label).includes(fold(wanted)));
  const option =
    options.find(({ label }) => squeeze(label) === squeeze(wanted)) ??
    options.find(({ label }) => fold(label) === fold(wanted)) ??
    options.find(({ value }) => value === wanted) ??
    (partial.length === 1 ? partial[0] : undefined);
  if (!option) {
    const labels = (partial.length > 0 ? partial : options).slice(0, 30).map(({ label }) => JSON.stringify(label));
    throw new Refusal(`There is no option ${JSON.stringify(wanted)}. Options include ${labels.join(', ')}.`);
  }
  if (option.matches(':disabled')) throw new Refusal(`The option ${JSON.stringify(option.label)} is disabled.`);
  return idOf(option);
}

export function choose(id: number): void {
  const option = elementOf(id);
  const select = option.closest('select');
  if (!(option instanceof HTMLOptionElement) || !select) return;
  select.focus();
  if (option.selected) return;
  option.selected = true;
  announce(select);
}

/** Lets the next click reach the page without opening the browser's own list, which no screenshot shows. */
export function keepClosed(id: number): void {
  const select = elementOf(id);
  const stop = (event: Event): void => {
    event.preventDefault();
    if (select instanceof HTMLElement) select.focus();
  };
  select.addEventListener('mousedown', stop, { once: true, signal: AbortSignal.timeout(5000) });
}
