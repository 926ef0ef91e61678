import type { DirectTarget } from '../../contract/action.js';
import { describeElement } from '../../contract/describe.js';
import { ActionError } from '../../contract/errors.js';
import { contains, type Point } from '../../contract/geometry.js';
import type { Element } from '../../contract/observation.js';
import type { PreparedAction } from '../device.js';
import { afresh, type Doc, unreadable } from './doc.js';
import type { FrameItem, Hit } from './page/types.js';
import { countAll } from './reading.js';
import { inside, type Placement, TOP, toLocal } from './refs.js';
import type { Session } from './session.js';
import type { Tab } from './tab.js';

/** Where an action will land. `hit` is absent where nothing is known to be. */
export interface Aim {
  doc: Doc;
  at: Placement;
  hit?: Hit;
  point?: Point;
}

export type Use = 'pointer' | 'value' | 'view';

async function descend(
  doc: Doc,
  at: Placement,
  ask: (doc: Doc, at: Placement) => Promise<Hit | FrameItem | undefined>,
): Promise<Aim> {
  const hit = await ask(doc, at);
  if (!hit || !('frame' in hit)) return { doc, at, hit };
  return (await afresh(() => descend(doc.child(hit.frame), inside(hit, at), ask)).catch(unreadable)) ?? { doc, at };
}

export function aimAtFocus(tab: Tab): Promise<Aim> {
  return afresh(() => descend(tab.main, TOP, (doc) => doc.call('focused')));
}

/** Carries a point of a frame out to the screen, and says what covers it on the way. */
async function outwards(doc: Doc, point: Point): Promise<{ at: Placement; cover?: string }> {
  if (!doc.owner) return { at: TOP };
  const { frame, cover } = await doc.owner.doc.call('through', doc.owner.id, point);
  const outer = await outwards(doc.owner.doc, toScreen(point, inside(frame, TOP)));
  return { at: inside(frame, outer.at), cover: cover ?? outer.cover };
}

function toScreen({ x, y }: Point, at: Placement): Point {
  return { x: at.x + x * at.scale, y: at.y + y * at.scale };
}

async function aimAtId(doc: Doc, id: number, use: Use): Promise<Aim> {
  let spot = await doc.call('aim', id, use);
  let outer = await outwards(doc, spot.point ?? { x: 0, y: 0 });
  if (spot.point && outer.cover) {
    await doc.call('reveal', id);
    // The browser routes a click to another process by what it last drew.
    await doc.call('nextFrame');
    await doc.call('nextFrame');
    spot = await doc.call('aim', id, use);
    outer = await outwards(doc, spot.point ?? { x: 0, y: 0 });
    if (outer.cover && use !== 'view' && spot.hit.item) {
      throw new ActionError(`${describeElement(spot.hit.item)} is covered by ${outer.cover}. Deal with that first.`);
    }
  }
  return { doc, at: outer.at, hit: spot.hit, point: spot.point && toScreen(spot.point, outer.at) };
}

export function pointOf(session: Session, tab: Tab, target: Exclude<DirectTarget, { ref: string }> | undefined): Point {
  const { pointer } = tab;
  const point = !target ? pointer : 'dx' in target ? { x: pointer.x + target.dx, y: pointer.y + target.dy } : target;
  const { width, height } = session.size;
  if (!contains({ x: 0, y: 0, width: width + 1, height: height + 1 }, point)) {
    throw new ActionError(`(${Math.round(point.x)}, ${Math.round(point.y)}) is outside the ${width}x${height} screen.`);
  }
  return { x: Math.min(point.x, width - 1), y: Math.min(point.y, height - 1) };
}

/** With no target, this aims where the pointer is. */
export async function aimAt(session: Session, tab: Tab, target: DirectTarget | undefined, use: Use): Promise<Aim> {
  if (target && 'ref' in target) {
    const { doc, id } = session.refs.resolve(target.ref);
    if (!tab.main.family().includes(doc)) throw new ActionError(`${target.ref} is not in this tab's page. Look again.`);
    return aimAtId(doc, id, use);
  }
  const point = pointOf(session, tab, target);
  const row = tab.dropdown?.rowAt(point);
  if (row && tab.dropdown) return { ...(await aimAtId(tab.dropdown.doc, row.id, use)), point };
  return { ...(await afresh(() => descend(tab.main, TOP, (doc, at) => doc.call('at', toLocal(point, at))))), point };
}

export async function elementAt(session: Session, tab: Tab, { doc, at, hit }: Aim): Promise<Element | undefined> {
  if (!hit?.item) return undefined;
  const namesakes = await countAll(tab.main, hit.item.role, hit.item.name).catch(unreadable);
  return { ...session.refs.element(doc, hit.item, at), namesakes };
}

/** What the host is told of an aim. `enters` says that the action presses Enter there. */
export async function report(
  session: Session,
  tab: Tab,
  aim: Aim,
  enters = false,
): Promise<Omit<PreparedAction, 'perform'>> {
  const { doc, at, hit, point } = aim;
  const submits = enters && hit?.submits ? session.refs.element(doc, hit.submits, at) : undefined;
  return { element: await elementAt(session, tab, aim), submits, point, frameUrl: hit?.url };
}
