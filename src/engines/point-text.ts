import type { Point } from '../contract/geometry.js';

export const NUMBER = String.raw`-?(?:\d{1,9}(?:\.\d{1,20})?|\.\d{1,20})`;

/** The point that a text of two numbers gives, or the centre of a box of four, whatever stands around them. */
export function pointInText(text: string): Point | undefined {
  const numbers = text.match(new RegExp(NUMBER, 'g'))?.map(Number) ?? [];
  if (numbers.length !== 2 && numbers.length !== 4) return undefined;
  const [left = 0, top = 0, right = left, bottom = top] = numbers;
  return { x: (left + right) / 2, y: (top + bottom) / 2 };
}
