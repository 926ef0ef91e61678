import type { ActionType, DeviceAction } from '../../contract/action.js';
import { ActionError } from '../../contract/errors.js';
import { keyName, parseChord } from '../../contract/keys.js';
import { MOUSE_AND_KEYBOARD, type Of } from '../common.js';
import type { PreparedAction } from '../device.js';
import { readPart } from '../read-part.js';
import { aimAtFocus, report } from './aiming.js';
import { prepareAnswer } from './answering.js';
import { prepareSelect, prepareUpload } from './choosing.js';
import { afresh } from './doc.js';
import { Dropdown } from './dropdown.js';
import { chordName, keyDown, keyUp, pressChord } from './keyboard.js';
import { destination, load, reload, travel } from './navigation.js';
import { prepareButton, prepareClick, prepareDrag, prepareScroll } from './pointer.js';
import { readText } from './reading.js';
import type { Session } from './session.js';
import type { Tab } from './tab.js';
import { prepareType } from './typing.js';

export const ACTIONS: ActionType[] = [
  ...MOUSE_AND_KEYBOARD,
  'select',
  'upload',
  'navigate',
  'back',
  'forward',
  'reload',
  'newTab',
  'switchTab',
  'closeTab',
  'dialog',
];

/** What a browser's own window does with a chord. A page never gets these. */
function shortcut({ tabs }: Session, tab: Tab, chord: string): DeviceAction | undefined {
  const count = tabs.list.length;
  const beside = (step: number): DeviceAction => ({
    type: 'switchTab',
    tab: ((tabs.list.indexOf(tab) + step + count) % count) + 1,
  });
  if (/^(Alt\+ArrowLeft|BrowserBack)$/.test(chord)) return { type: 'back' };
  if (/^(Alt\+ArrowRight|BrowserForward)$/.test(chord)) return { type: 'forward' };
  if (/^((Control\+)?F5|Control\+(Shift\+)?r|BrowserRefresh)$/.test(chord)) return { type: 'reload' };
  if (/^Control\+(Tab|PageDown)$/.test(chord)) return beside(1);
  if (/^Control\+(Shift\+Tab|PageUp)$/.test(chord)) return beside(-1);
  if (/^Control\+[1-9]$/.test(chord))
    return { type: 'switchTab', tab: chord.endsWith('9') ? count : Number(chord.at(-1)) };
  if (/^Control\+(w|F4)$/.test(chord)) return { type: 'closeTab' };
  return chord === 'Control+t' ? { type: 'newTab' } : undefined;
}

async function prepareKey(session: Session, tab: Tab, action: Of<'key' | 'keyDown'>): Promise<PreparedAction> {
  const keys = action.type === 'key' ? parseChord(action.keys) : [keyName(action.key)];
  const chord = chordName([...tab.held, ...keys]);
  const meant = shortcut(session, tab, chord);
  if (meant) return prepareAction(session, tab, meant);
  if (chord === 'Control+l')
    throw new ActionError('This browser has no address bar. Use the navigate action, or the links of the page.');
  const aim = await aimAtFocus(tab);
  const { doc, hit, at } = aim;
  const closes = tab.dropdown !== undefined && ['Enter', 'Escape', 'Space'].includes(chord);
  const opens = hit?.kind === 'dropdown' && ['Enter', 'Space', 'Alt+ArrowDown', 'F4'].includes(chord);
  const perform = async (): Promise<undefined> => {
    if (closes || chord.endsWith('Tab')) tab.dropdown = undefined;
    if (closes) return;
    if (opens) tab.dropdown = new Dropdown(doc, hit.id, at, session.size);
    else if (action.type === 'key') await pressChord(tab, keys, action.repeat ?? 1, action.holdMs);
    else {
      for (const key of keys) {
        await keyDown(tab, key);
        tab.held.add(key);
      }
    }
  };
  return { ...(await report(session, tab, aim, keys.includes('Enter') && !opens && !closes)), perform };
}

/** For an action that has no target in the page. */
function plain(work: () => Promise<string | undefined | void> | string | void): PreparedAction {
  return { perform: async () => (await work()) ?? undefined };
}

export async function prepareAction(session: Session, tab: Tab, action: DeviceAction): Promise<PreparedAction> {
  const { tabs } = session;
  if (tab.dialog && action.type !== 'closeTab' && action.type !== 'cursor')
    return prepareAnswer(session, tab, tab.dialog, action);
  switch (action.type) {
    case 'click':
      return prepareClick(session, tab, action);
    case 'move':
    case 'mouseDown':
    case 'mouseUp':
      return prepareButton(session, tab, action);
    case 'drag':
      return prepareDrag(session, tab, action);
    case 'scroll':
      return prepareScroll(session, tab, action);
    case 'key':
    case 'keyDown':
      return prepareKey(session, tab, action);
    case 'keyUp': {
      const key = keyName(action.key);
      return plain(async () => {
        tab.held.delete(key);
        await keyUp(tab, key);
      });
    }
    case 'type':
      return prepareType(session, tab, action);
    case 'select':
      return prepareSelect(session, tab, action);
    case 'upload':
      return prepareUpload(session, tab, action);
    case 'navigate': {
      const url = destination(session, action.url, tab.url);
      return plain(() => load(session, tab, url));
    }
    case 'back':
    case 'forward':
      return plain(() => travel(session, tab, action.type === 'back' ? -1 : 1));
    case 'reload':
      return plain(() => reload(session, tab));
    case 'newTab': {
      const url = action.url && destination(session, action.url, tab.url);
      return plain(async () => {
        const opened = await tabs.open();
        if (url) await load(session, opened, url);
      });
    }
    case 'switchTab': {
      const other = tabs.numbered(action.tab);
      return plain(() => tabs.show(other));
    }
    case 'closeTab': {
      const other = action.tab === undefined ? tab : tabs.numbered(action.tab);
      return plain(() => tabs.close(other));
    }
    case 'read':
      return plain(async () => {
        const text = await afresh(() => readText(tab.main));
        return readPart(text, action);
      });
    case 'cursor':
      return plain(() => `(${Math.round(tab.pointer.x)}, ${Math.round(tab.pointer.y)})`);
    case 'dialog':
      throw new ActionError('No dialog is open.');
    default:
      throw new ActionError(`A browser cannot do ${action.type}.`);
  }
}
