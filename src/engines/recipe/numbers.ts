import type { Location } from '../../contract/recipe.js';

type Format = NonNullable<Location['number']>;

const NUMBER_FORMATS: Format[] = ['1234', '1,234.56', '1.234,56'];
/** Anything that may be one number, in any format. */
export const NUMBER_LIKE = /(?:(?<![\p{L}\p{N}])[-−])?\d+(?:[.,'’]\d+|\s\d{3}(?!\d))*/gu;

const SHAPES: Record<Format, RegExp> = {
  '1234': /^([-−]?)(\d+)()$/,
  '1,234.56': /^([-−]?)(\d+|[1-9]\d{0,2}(?:[,'’\s]\d{3})+)(?:\.(\d+))?$/,
  '1.234,56': /^([-−]?)(\d+|[1-9]\d{0,2}(?:[.'’\s]\d{3})+)(?:,(\d+))?$/,
};
/** A thousand or so in one format, and one or so in the other. */
const TWO_WAYS = /^[-−]?[1-9]\d{0,2}[.,]\d{3}$/;

/** The number that a text is in a format. There is none if it is not written just so, or may be meant another way. */
export function readNumber(text: string, format: Format): number | undefined {
  const [, sign, whole, fraction] = SHAPES[format].exec(text) ?? [];
  if (whole === undefined || (fraction && TWO_WAYS.test(text))) return undefined;
  const digits = whole.replaceAll(/\D/g, '');
  // A longer one would lose its last digits.
  if ((digits + (fraction ?? '')).replace(/^0+/, '').length > 15) return undefined;
  return Number(`${sign ? '-' : ''}${digits}.${fraction || '0'}`);
}

/** The format that a text shows. If it fits both of those with a decimal mark, it shows neither. */
export function formatOf(text: string, value: number): Format | undefined {
  const fitting = NUMBER_FORMATS.filter((format) => readNumber(text, format) === value);
  return fitting.length === 1 || fitting[0] === '1234' ? fitting[0] : undefined;
}
