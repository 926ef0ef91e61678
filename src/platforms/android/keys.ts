import { ActionError } from '../../contract/errors.js';

const RENAMED: Record<string, string> = {
  Control: 'CTRL_LEFT',
  Shift: 'SHIFT_LEFT',
  Alt: 'ALT_LEFT',
  Meta: 'META_LEFT',
  Backspace: 'DEL',
  Delete: 'FORWARD_DEL',
  Home: 'MOVE_HOME',
  End: 'MOVE_END',
  PageUp: 'PAGE_UP',
  PageDown: 'PAGE_DOWN',
  ArrowUp: 'DPAD_UP',
  ArrowDown: 'DPAD_DOWN',
  ArrowLeft: 'DPAD_LEFT',
  ArrowRight: 'DPAD_RIGHT',
  CapsLock: 'CAPS_LOCK',
  PrintScreen: 'SYSRQ',
  ContextMenu: 'MENU',
  BrowserBack: 'BACK',
  BrowserForward: 'FORWARD',
  AudioVolumeUp: 'VOLUME_UP',
  AudioVolumeDown: 'VOLUME_DOWN',
  AudioVolumeMute: 'VOLUME_MUTE',
  MediaPlayPause: 'MEDIA_PLAY_PAUSE',
  MediaTrackNext: 'MEDIA_NEXT',
  MediaTrackPrevious: 'MEDIA_PREVIOUS',
  '+': 'PLUS',
  '-': 'MINUS',
  '*': 'STAR',
  '/': 'SLASH',
  '.': 'PERIOD',
  ',': 'COMMA',
  '=': 'EQUALS',
  '@': 'AT',
  '#': 'POUND',
};

export function keyCode(key: string): string {
  const name = /^([a-z\d]|F([1-9]|1[0-2])|Enter|Tab|Space|Insert|Escape)$/.test(key) ? key.toUpperCase() : RENAMED[key];
  if (!name) throw new ActionError(`Android has no ${key} key. Use \`type\` for text.`);
  return `KEYCODE_${name}`;
}
