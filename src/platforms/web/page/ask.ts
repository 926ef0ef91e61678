import type { Question } from './types.js';

/** A random name, given by the script that wraps the bundle. */
declare const CHANNEL: string;

/** Puts a question to the tracker. The two worlds share nothing but the DOM, so it travels as an event. */
export function ask(question: Question, target: EventTarget = performance): boolean {
  return !target.dispatchEvent(new CustomEvent(CHANNEL, { detail: question, cancelable: true, composed: true }));
}

export function answer(reply: (question: string, target: EventTarget | undefined) => boolean): void {
  const listener = (event: Event): void => {
    if (reply(String(Reflect.get(event, 'detail')), event.composedPath()[0])) event.preventDefault();
  };
  // Unlike the window, `performance` keeps its listeners through `document.open()`.
  performance.addEventListener(CHANNEL, listener);
  addEventListener(CHANNEL, listener, true);
}
