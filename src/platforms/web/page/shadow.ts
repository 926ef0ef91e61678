import { wrap } from './wrap.js';

/** A random name, given by the script that wraps the bundle. */
declare const CHANNEL: string;

const roots = new WeakMap<Element, ShadowRoot | null>();

/** An element's shadow root, also the closed one of a custom element. */
export function shadowOf(element: Element): ShadowRoot | null {
  const isCustom = !(element instanceof HTMLFormElement) && element.localName.includes('-');
  if (element.shadowRoot || !isCustom || !element.matches(':defined')) return element.shadowRoot;
  if (!roots.has(element)) {
    // Only nodes pass between the worlds, so the tracker is handed one to put into the root.
    const probe = document.createComment('');
    element.dispatchEvent(new FocusEvent(`${CHANNEL}-root`, { relatedTarget: probe }));
    roots.set(element, probe.parentNode instanceof ShadowRoot ? probe.parentNode : null);
    probe.remove();
  }
  return roots.get(element) ?? null;
}

/** The tracker's side of `shadowOf`. */
export function shareClosedRoots(): void {
  wrap(Element.prototype, 'attachShadow', (call, _args, host) => {
    const root = call();
    if (root instanceof ShadowRoot && root.mode === 'closed' && host instanceof Element) {
      host.addEventListener(`${CHANNEL}-root`, (event) => {
        if (event instanceof FocusEvent && event.relatedTarget instanceof Comment) root.append(event.relatedTarget);
      });
    }
    return root;
  });
}
