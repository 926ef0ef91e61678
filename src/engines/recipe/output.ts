import { z } from 'zod';
import { fieldsOf, type Location, type Recording } from '../../contract/recipe.js';
import { wholeValue } from '../../contract/whole-value.js';
import { fold } from '../../contract/wildcard.js';
import { type Inputs, isTemplated, literalOf, wordsOf } from './inputs.js';
import { formatOf, NUMBER_LIKE, readNumber } from './numbers.js';

const LONGEST_LABEL = 80;
const describedSchema = z.object({ title: z.string().optional(), description: z.string().optional() });

/** A table cell, or a line that is in no table. */
interface Cell {
  text: string;
  label?: string;
  column?: string;
  row: string[];
  /** The start of the line below. */
  next: string;
}

function cellsOf(page: string): Cell[] {
  const lines = page
    .split('\n')
    .filter((line) => line.trim() !== '')
    .map((line) => line.split('\t').map((cell) => cell.trim()));
  let header: string[] = [];
  return lines.flatMap((row, index) => {
    const above = lines[index - 1] ?? [];
    if (row.length !== above.length) header = row;
    const columns = row.length > 1 && header !== row ? header : [];
    const lineBefore = row.length === 1 && above.length === 1 ? above[0] : undefined;
    const next = lines[index + 1]?.[0] ?? '';
    return row.map((text, place) => ({ text, row, next, label: row[place - 1] ?? lineBefore, column: columns[place] }));
  });
}

function valueIn(cell: Cell, { prefix = '', suffix = '', next, number }: Location): string | number | undefined {
  const { text } = cell;
  if (next !== undefined && fold(cell.next) !== fold(next)) return undefined;
  const end = text.length - suffix.length;
  if (fold(text.slice(0, prefix.length)) !== fold(prefix) || fold(text.slice(end)) !== fold(suffix)) return undefined;
  const value = text.slice(prefix.length, Math.max(0, end)).trim();
  if (value === '') return undefined;
  return number ? readNumber(value, number) : value;
}

/** The value at a location, if exactly one place on the page is that location. */
function readAt(cells: Cell[], location: Location): string | number | undefined {
  const { label, column, row, prefix = '' } = location;
  const is = (text: string | undefined, wanted: string | undefined): boolean =>
    wanted === undefined || (text !== undefined && fold(text) === fold(wanted));
  const places = cells.filter(
    (cell) =>
      is(cell.label, label) &&
      is(cell.column, column) &&
      cell.row.some((other) => is(other, row)) &&
      (label !== undefined || column !== undefined || is(cell.text.slice(0, prefix.length), prefix)),
  );
  const [value, ...others] = new Set(places.map((cell) => valueIn(cell, location)));
  return others.length === 0 ? value : undefined;
}

export function readLocated(
  page: string,
  locations: Record<string, Location>,
): { output: unknown } | { problem: string } {
  const cells = cellsOf(page);
  const read = Object.entries(locations).map(([field, location]) => [field, readAt(cells, location)] as const);
  const [missing] = read.find(([, value]) => value === undefined) ?? [];
  if (missing === undefined) return { output: Object.fromEntries(read) };
  return { problem: `${missing} does not stand as the recipe says (${JSON.stringify(locations[missing])})` };
}

function occurrences(text: string, value: string | number): Location[] {
  return [...text.matchAll(typeof value === 'number' ? NUMBER_LIKE : wholeValue(value))].flatMap(
    ({ 0: found, index }) => {
      const number = typeof value === 'number' ? formatOf(found, value) : undefined;
      if (typeof value === 'number' && !number) return [];
      return {
        prefix: text.slice(0, index) || undefined,
        suffix: text.slice(index + found.length) || undefined,
        number,
      };
    },
  );
}

/** Every way to say where the value stands, each with the words that name it there. */
function candidates(cells: Cell[], value: string | number, inputs: Inputs): { location: Location; name: string }[] {
  return cells.flatMap((cell) =>
    occurrences(cell.text, value).flatMap((inCell) => {
      const { label, column } = cell;
      if (/\p{L}{3}/u.test(inCell.prefix ?? '') && !/^[A-Z]{3}\s*$/.test(inCell.prefix ?? ''))
        return { location: inCell, name: inCell.prefix ?? '' };
      const row = cell.row.find((other) => other !== cell.text && isTemplated(inputs.inLabel(other)));
      if (column && row) return { location: { column, row, ...inCell }, name: column };
      // An empty value leaves no line, so the next label would stand in its place.
      const isBareLine = cell.row.length === 1 && cell.text === value;
      const next = isBareLine ? cell.next : undefined;
      return label ? { location: { label, ...inCell, next }, name: label } : [];
    }),
  );
}

/**
 * A location is sound if the page names the value as the job does, and does so in one way only. "The dearest item"
 * has a place on this page too, but the next page has it elsewhere.
 */
function locate(cells: Cell[], value: string | number, meanings: string[], inputs: Inputs): Location | undefined {
  const all = candidates(cells, value, inputs).filter(
    ({ location, name }) => name.length <= LONGEST_LABEL && readAt(cells, location) === value,
  );
  for (const [rank, meaning] of meanings.entries()) {
    const wanted = wordsOf(meaning).filter((word) => word.length > (rank === 0 ? 1 : 3));
    const scored = all.map(({ location, name }) => {
      const words = wordsOf(literalOf(inputs.inLabel(name)));
      return { location, share: words.filter((word) => wanted.includes(word)).length / (words.length || 1) };
    });
    const best = Math.max(0, ...scored.map(({ share }) => share));
    const [first, ...others] = new Set(
      scored.filter(({ share }) => share === best).map(({ location }) => JSON.stringify(location)),
    );
    // A task says many things, so a label must be mostly made of its words, and have no rival.
    const isNamed = rank === 0 ? best > 0 : best >= 0.5 && all.length === 1;
    if (first && isNamed) return others.length === 0 ? scored.find(({ share }) => share === best)?.location : undefined;
  }
  return undefined;
}

/** Where each field of the run's output stands on its last page. Nothing, unless that is sound for all of them. */
export function locateOutput(
  { job, output, lastPage }: Recording,
  inputs: Inputs,
): Record<string, Location> | undefined {
  const values = z.record(z.string(), z.union([z.string().min(1), z.number()])).safeParse(output).data;
  const fields = Object.entries(fieldsOf(job.output));
  if (!values || !lastPage || fields.length === 0) return undefined;
  const cells = cellsOf(lastPage);
  const locations: Record<string, Location> = {};
  for (const [field, schema] of fields) {
    const { title = '', description = '' } = describedSchema.safeParse(schema).data ?? {};
    const name = `${field.replaceAll(/(?<=\p{Ll})(?=\p{Lu})/gu, ' ')} ${title}`;
    const value = values[field];
    const found = value !== undefined && locate(cells, value, [name, `${description} ${literalOf(job.task)}`], inputs);
    if (!found) return undefined;
    const template = (text?: string): string | undefined => text && inputs.inLabel(text);
    const { label, column, row, prefix, suffix, next, number } = found;
    locations[field] = {
      label: template(label),
      column,
      row: template(row),
      prefix: template(prefix),
      suffix: template(suffix),
      next: template(next),
      number,
    };
  }
  return locations;
}
