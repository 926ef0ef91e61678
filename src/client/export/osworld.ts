import { join } from 'node:path';
import { z } from 'zod';
import type { PerformedAction } from '../../contract/action.js';
import { describeAction } from '../../contract/describe.js';
import type { Point, Size } from '../../contract/geometry.js';
import { assistantMessageSchema } from '../../contract/message.js';
import type { Step } from '../../contract/step.js';
import { oneLine } from '../../contract/wording.js';
import { inOrder } from '../../local/in-order.js';
import { saveScreenshot } from './drawing.js';
import { placeOf } from './place.js';
import { distanceOf, keysOf } from './pyautogui-terms.js';
import { actionsTaken, IMAGES_AT_ONCE, recordingsOf, type Source } from './source.js';
import { writeVideo } from './video.js';

const SENTINELS: Partial<Record<PerformedAction['type'], string>> = { done: 'DONE', fail: 'FAIL', wait: 'WAIT' };
const replySchema = z.object({ message: assistantMessageSchema });

/** A JSON string is also a Python string, so no text can become code. */
function call(
  name: string,
  positional: (string | number)[],
  named: Record<string, string | number | undefined> = {},
): string {
  const keywords = Object.entries(named).flatMap(([key, value]) =>
    value === undefined ? [] : `${key}=${JSON.stringify(value)}`,
  );
  return `pyautogui.${name}(${[...positional.map((value) => JSON.stringify(value)), ...keywords].join(', ')})`;
}

function pixel(point: Point | undefined): number[] {
  return point ? [Math.round(point.x), Math.round(point.y)] : [];
}

function statementsOf(action: PerformedAction, size: Size): string[] {
  const { at, to } = placeOf(action);
  const moved = at ? [call('moveTo', pixel(at))] : [];
  switch (action.type) {
    case 'click':
      return [call('click', pixel(at), { clicks: action.count, button: action.button })];
    case 'move':
      return moved;
    case 'mouseDown':
    case 'mouseUp':
      return [call(action.type, pixel(at), { button: action.button })];
    case 'drag':
      return [...moved, call('dragTo', pixel(to), { duration: 1, button: action.button })];
    case 'scroll': {
      const { x, y } = distanceOf(action, size).notches;
      return [...moved, ...(x ? [call('hscroll', [x])] : []), ...(y ? [call('scroll', [-y])] : [])];
    }
    case 'key': {
      const keys = keysOf(action.keys);
      if (keys.length === 1) return [call('press', keys, { presses: action.repeat })];
      return Array.from({ length: action.repeat ?? 1 }, () => call('hotkey', keys));
    }
    case 'keyDown':
    case 'keyUp':
      return [call(action.type, keysOf(action.key))];
    case 'type':
      return [
        ...(action.target && at ? [call('click', pixel(at))] : []),
        ...((action.replace ?? action.target) && action.element?.value ? [call('hotkey', ['ctrl', 'a'])] : []),
        call('write', [action.text]),
        ...(action.submit ? [call('press', ['enter'])] : []),
      ];
    default:
      return [`# ${oneLine(describeAction(action), 1000)}`];
  }
}

function codeOf(action: PerformedAction, size: Size): string {
  const held = ('modifiers' in action ? (action.modifiers ?? []) : []).flatMap(keysOf);
  return [
    'import pyautogui',
    ...held.map((key) => call('keyDown', [key])),
    ...statementsOf(action, size),
    ...held.toReversed().map((key) => call('keyUp', [key])),
  ].join('\n');
}

async function responseOf({ run }: Source, { reply, thought }: Step): Promise<string> {
  if (!reply) return thought;
  return replySchema.parse(JSON.parse(new TextDecoder().decode(await run.blob(reply)))).message.text || thought;
}

async function linesOf(source: Source, step: Step, folder: string): Promise<object[]> {
  const actions = actionsTaken(step);
  if (actions.length === 0) return [];
  const timestamp = step.at.slice(0, 19).replaceAll(/[-:]/g, '').replace('T', '@');
  // A step that waited for a person has no screen after it but the next step's.
  const after = step.screenshotAfter ?? source.steps[step.index]?.screenshot ?? step.screenshot;
  const file = after && `step_${step.index}_${timestamp}.png`;
  if (after && file) await saveScreenshot(source, after, join(folder, file));
  const response = await responseOf(source, step);
  return actions.map((action) => {
    const done = action.type === 'done' || action.type === 'fail' ? !step.subtask : false;
    return {
      step_num: step.index,
      action_timestamp: timestamp,
      action: SENTINELS[action.type] ?? codeOf(action, step.size),
      response,
      reward: 0,
      done,
      info: done ? { [action.type]: true } : {},
      screenshot_file: file,
    };
  });
}

/** Writes the screenshots and any recording, and gives the lines of `traj.jsonl`: one for each action. */
export async function* osworldLines(source: Source, folder: string): AsyncGenerator<object[]> {
  if (recordingsOf(source).length > 0) await writeVideo(source, join(folder, 'recording.mp4'));
  yield* inOrder(source.steps, (step) => linesOf(source, step, folder), IMAGES_AT_ONCE);
}
