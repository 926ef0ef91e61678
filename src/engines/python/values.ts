import { UnusableReply } from '../engine.js';

/** A tuple and a list are both an array. An integer and a float are both a number. */
export type Value = null | boolean | number | string | Value[];

/** A call that the code would make, with its arguments worked out. */
export interface Call {
  /** With import aliases undone, such as `pyautogui.click`. */
  name: string;
  args: Value[];
  keywords: Map<string, Value>;
  /** The comment at the end of its line, or else the last one above it. */
  comment?: string;
}

const MAX_WORK = 1_000_000;
const MAX_TEXT = 100_000;
const MAX_ITEMS = 1000;

/** One budget for the steps taken and the values built, so that no code can run long or grow large. */
export class Budget {
  private spent = 0;

  spend(work: number): void {
    this.spent += work;
    if (this.spent > MAX_WORK) throw new UnusableReply('The code does too much. Take fewer steps at a time.');
  }

  /** Call before building a string. */
  text(length: number): void {
    if (length > MAX_TEXT) throw new UnusableReply(`A string may have at most ${MAX_TEXT} characters.`);
    this.spend(Math.max(length, 0));
  }

  /** Call before building a list. */
  items(length: number): void {
    if (length > MAX_ITEMS) throw new UnusableReply(`A list or a loop may have at most ${MAX_ITEMS} items.`);
    this.spend(Math.max(length, 0));
  }
}

export function kindOf(value: Value | undefined): string {
  if (value === null || value === undefined) return 'None';
  return Array.isArray(value) ? 'a list' : `a ${typeof value}`;
}

export function toNumber(value: Value | undefined): number {
  if (typeof value !== 'number') throw new UnusableReply(`A number is needed in place of ${kindOf(value)}.`);
  if (!Number.isFinite(value)) throw new UnusableReply('A number is too large, or was divided by zero.');
  return value;
}

export function toInteger(value: Value | undefined): number {
  const number = toNumber(value);
  if (!Number.isSafeInteger(number)) throw new UnusableReply(`A whole number is needed in place of ${number}.`);
  return number;
}

export function toItems(value: Value | undefined, budget: Budget): Value[] {
  if (typeof value !== 'string' && !Array.isArray(value))
    throw new UnusableReply(`A list is needed in place of ${kindOf(value)}.`);
  budget.items(value.length);
  return Array.from(value);
}

/** Python's `str`. */
export function toText(value: Value | undefined): string {
  if (Array.isArray(value)) throw new UnusableReply('A list cannot be turned into text.');
  if (typeof value === 'boolean') return value ? 'True' : 'False';
  return String(value ?? 'None');
}
