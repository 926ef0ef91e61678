import { describeElement } from '../../contract/describe.js';
import { ActionError } from '../../contract/errors.js';
import { type Of, replaces } from '../common.js';
import type { PreparedAction } from '../device.js';
import { type Aim, aimAt, aimAtFocus, report } from './aiming.js';
import { prepareSelect } from './choosing.js';
import { unreadable } from './doc.js';
import { pressChord, strike } from './keyboard.js';
import type { FieldKind } from './page/types.js';
import { click } from './pointer.js';
import type { Session } from './session.js';
import type { Tab } from './tab.js';

/** Longer text is inserted at once but for its end, which is enough to wake an autocomplete. */
const MAX_STRUCK = 40;
const STRUCK_END = 3;
/** Shorter text at the focus is one part of a date. */
const WHOLE_DATE = 6;
const NOT_FIELDS = ['button', 'link', 'checkbox', 'radio', 'switch', 'tab', 'menuitem'];
const STOPPED = 'Typing stopped part of the way, because';

/** Sends text to the focus. In a one-line field a line break is Enter, and a tab moves on to the next field. */
async function write(tab: Tab, { doc }: Aim, kind: FieldKind, text: string, secret: boolean): Promise<void> {
  const { main } = tab;
  const pieces = text
    .replaceAll(/\r\n?/g, '\n')
    .split(/([\n\t])/)
    .filter(Boolean);
  let field = kind;
  let going = true;
  const send = async (input: () => Promise<unknown>): Promise<void> => {
    if (!going || tab.dialog || main.dead) throw new ActionError(`${STOPPED} the page changed or opened a dialog.`);
    if (secret && !(await doc.call('guardFocus')))
      throw new ActionError(`${STOPPED} the focus left the field, or it is no text field.`);
    going = (await input()) !== false;
  };
  const insert = (part: string): Promise<void> => send(() => tab.input(tab.page.keyboard.insertText(part)));
  if (field === 'lines' && text.length > MAX_STRUCK) {
    const characters = Array.from(pieces.join(''));
    const end = /[^\n\t]*$/.exec(characters.slice(-STRUCK_END).join(''))?.[0] ?? '';
    await insert(characters.join('').slice(0, end ? -end.length : undefined));
    pieces.splice(0, pieces.length, end);
  }
  for (const piece of pieces) {
    if (piece === '\n' || piece === '\t') {
      // An Enter key would send a chat message before it is complete.
      if (field === 'lines') await insert(piece);
      else {
        await send(() => pressChord(tab, [piece === '\n' ? 'Enter' : 'Tab'], 1));
        if (piece === '\t') field = (await aimAtFocus(tab)).hit?.kind ?? 'other';
      }
      continue;
    }
    const characters = Array.from(piece);
    if (characters.length > MAX_STRUCK && field !== 'other')
      await insert(characters.splice(0, characters.length - STRUCK_END).join(''));
    for (const character of characters) {
      await send(() => strike(tab, character));
      if (field === 'paced') await doc.call('nextFrame').catch(unreadable);
    }
  }
}

export async function prepareType(session: Session, tab: Tab, action: Of<'type'>): Promise<PreparedAction> {
  const { target, submit } = action;
  const aim = target ? await aimAt(session, tab, target, 'value') : await aimAtFocus(tab);
  const { doc, hit } = aim;
  const kind = hit?.kind ?? 'other';
  if (kind === 'dropdown' && target && !submit)
    return prepareSelect(session, tab, { type: 'select', target, option: action.text });
  if (kind === 'file') throw new ActionError('That is a file field. Use upload.');
  if (target && hit?.item && kind === 'other' && NOT_FIELDS.includes(hit.item.role)) {
    throw new ActionError(`${describeElement(hit.item)} takes no text. Click it, or type into a field.`);
  }
  if (action.multiline && kind !== 'lines')
    throw new ActionError('The text holds a line break or a tab, and the field takes one line. Nothing was typed.');
  const replace = replaces(action);
  const perform = async (secretText?: string): Promise<string | undefined> => {
    const text = secretText ?? action.text;
    const secret = secretText !== undefined;
    if (secret && hit) {
      const { origin } = new URL(hit.url);
      session.secrets.set(origin, (session.secrets.get(origin) ?? new Set()).add(text));
    }
    if (hit && kind === 'picker' && !secret && !/[\t\n]/.test(text)) {
      const whole = target !== undefined || text.length >= WHOLE_DATE;
      if (!(await doc.call('setPicker', hit.id, text, whole))) {
        await write(tab, aim, kind, text, false);
        if (whole) await doc.call('checkPicker', hit.id);
      }
    } else {
      if (target && aim.point && kind !== 'dropdown') {
        if (!(await click(tab, aim)))
          throw new ActionError('Nothing was typed, because the click on the field changed the screen.');
        // Masks place their caret a moment after the focus.
        if (kind !== 'line' && kind !== 'lines') await doc.call('nextFrame');
      }
      const filled = hit && (target || replace) && (await doc.call('enter', hit.id, replace));
      if (filled && replace) await pressChord(tab, ['Delete'], 1);
      await write(tab, aim, kind, text, secret);
    }
    if (submit && !tab.dialog) await pressChord(tab, ['Enter'], 1);
    return !target && !hit?.item ? 'No field had the focus. The keys went to the page.' : undefined;
  };
  const enters = submit === true || (kind !== 'lines' && /[\r\n]/.test(action.text));
  const prepared = await report(session, tab, aim, enters);
  // After a tab the Enter lands on another control, which cannot be known beforehand.
  const unknown = enters && kind !== 'lines' && action.text.includes('\t') && !prepared.submits;
  return { ...prepared, element: unknown ? undefined : prepared.element, perform };
}
