import type { ActionOf } from '../../contract/action.js';
import type { Point, Size } from '../../contract/geometry.js';
import { parseChord } from '../../contract/keys.js';

const NOTCH_PIXELS = 120;

const RENAMED: Record<string, string> = { Control: 'ctrl', Meta: 'win', Escape: 'esc', ContextMenu: 'apps' };

/** The keys of a chord, under pyautogui's names. */
export function keysOf(chord: string): string[] {
  return parseChord(chord).map((key) =>
    key.length === 1
      ? key
      : (RENAMED[key] ??
        key
          .replace(/^(Arrow|Audio)/, '')
          .replace(/^MediaTrack(.{4}).*/, '$1track')
          .replace(/^Media/, '')
          .toLowerCase()),
  );
}

/** How far a scroll goes, as parts of the screen and as wheel notches. Positive reveals what is to the right or below. */
export function distanceOf(
  { dx, dy, unit }: ActionOf<'scroll'>,
  { width, height }: Size,
): { screens: Point; notches: Point } {
  const pixels = (amount: number, side: number): number => amount * { pixel: 1, notch: NOTCH_PIXELS, page: side }[unit];
  const notches = (distance: number): number =>
    Math.sign(distance) * Math.max(1, Math.round(Math.abs(distance) / NOTCH_PIXELS));
  const [x, y] = [pixels(dx, width), pixels(dy, height)];
  return { screens: { x: x / width, y: y / height }, notches: { x: notches(x), y: notches(y) } };
}
