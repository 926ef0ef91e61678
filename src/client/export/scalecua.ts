import { join } from 'node:path';
import sharp from 'sharp';
import { type ActionOf, actionSchema, type PerformedAction } from '../../contract/action.js';
import type { Point, Size } from '../../contract/geometry.js';
import type { PlatformName } from '../../contract/platform.js';
import type { Step } from '../../contract/step.js';
import { inOrder } from '../../local/in-order.js';
import { drawActions, pixelsOf, savePixels } from './drawing.js';
import { placeOf } from './place.js';
import { distanceOf, keysOf } from './pyautogui-terms.js';
import { actionsTaken, IMAGES_AT_ONCE, type Source } from './source.js';

interface Call {
  name: string;
  parameters: object;
}

const NAMED_CLICKS: Record<string, string> = { 'left 2': 'doubleClick', 'right 1': 'rightClick' };

const call = (name: string, parameters: object = {}): Call => ({ name, parameters });
const rounded = (fraction: number): number => Math.round(fraction * 1e4) / 1e4;
const pair = (point: Point | undefined): number[] | undefined => point && [point.x, point.y];

function click({ button = 'left', count = 1, modifiers = [] }: ActionOf<'click'>, at: Point | undefined): Call[] {
  const held = modifiers.flatMap(keysOf);
  const plain = call('click', { ...at, ...(count > 1 && { clicks: count }), ...(button !== 'left' && { button }) });
  const named = NAMED_CLICKS[`${button} ${count}`];
  return [
    ...held.map((key) => call('keyDown', { key })),
    named ? call(named, { ...at }) : plain,
    ...held.toReversed().map((key) => call('keyUp', { key })),
  ];
}

/** Only a desktop has a wheel. Elsewhere a scroll is the finger's movement, which goes the other way. */
function scroll(action: ActionOf<'scroll'>, at: Point | undefined, size: Size, platform: PlatformName): Call {
  const { screens, notches } = distanceOf(action, size);
  const isUpright = Math.abs(screens.y) >= Math.abs(screens.x);
  if (isUpright && (platform === 'desktop' || platform === 'osworld'))
    return call('scroll', { clicks: -notches.y, ...at });
  const [along, forth, back] = isUpright ? [screens.y, 'up', 'down'] : [screens.x, 'left', 'right'];
  return call('swipe', {
    from_coord: pair(at),
    direction: along < 0 ? back : forth,
    amount: rounded(Math.min(Math.abs(along), 1)),
  });
}

function callsOf(action: PerformedAction, size: Size, platform: PlatformName): Call[] {
  const place = placeOf(action);
  const [at, to] = [place.at, place.to].map(
    (point) => point && { x: rounded(point.x / size.width), y: rounded(point.y / size.height) },
  );
  switch (action.type) {
    case 'click':
      return click(action, at);
    case 'move':
      return [call('moveTo', { ...at })];
    case 'drag':
      return [...(at ? [call('moveTo', at)] : []), call('dragTo', { ...to, button: action.button })];
    case 'scroll':
      return [scroll(action, at, size, platform)];
    case 'swipe':
      return [
        call('swipe', { from_coord: pair(at), to_coord: pair(to), direction: action.direction, amount: action.amount }),
      ];
    case 'longPress':
      return [call('long_press', { ...at, duration: (action.ms ?? 1000) / 1000 })];
    case 'key': {
      const keys = keysOf(action.keys);
      if (keys.length === 1) return [call('press', { keys: keys[0], presses: action.repeat })];
      return Array.from({ length: action.repeat ?? 1 }, () => call('hotkey', { args: keys }));
    }
    case 'keyDown':
    case 'keyUp':
      return [call(action.type, { key: keysOf(action.key)[0] })];
    case 'type':
      return [
        ...(action.target && at ? [call('click', at)] : []),
        ...((action.replace ?? action.target) && action.element?.value
          ? [call('hotkey', { args: ['ctrl', 'a'] })]
          : []),
        call('write', { message: action.text }),
        ...(action.submit ? [call('press', { keys: 'enter' })] : []),
      ];
    case 'openApp':
      return [call('open_app', { app_name: action.app })];
    case 'home':
    case 'back':
      return [call(`navigate_${action.type}`)];
    case 'wait':
      return [call('wait', { seconds: action.ms / 1000 })];
    case 'ask':
      return [call('call_user')];
    case 'done':
      return [
        ...(action.answer ? [call('response', { answer: action.answer })] : []),
        call('terminate', { status: 'success' }),
      ];
    case 'fail':
      return [call('terminate', { status: 'failure', info: action.reason })];
    default: {
      const { type, ...written } = actionSchema.parse(action);
      return [call(type, { ...written, target: undefined, ...at })];
    }
  }
}

async function writeImages({ run }: Source, step: Step, folder: string): Promise<void> {
  if (!step.screenshot) return;
  const name = `step-${step.index - 1}.png`;
  const pixels = await pixelsOf(sharp(await run.blob(step.screenshot)));
  await savePixels(pixels, join(folder, name));
  if (drawActions(pixels, actionsTaken(step), pixels.width / step.size.width))
    await savePixels(pixels, join(folder, `draw_${name}`));
}

/** Writes the screenshots, and gives the lines of `action.jsonl`: for each step, the list of its calls. */
export function scalecuaLines(source: Source, folder: string): AsyncGenerator<object[]> {
  async function linesOf(step: Step): Promise<object[]> {
    await writeImages(source, step, folder);
    return [actionsTaken(step).flatMap((action) => callsOf(action, step.size, source.job.platform.name))];
  }
  return inOrder(source.steps, linesOf, IMAGES_AT_ONCE);
}
