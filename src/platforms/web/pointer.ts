import { ActionError } from '../../contract/errors.js';
import type { Point } from '../../contract/geometry.js';
import { keyName } from '../../contract/keys.js';
import type { Of } from '../common.js';
import type { PreparedAction } from '../device.js';
import { type Aim, aimAt, elementAt, report } from './aiming.js';
import { afresh, unreadable } from './doc.js';
import { Dropdown } from './dropdown.js';
import { holding } from './keyboard.js';
import { toLocal } from './refs.js';
import type { Session } from './session.js';
import type { Tab } from './tab.js';

const NOTCH = 100;
/** Drag libraries start only after several small moves. */
const DRAG_STEPS = 6;

function pointIn({ point }: Aim): Point {
  if (!point) throw new ActionError('That element cannot be reached with the pointer.');
  return point;
}

function moveTo(tab: Tab, point: Point, steps = 1): Promise<boolean> {
  tab.pointer = point;
  return tab.input(tab.page.mouse.move(point.x, point.y, { steps }));
}

export function click(tab: Tab, aim: Aim, button?: Of<'click'>['button'], clickCount = 1): Promise<boolean> {
  tab.pointer = pointIn(aim);
  return tab.input(tab.page.mouse.click(tab.pointer.x, tab.pointer.y, { button, clickCount }));
}

export async function prepareClick(session: Session, tab: Tab, action: Of<'click'>): Promise<PreparedAction> {
  const aim = await aimAt(session, tab, action.target, 'pointer');
  const modifiers = action.modifiers?.map(keyName) ?? [];
  const { doc, hit } = aim;
  const perform = async (): Promise<string | undefined> => {
    const open = tab.dropdown;
    tab.dropdown = undefined;
    if (hit?.kind === 'option') {
      await tab.input(doc.call('choose', hit.id));
      return undefined;
    }
    const opens =
      hit?.kind === 'dropdown' && (action.button ?? 'left') === 'left' && !hit.item?.states?.includes('disabled');
    if (opens && open?.doc === doc && open.id === hit.id) return undefined;
    if (opens) await doc.call('keepClosed', hit.id);
    await holding(tab, modifiers, () => click(tab, aim, action.button, action.count));
    if (opens) {
      tab.dropdown = new Dropdown(doc, hit.id, aim.at, session.size);
      await tab.dropdown.refresh().catch(unreadable);
    }
    return undefined;
  };
  return { ...(await report(session, tab, aim)), perform };
}

export async function prepareButton(
  session: Session,
  tab: Tab,
  action: Of<'move' | 'mouseDown' | 'mouseUp'>,
): Promise<PreparedAction> {
  const aim = await aimAt(session, tab, action.target, action.type === 'move' ? 'view' : 'pointer');
  const point = pointIn(aim);
  const { mouse } = tab.page;
  const perform = async (): Promise<undefined> => {
    if (action.target && !(await moveTo(tab, point))) return;
    if (action.type === 'mouseDown') await tab.input(mouse.down({ button: action.button }));
    if (action.type === 'mouseUp') await tab.input(mouse.up({ button: action.button }));
  };
  return { ...(await report(session, tab, aim)), perform };
}

export async function prepareDrag(session: Session, tab: Tab, action: Of<'drag'>): Promise<PreparedAction> {
  await aimAt(session, tab, action.to, 'view');
  const from = await aimAt(session, tab, action.from, 'pointer');
  const start = pointIn(from);
  const to = await aimAt(
    session,
    tab,
    'dx' in action.to ? { x: start.x + action.to.dx, y: start.y + action.to.dy } : action.to,
    'view',
  );
  const path = [...(action.via ?? []), pointIn(to)];
  if (action.from && 'ref' in action.from && (await aimAt(session, tab, start, 'view')).hit?.id !== from.hit?.id) {
    throw new ActionError(
      'The two ends of the drag are not on the screen together. Use mouseDown, scroll and mouseUp.',
    );
  }
  const modifiers = action.modifiers?.map(keyName) ?? [];
  const { mouse } = tab.page;
  const drag = async (): Promise<void> => {
    if (!(await moveTo(tab, start)) || !(await tab.input(mouse.down({ button: action.button })))) return;
    for (const point of path) await moveTo(tab, point, path.length > 3 ? 1 : DRAG_STEPS);
    // A drop needs a second move over its target.
    await moveTo(tab, tab.pointer);
    await tab.input(mouse.up({ button: action.button }));
  };
  const perform = (): Promise<undefined> => holding(tab, modifiers, drag);
  return { ...(await report(session, tab, from)), endElement: await elementAt(session, tab, to), perform };
}

export async function prepareScroll(session: Session, tab: Tab, action: Of<'scroll'>): Promise<PreparedAction> {
  // Whoever scrolls by pages does not think of the pointer, which may rest on a text box or a side bar.
  const atPointer = action.unit !== 'page' && (tab.pointer.x > 0 || tab.pointer.y > 0);
  const target =
    action.target ??
    (atPointer ? undefined : await afresh(() => tab.main.call('mainScrollPoint', action.dx, action.dy)));
  const aim = await aimAt(session, tab, target, 'view');
  const modifiers = action.modifiers?.map(keyName) ?? [];
  const perform = async (): Promise<string | undefined> => {
    if (action.dx === 0 && action.dy === 0) return undefined;
    let point = pointIn(aim);
    let area = await aim.doc.call('scrollArea', toLocal(point, aim.at));
    // With no target, the pointer may rest on a toolbar beside the area that scrolls.
    if (!target && !area.scrolls && !aim.doc.owner) {
      point = await aim.doc.call('mainScrollPoint', action.dx, action.dy);
      area = await aim.doc.call('scrollArea', point);
    }
    const unit =
      action.unit === 'page'
        ? area
        : action.unit === 'notch'
          ? { width: NOTCH, height: NOTCH }
          : { width: 1, height: 1 };
    if (tab.dropdown && (!action.target || aim.hit?.kind === 'option' || aim.hit?.kind === 'dropdown')) {
      tab.dropdown.scroll(action.dy * unit.height);
      return undefined;
    }
    tab.dropdown = undefined;
    await moveTo(tab, point);
    await holding(tab, modifiers, () =>
      tab.input(tab.page.mouse.wheel(action.dx * unit.width, action.dy * unit.height)),
    );
    // The page learns of a wheel's effect a frame late.
    await aim.doc.call('nextFrame').catch(unreadable);
    return undefined;
  };
  return { ...(action.target ? await report(session, tab, aim) : {}), perform };
}
