import type { Key } from '@nut-tree-fork/nut-js';

const RENAMED: Record<string, keyof typeof Key> = {
  Control: 'LeftControl',
  Shift: 'LeftShift',
  Alt: 'LeftAlt',
  Meta: 'LeftSuper',
  Enter: 'Return',
  ArrowUp: 'Up',
  ArrowDown: 'Down',
  ArrowLeft: 'Left',
  ArrowRight: 'Right',
  PrintScreen: 'Print',
  ContextMenu: 'Menu',
  AudioVolumeUp: 'AudioVolUp',
  AudioVolumeDown: 'AudioVolDown',
  AudioVolumeMute: 'AudioMute',
  MediaPlayPause: 'AudioPlay',
  MediaTrackNext: 'AudioNext',
  MediaTrackPrevious: 'AudioPrev',
  '`': 'Grave',
  '-': 'Minus',
  '=': 'Equal',
  '[': 'LeftBracket',
  ']': 'RightBracket',
  '\\': 'Backslash',
  ';': 'Semicolon',
  "'": 'Quote',
  ',': 'Comma',
  '.': 'Period',
  '/': 'Slash',
  '+': 'Add',
  '*': 'Multiply',
};
const SAME = /^(Tab|Space|Backspace|Delete|Insert|Escape|Home|End|Page(Up|Down)|(Caps|Num|Scroll)Lock|F\d+)$/;

/** What nut-js calls a key, if it has it. */
export function nutKeyName(key: string): keyof typeof Key | undefined {
  const name = /^\d$/.test(key)
    ? `Num${key}`
    : /^[a-z]$/.test(key)
      ? key.toUpperCase()
      : SAME.test(key)
        ? key
        : undefined;
  return (name as keyof typeof Key | undefined) ?? RENAMED[key];
}
