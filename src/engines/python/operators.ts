import { roundHalfEven } from '../../perception/coordinates.js';
import { UnusableReply } from '../engine.js';
import { type Budget, kindOf, toInteger, toItems, toNumber, toText, type Value } from './values.js';

const ARITHMETIC = new Map<string, (left: number, right: number) => number>([
  ['+', (left, right) => left + right],
  ['-', (left, right) => left - right],
  ['*', (left, right) => left * right],
  ['/', (left, right) => left / right],
  ['//', (left, right) => Math.floor(left / right)],
  ['%', (left, right) => left - right * Math.floor(left / right)],
  ['**', (left, right) => left ** right],
]);

function repeat(sequence: string | Value[], times: Value, budget: Budget): Value {
  const count = sequence.length > 0 ? Math.max(0, toInteger(times)) : 0;
  if (typeof sequence === 'string') {
    budget.text(sequence.length * count);
    return sequence.repeat(count);
  }
  budget.items(sequence.length * count);
  return Array.from({ length: count }, () => sequence).flat();
}

export function applyOperator(operator: string, left: Value, right: Value, budget: Budget): Value {
  const arithmetic = ARITHMETIC.get(operator);
  if (arithmetic && typeof left === 'number' && typeof right === 'number') return toNumber(arithmetic(left, right));
  if (operator === '+' && typeof left === 'string' && typeof right === 'string') {
    budget.text(left.length + right.length);
    return left + right;
  }
  if (operator === '+' && Array.isArray(left) && Array.isArray(right)) {
    budget.items(left.length + right.length);
    return [...left, ...right];
  }
  if (operator === '*' && (typeof left === 'string' || Array.isArray(left))) return repeat(left, right, budget);
  if (operator === '*' && (typeof right === 'string' || Array.isArray(right))) return repeat(right, left, budget);
  throw new UnusableReply(`The operator ${operator} is not supported between ${kindOf(left)} and ${kindOf(right)}.`);
}

function range(args: Value[], budget: Budget): Value[] {
  const [start = 0, stop = 0, step = 1] = (args.length === 1 ? [0, ...args] : args).map(toInteger);
  const length = Math.max(0, toNumber(Math.ceil((stop - start) / step)));
  budget.items(length);
  return Array.from({ length }, (_, index) => start + index * step);
}

function numbersOf(args: Value[], budget: Budget): number[] {
  return toItems(args.length === 1 ? args[0] : args, budget).map(toNumber);
}

function parseNumber(value: Value | undefined): number {
  return toNumber(typeof value === 'string' && /^\s*-?\d+(\.\d+)?\s*$/.test(value) ? Number(value) : value);
}

/** The built-in functions that only work out a value. */
export const BUILT_INS = new Map<string, (args: Value[], budget: Budget) => Value>([
  ['range', range],
  ['len', ([value], budget) => toItems(value, budget).length],
  ['int', ([value]) => Math.trunc(parseNumber(value))],
  ['float', ([value]) => parseNumber(value)],
  ['str', ([value]) => toText(value)],
  ['abs', ([value]) => Math.abs(toNumber(value))],
  ['min', (args, budget) => toNumber(Math.min(...numbersOf(args, budget)))],
  ['max', (args, budget) => toNumber(Math.max(...numbersOf(args, budget)))],
  [
    'round',
    ([value, digits = 0]) => {
      const scale = 10 ** toInteger(digits);
      return toNumber(roundHalfEven(toNumber(value) * scale) / scale);
    },
  ],
  [
    'enumerate',
    ([items, start = 0], budget) => toItems(items, budget).map((item, index) => [index + toInteger(start), item]),
  ],
]);
