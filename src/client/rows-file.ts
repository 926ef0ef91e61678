import { type Options, parse as parseCsv } from 'csv-parse/sync';
import { parse as parseJson, isLosslessNumber } from 'lossless-json';
import { z } from 'zod';
import { messageOf, UsageError } from '../contract/errors.js';
import { fold } from '../contract/wildcard.js';
import { readUserFile } from '../local/yaml-file.js';

const MOST_BYTES = 100_000_000;
const SEPARATORS = [',', ';', '\t', '|'];
/** How far down the header may stand. */
const HEAD_RECORDS = 30;
const CSV: Options = {
  record_delimiter: ['\r\n', '\n', '\r'],
  relax_column_count: true,
  relax_quotes: true,
  skip_empty_lines: true,
  trim: true,
};

/** A row as it was written, by `columnKey`. */
export interface WrittenRow {
  /** Such as `line 7`. */
  where: string;
  cells: Map<string, unknown>;
  problem?: string;
}

export interface Table {
  source: string;
  columns: string[];
  rows: WrittenRow[];
}

/** `Invoice No`, `invoice_no` and `invoiceNo` are one column. */
export function columnKey(name: string): string {
  return fold(name).replaceAll(/[\s_-]/g, '');
}

const objectSchema = z.record(z.string(), z.unknown());

/** Values may stand beside `task` and `url`, or under `inputs` as they do in a job. */
export function tableOf(source: string, objects: { where: string; value?: unknown; problem?: string }[]): Table {
  const columns = new Set<string>();
  const rows = objects.map(({ where, value, problem }): WrittenRow => {
    const parsed = objectSchema.safeParse(value);
    if (!parsed.success) return { where, cells: new Map(), problem: problem ?? 'It is not an object.' };
    const { inputs, ...fields } = parsed.data;
    const entries = Object.entries({ ...fields, ...objectSchema.safeParse(inputs).data });
    for (const [name] of entries) columns.add(name);
    // A number keeps the digits with which it was written.
    const cells = new Map(entries.map(([name, cell]) => [columnKey(name), isLosslessNumber(cell) ? cell.value : cell]));
    return { where, cells, problem: cells.size < entries.length ? 'Two of its fields have the same name.' : undefined };
  });
  return { source, columns: [...columns], rows };
}

function readJsonLines(path: string, text: string): Table {
  const lines = text.split(/\r\n?|\n/).map((line, index) => ({ line, where: `line ${index + 1}` }));
  const objects = lines
    .filter(({ line }) => line.trim() !== '')
    .map(({ line, where }) => {
      try {
        const exact = objectSchema.safeParse(parseJson(line)).data;
        // The numbers in a set-up are numbers.
        return { where, value: exact?.setup ? { ...exact, setup: objectSchema.parse(JSON.parse(line)).setup } : exact };
      } catch (error) {
        return { where, problem: `It is not JSON: ${messageOf(error)}.` };
      }
    });
  if (objects.length > 0 && objects.every(({ value }) => !value))
    throw new UsageError(`${path} is not JSON Lines, which has one whole object on each line.`);
  return tableOf(path, objects);
}

/** The header is the line that names most of the wanted columns, and its separator is the one under which it does. */
function findHeader(text: string, wanted: string[]): { delimiter: string; at: number } {
  const guesses = SEPARATORS.flatMap((delimiter) =>
    parseCsv(text, { ...CSV, delimiter, to: HEAD_RECORDS, skip_records_with_error: true }).map((cells, at) => ({
      delimiter,
      at,
      named: new Set(cells.map(columnKey).filter((key) => wanted.includes(key))).size,
      width: cells.filter((cell) => cell.trim() !== '').length,
    })),
  );
  const [best] = guesses.sort((a, b) => b.named - a.named || b.width - a.width || a.at - b.at);
  return best ?? { delimiter: ',', at: 0 };
}

function readCsv(path: string, bytes: Buffer, wanted: string[]): Table {
  const text = new TextDecoder(bytes[0] === 0xff && bytes[1] === 0xfe ? 'utf-16le' : 'utf-8').decode(bytes);
  const { delimiter, at } = findHeader(text, wanted);
  const lines: number[] = [];
  const records = parseCsv(text, {
    ...CSV,
    delimiter,
    on_record: (cells, info) => {
      lines.push(info.lines);
      return cells.map((cell) => cell.trim());
    },
  });
  const garbled = records.findIndex((cells) => cells.some((cell) => cell.includes('\ufffd') || cell.includes('\0')));
  if (garbled >= 0) throw new UsageError(`${path}:${lines[garbled]}: This is not UTF-8 text. Save it as "CSV UTF-8".`);
  const header = records[at] ?? [];
  const keys = header.map(columnKey);
  const twice = keys.find((key, index) => wanted.includes(key) && keys.indexOf(key) < index);
  if (twice) throw new UsageError(`${path}:${lines[at]}: Two columns are named ${header[keys.indexOf(twice)]}.`);
  // Files that were joined repeat their header.
  const isRow = (cells: string[], index: number): boolean =>
    index > at && cells.some(Boolean) && cells.join() !== header.join();
  // Some programs end every row with a separator. In only some rows, it is a value that was split.
  const shortest = records.filter(isRow).reduce((least, { length }) => Math.min(least, length), Infinity);
  const rows = records.flatMap((cells, index): WrittenRow[] => {
    if (!isRow(cells, index)) return [];
    const problem =
      cells.length > Math.max(keys.length, shortest) || cells.slice(keys.length).some(Boolean)
        ? `It has more cells than the header. Put a value that holds ${JSON.stringify(delimiter)} in quotes.`
        : undefined;
    return [{ where: `line ${lines[index]}`, cells: new Map(keys.map((key, place) => [key, cells[place]])), problem }];
  });
  return { source: path, columns: header.filter(Boolean), rows };
}

/** Reads a CSV or JSON Lines file. The `wanted` columns tell a CSV's header from the lines above it. */
export async function readRowsFile(path: string, wanted: string[]): Promise<Table> {
  const bytes = await readUserFile(path, 'rows file', MOST_BYTES);
  try {
    const isJson = /\.(jsonl?|ndjson)$/i.test(path) || /^\ufeff?\s*\{\s*"/.test(bytes.toString('utf8', 0, 100));
    return isJson
      ? readJsonLines(path, new TextDecoder('utf-8', { fatal: true }).decode(bytes))
      : readCsv(path, bytes, wanted.map(columnKey));
  } catch (error) {
    throw error instanceof UsageError
      ? error
      : new UsageError(`Cannot read the rows file ${path}: ${messageOf(error)}.`);
  }
}
