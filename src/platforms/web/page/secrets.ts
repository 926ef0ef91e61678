import { queryDeep } from './dom.js';

const concealed = new WeakSet<Element>();

/** A password stays one after the page's "show password" has made it a text field. */
export function holdsSecret(element: Element): boolean {
  if (element instanceof HTMLInputElement && element.type === 'password') concealed.add(element);
  return concealed.has(element);
}

/** Keeps a field's value out of the tree, and draws it as dots. */
export function conceal(field: Element): void {
  concealed.add(field);
  if (!(field instanceof HTMLElement)) return;
  const draw = (): void => {
    if (field.style.getPropertyValue('-webkit-text-security') === 'disc') return;
    field.style.setProperty('-webkit-text-security', 'disc', 'important');
  };
  if (field.style.getPropertyValue('-webkit-text-security') === 'disc') return;
  draw();
  new MutationObserver(draw).observe(field, { attributeFilter: ['style'] });
}

/** Conceals fields into which the page or its server has copied a secret. */
export function concealCopies(secrets: string[]): void {
  for (const field of queryDeep('input:not([type=hidden],[type=password]),textarea')) {
    const value = String(Reflect.get(field, 'value'));
    if (secrets.some((secret) => value.includes(secret))) conceal(field);
  }
}
