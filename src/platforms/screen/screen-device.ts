import type { DeviceAction, DirectTarget } from '../../contract/action.js';
import { ActionError } from '../../contract/errors.js';
import type { Point } from '../../contract/geometry.js';
import { parseChord } from '../../contract/keys.js';
import type { Capture, Element, Needs } from '../../contract/observation.js';
import type { Abilities, Setup } from '../../contract/platform.js';
import { targetsOf } from '../../contract/targets.js';
import type { Device, DeviceContext, PreparedAction } from '../device.js';
import { readPart } from '../read-part.js';
import { ElementMemory, Elements } from './elements.js';
import { isPressable } from './roles.js';
import type { Aim, Look, Perform, Screen } from './screen.js';
import { isSameLook, Stillness } from './stillness.js';

/** The look that ended a wait also serves a call that follows within this time, since a phone's takes long. */
const FRESH_MS = 50;
const AT_THE_POINTER = new Set(['click', 'move', 'mouseDown', 'mouseUp', 'drag', 'scroll', 'cursor']);
const AT_THE_FOCUS = new Set(['type', 'key', 'keyDown', 'keyUp']);

/** Whether the keys can set off some other control than this one: a default button, a mnemonic, the next in order. */
function reachesPast(action: DeviceAction, element: Element | undefined): boolean {
  if (action.type === 'type') return action.submit === true || /[\r\n\t]/.test(action.text);
  if (action.type !== 'key' && action.type !== 'keyDown') return false;
  const keys = parseChord(action.type === 'key' ? action.keys : action.key);
  if (keys.includes('Alt')) return true;
  return keys.includes('Enter') && !(keys.length === 1 && isPressable(element?.role ?? ''));
}

/** The part of a device that is the same wherever there are only pixels, an accessibility tree and raw input. */
export class ScreenDevice implements Device {
  readonly abilities: Abilities;
  private readonly memory = new ElementMemory();
  private readonly stillness: Stillness;
  private latest: { look: Look; at: number } | undefined;
  /** The last tree, and the screen from just before it was read. Input takes `look` away. */
  private reading: { elements: Elements; look?: Look } | undefined;
  private resizes = 0;

  constructor(
    private readonly screen: Screen,
    private readonly context: Pick<DeviceContext, 'identify'>,
    private readonly release: () => Promise<void>,
  ) {
    this.abilities = screen.abilities;
    this.stillness = new Stillness(() => this.look(), screen.pace);
  }

  async start(url: string | undefined, setup: Setup | undefined): Promise<void> {
    if (url !== undefined && !(URL.canParse(url) && /^https?:$/.test(new URL(url).protocol)))
      throw new ActionError(`Only an http or https URL can be opened on this device, not ${JSON.stringify(url)}.`);
    await this.screen.start(url && new URL(url).href, setup);
    await this.settle();
  }

  screenId(): string {
    return String(this.resizes);
  }

  async observe(needs: Needs): Promise<Capture> {
    const look = await this.freshLook();
    const capture: Capture = { size: look.size, screenshot: needs.screenshot ? look.screenshot : undefined };
    if (!needs.tree && !needs.text) return capture;
    const elements = await this.read(look);
    return {
      ...capture,
      title: elements.title(),
      elements: needs.tree ? elements.list() : undefined,
      text: needs.text ? elements.text() : undefined,
      cut: elements.cut,
    };
  }

  async find(role: string, name?: string): Promise<Element[]> {
    return (await this.read(await this.freshLook())).find(role, name);
  }

  async prepare(action: DeviceAction): Promise<PreparedAction> {
    if (!this.abilities.actions.includes(action.type))
      throw new ActionError(`This device has no ${action.type} action.`);
    const look = await this.freshLook();
    if (action.type === 'read') {
      const elements = await this.read(look);
      return { perform: async () => readPart([elements.cut, elements.text()].filter(Boolean).join('\n'), action) };
    }
    const targets = targetsOf(action) as DirectTarget[];
    const wantsTree = this.context.identify || this.reading || targets.some((target) => 'ref' in target);
    const elements = wantsTree ? await this.currentElements(look) : undefined;

    const first = 'from' in action ? action.from : 'target' in action ? action.target : undefined;
    const needsPointer = targets.some((target) => 'dx' in target) || (!first && AT_THE_POINTER.has(action.type));
    const pointer = needsPointer ? await this.screen.pointer?.() : undefined;
    const start = first ? locate(first, pointer, look, elements) : pointer && locate(pointer, pointer, look, elements);
    const last = 'to' in action && action.to ? locate(action.to, start?.point, look, elements) : undefined;
    const element = start ? start.element : AT_THE_FOCUS.has(action.type) ? elements?.focused() : undefined;

    const perform = await this.plan(action, {
      size: look.size,
      start: start?.point,
      element,
      pointOf: (target) => locate(target, start?.point, look, elements).point,
    });
    return {
      element: this.context.identify && reachesPast(action, element) ? undefined : element,
      endElement: last?.element,
      point: start?.point,
      perform: (secretText) => {
        if (secretText) this.memory.hide(secretText, element);
        return perform(secretText).finally(() => {
          if (this.reading) this.reading.look = undefined;
          if (this.latest) this.latest.at = Number.NEGATIVE_INFINITY;
        });
      },
    };
  }

  async settle(): Promise<void> {
    await this.screen.catchUp?.();
    await this.stillness.wait(this.latest?.look);
  }

  close(): Promise<void> {
    return this.screen.close().finally(this.release);
  }

  /** An Enter that comes with the last letter finds the form's button still disabled, so it waits for the screen. */
  private async plan(action: DeviceAction, aim: Aim): Promise<Perform> {
    const perform = await this.screen.plan(action, aim);
    if (action.type !== 'type' || !action.submit) return perform;
    const enter = await this.screen.plan({ type: 'key', keys: 'Enter' }, aim);
    return async (secretText) => {
      await perform(secretText);
      await this.settle();
      return enter().catch((error: unknown) => {
        throw error instanceof ActionError
          ? new ActionError(`The text was typed, but not Enter. ${error.message}`)
          : error;
      });
    };
  }

  private async look(): Promise<Look> {
    const look = await this.screen.look();
    const before = this.latest?.look.size ?? look.size;
    if (before.width !== look.size.width || before.height !== look.size.height) this.resizes++;
    this.latest = { look, at: performance.now() };
    return look;
  }

  private async freshLook(): Promise<Look> {
    return this.latest && performance.now() - this.latest.at < FRESH_MS ? this.latest.look : this.look();
  }

  private async read(look: Look): Promise<Elements> {
    const elements = new Elements(await this.screen.tree(), look.size, this.memory);
    this.reading = { elements, look };
    return elements;
  }

  /** A tree can take seconds, so the last one serves for as long as not a pixel has changed. */
  private async currentElements(look: Look): Promise<Elements> {
    return this.reading?.look && isSameLook(this.reading.look, look) ? this.reading.elements : this.read(look);
  }
}

/** The whole pixel that a target stands for, and the element there. An offset counts from `origin`. */
function locate(
  target: DirectTarget,
  origin: Point | undefined,
  { size }: Look,
  elements: Elements | undefined,
): { point: Point; element?: Element } {
  if ('ref' in target && elements) {
    const { point, element } = elements.byRef(target.ref);
    return { point: { x: Math.floor(point.x), y: Math.floor(point.y) }, element };
  }
  const exact =
    'x' in target ? target : 'dx' in target && origin && { x: origin.x + target.dx, y: origin.y + target.dy };
  if (!exact) throw new ActionError('This device has no pointer to count an offset from. Give a point.');
  if (!(exact.x >= 0 && exact.y >= 0 && exact.x <= size.width && exact.y <= size.height))
    throw new ActionError(`(${exact.x}, ${exact.y}) is outside the screen, which is ${size.width} by ${size.height}.`);
  const point = { x: Math.min(Math.floor(exact.x), size.width - 1), y: Math.min(Math.floor(exact.y), size.height - 1) };
  return { point, element: elements?.at(point) };
}
