import { ActionError } from './errors.js';

/** Every key that is not one character, under its `KeyboardEvent.key` name, with the names that models use for it. */
const ALIASES = {
  Control: 'ctrl ctl ctrlleft ctrlright controll controlr controlleft controlright',
  Shift: 'shiftleft shiftright shiftl shiftr',
  Alt: 'option opt altleft altright altl altr optionleft optionright',
  Meta: 'cmd command win windows super winleft winright superl superr metal metar metaleft metaright',
  Enter: 'return kpenter numpadenter',
  Tab: '',
  Space: 'spacebar',
  Backspace: '',
  Delete: 'del',
  Insert: 'ins',
  Escape: 'esc',
  Home: '',
  End: '',
  PageUp: 'pgup prior',
  PageDown: 'pgdn next',
  ArrowUp: 'up uparrow',
  ArrowDown: 'down downarrow',
  ArrowLeft: 'left leftarrow',
  ArrowRight: 'right rightarrow',
  CapsLock: '',
  NumLock: '',
  ScrollLock: '',
  PrintScreen: 'print prntscrn prtsc prtscr',
  Pause: 'break',
  ContextMenu: 'apps menu',
  BrowserBack: 'back',
  BrowserForward: 'forward',
  BrowserRefresh: '',
  AudioVolumeUp: 'volumeup',
  AudioVolumeDown: 'volumedown',
  AudioVolumeMute: 'volumemute',
  MediaPlayPause: 'playpause',
  MediaTrackNext: 'nexttrack',
  MediaTrackPrevious: 'prevtrack',
};

const SYMBOLS = {
  '+': 'plus add kpadd',
  '-': 'minus subtract dash hyphen kpsubtract',
  '*': 'asterisk multiply kpmultiply',
  '/': 'slash divide kpdivide',
  '.': 'period dot decimal',
  ',': 'comma separator',
  '=': 'equal equals',
  ';': 'semicolon',
  ':': 'colon',
  "'": 'quote apostrophe',
  '`': 'backquote grave',
  '\\': 'backslash',
  '[': 'bracketleft',
  ']': 'bracketright',
  '<': 'less',
  '>': 'greater',
  '?': 'question',
  _: 'underscore',
};

const BY_NAME = new Map<string, string>([
  ...Object.entries({ ...ALIASES, ...SYMBOLS }).flatMap(([key, aliases]) =>
    [key.toLowerCase(), ...aliases.split(' ').filter(Boolean)].map((alias): [string, string] => [alias, key]),
  ),
  [' ', 'Space'],
  ['\n', 'Enter'],
  ['\r', 'Enter'],
  ['\t', 'Tab'],
]);

export const MODIFIERS: readonly string[] = ['Control', 'Shift', 'Alt', 'Meta'];

/** A name of `ALIASES`, `F1` to `F24`, or one character. */
export function keyName(name: string): string {
  if (/^.$/su.test(name)) return BY_NAME.get(name) ?? name;
  const folded = name.toLowerCase().replaceAll(/[\s_-]/g, '');
  if (/^f([1-9]|1\d|2[0-4])$/.test(folded)) return folded.toUpperCase();
  const key = BY_NAME.get(folded) ?? /^(?:num|numpad|kp|digit|key)([a-z0-9])$/.exec(folded)?.[1];
  if (key === undefined)
    throw new ActionError(`Unknown key ${JSON.stringify(name)}. Use names like Enter or Control+S.`);
  return key;
}

/** The keys of a chord such as `ctrl+shift+T` or `Control++`, in the order in which they go down. */
export function parseChord(chord: string): string[] {
  const names = chord.replaceAll(/(^|\+) ?\+(?= ?(\+|$))/g, '$1plus').split('+');
  const keys = names.map((name) => keyName(name.trim() || name));
  // In a chord a capital names the key; only an explicit Shift shifts it.
  return keys.length > 1 ? keys.map((key) => (/^[A-Z]$/.test(key) ? key.toLowerCase() : key)) : keys;
}
