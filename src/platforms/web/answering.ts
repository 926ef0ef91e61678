import type { DeviceAction } from '../../contract/action.js';
import { ActionError } from '../../contract/errors.js';
import { contains } from '../../contract/geometry.js';
import { parseChord } from '../../contract/keys.js';
import type { Element } from '../../contract/observation.js';
import { replaces } from '../common.js';
import type { PreparedAction } from '../device.js';
import { pointOf } from './aiming.js';
import type { OpenDialog } from './dialog.js';
import { chordName } from './keyboard.js';
import type { Session } from './session.js';
import { DIALOG_OPEN, NAVIGATION_ASKED, REACTION_MS, type Tab } from './tab.js';

/** Reads an action as it applies to an open dialog, which takes all input. */
export function prepareAnswer(session: Session, tab: Tab, dialog: OpenDialog, action: DeviceAction): PreparedAction {
  const parts = dialog.elements(session.size, session.refs);
  const part = (name: string): Element | undefined => parts.find(({ context }) => context === name);
  const answer = (accept: boolean, text?: string): PreparedAction => ({
    element: part(accept ? 'OK' : 'Cancel') ?? part('OK'),
    async perform() {
      session.tabs.dialogClosed(tab);
      if (accept && dialog.native.type() === 'beforeunload') session.tabs.activity.start(NAVIGATION_ASKED, REACTION_MS);
      await tab.input(accept ? dialog.native.accept(text ?? dialog.text) : dialog.native.dismiss());
      return undefined;
    },
  });
  const edit = (text: string): PreparedAction => ({
    element: part('Answer'),
    async perform() {
      dialog.text = text;
      dialog.untouched = false;
      return undefined;
    },
  });
  const nothing = { element: part('Answer'), perform: async (): Promise<undefined> => undefined };
  const kept = dialog.untouched ? '' : dialog.text;

  if (action.type === 'dialog') return answer(action.accept, action.text);
  if (action.type === 'click') {
    const { target } = action;
    const hit = parts.find(({ ref, box }) =>
      target && 'ref' in target ? ref === target.ref : contains(box, pointOf(session, tab, target)),
    );
    if (hit) return hit.context === 'Answer' ? nothing : answer(hit.context === 'OK');
  }
  if (action.type === 'move' && !('ref' in action.target)) {
    const point = pointOf(session, tab, action.target);
    const perform = async (): Promise<undefined> => {
      tab.pointer = point;
    };
    return { point, perform };
  }
  if (action.type === 'key' || action.type === 'keyDown') {
    const chord = chordName(parseChord(action.type === 'key' ? action.keys : action.key));
    if (chord === 'Enter' || chord === 'Escape') return answer(chord === 'Enter');
    if (part('Answer') && chord === 'Backspace') return edit(kept.slice(0, -1));
    if (part('Answer') && chord === 'Control+a') return edit('');
  }
  if (action.type === 'keyUp') return nothing;
  if (action.type === 'type' && part('Answer')) {
    const text = (replaces(action) ? '' : kept) + action.text.replace(/\r?\n$/, '');
    return action.submit || action.text.endsWith('\n') ? answer(true, text) : edit(text);
  }
  throw new ActionError(DIALOG_OPEN);
}
