// What several platforms share.
import type { ActionOf, ActionType, DeviceAction } from '../contract/action.js';

export type Of<Type extends DeviceAction['type']> = Extract<DeviceAction, { type: Type }>;

export const HOST_OS = process.platform === 'darwin' ? 'macos' : process.platform === 'win32' ? 'windows' : 'linux';

export const MOUSE_AND_KEYBOARD: ActionType[] = [
  'click',
  'move',
  'mouseDown',
  'mouseUp',
  'drag',
  'scroll',
  'key',
  'keyDown',
  'keyUp',
  'type',
  'read',
  'cursor',
];

export function replaces(action: Pick<ActionOf<'type'>, 'target' | 'replace'>): boolean {
  return action.replace ?? action.target !== undefined;
}
