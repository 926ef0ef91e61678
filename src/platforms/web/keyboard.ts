import { setTimeout as delay } from 'node:timers/promises';
import { ActionError, messageOf } from '../../contract/errors.js';
import { MODIFIERS } from '../../contract/keys.js';
import type { Tab } from './tab.js';

function unknownKey(key: string): (error: unknown) => never {
  return (error) => {
    throw /Unknown key/.test(messageOf(error)) ? new ActionError(`The browser has no key ${key}.`) : error;
  };
}

export function keyDown(tab: Tab, key: string): Promise<boolean> {
  return tab.input(tab.page.keyboard.down(key).catch(unknownKey(key)));
}

export function keyUp(tab: Tab, key: string): Promise<boolean> {
  return tab.input(tab.page.keyboard.up(key).catch(unknownKey(key)));
}

export async function holding(tab: Tab, keys: string[], work: () => Promise<unknown>): Promise<undefined> {
  const down: string[] = [];
  try {
    for (const key of keys) {
      await keyDown(tab, key);
      down.unshift(key);
    }
    await work();
  } finally {
    for (const key of down) await keyUp(tab, key);
  }
}

/** Types one character, with the key events that a keyboard for its language would send, in one round trip. */
export function strike(tab: Tab, character: string): Promise<boolean> {
  const { keyboard } = tab.page;
  if (/^[ -~]$/.test(character)) return tab.input(Promise.all([keyboard.down(character), keyboard.up(character)]));
  if (character.length > 1) return tab.input(keyboard.insertText(character));
  return tab.input(
    Promise.all([
      tab.session.send('Input.dispatchKeyEvent', { type: 'keyDown', key: character, text: character }),
      tab.session.send('Input.dispatchKeyEvent', { type: 'keyUp', key: character }),
    ]),
  );
}

export async function pressChord(tab: Tab, keys: string[], repeat: number, holdMs = 0): Promise<undefined> {
  const screen = tab.main;
  const last = keys.at(-1) ?? '';
  const shifted = keys.includes('Shift') && /^[a-z]$/.test(last) ? [...keys.slice(0, -1), last.toUpperCase()] : keys;
  for (let count = 0; count < repeat && !tab.dialog && !screen.dead; count++) {
    if (keys.length === 1 && /^[^ -~]$/u.test(last)) await strike(tab, last);
    else await holding(tab, shifted, async () => holdMs > 0 && delay(holdMs));
  }
}

/** One spelling for a chord, whatever the order of its modifiers and whichever system the model has in mind. */
export function chordName(keys: string[]): string {
  const folded = keys.map((key) => (key === 'Meta' ? 'Control' : key));
  return [...MODIFIERS.filter((key) => folded.includes(key)), ...folded.filter((key) => !MODIFIERS.includes(key))].join(
    '+',
  );
}
