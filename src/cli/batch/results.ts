import { access, constants, mkdir, writeFile } from 'node:fs/promises';
import { dirname } from 'node:path';
import { stringify } from 'csv-stringify/sync';
import type { BatchHandle } from '../../client/batch-handle.js';
import type { RowResult } from '../../contract/batch.js';
import { messageOf, UsageError } from '../../contract/errors.js';

const COLUMNS =
  'row key input status reason uncertain answer output files id model repeat attempt steps activeMs modelCalls inputTokens outputTokens usd'.split(
    ' ',
  );

export async function checkResultsPath(path: string): Promise<void> {
  if (!/\.(csv|jsonl|ndjson)$/i.test(path)) throw new UsageError(`The name ${path} must end in .csv or .jsonl.`);
  try {
    await mkdir(dirname(path), { recursive: true });
    await access(dirname(path), constants.W_OK);
  } catch (error) {
    throw new UsageError(`Cannot write ${path}: ${messageOf(error)}.`);
  }
}

function spread(prefix: string, value: unknown): [string, unknown][] {
  if (!(value instanceof Object) || Array.isArray(value))
    return value === null || value === undefined ? [] : [[prefix, value]];
  return Object.entries(value).map(([name, field]) => [`${prefix}.${name}`, field]);
}

/** A spreadsheet that splits at semicolons or tabs ignores the quotes, and begins a cell in the middle of a text. */
function guardInside(text: string): string {
  return text.replaceAll(/[;\t\r\n](?=[ "]*[=+\-@＝＋－＠])/g, "$&'");
}

/** Pages and models wrote much of this, so a text that a spreadsheet would run as a formula gets a quote before it. */
export function resultsCsv(rows: RowResult[]): string {
  const records = rows.map(({ inputs, output, files, usage, ...row }) => ({
    ...row,
    ...usage,
    ...Object.fromEntries([...spread('input', inputs), ...spread('output', output)]),
    files: files.map(({ path }) => path).join('\n'),
  }));
  const names = new Set(records.flatMap((record) => Object.keys(record)));
  const under = (prefix: string): string[] => [...names].filter((name) => name.split('.')[0] === prefix);
  const columns = COLUMNS.flatMap((name) => (name === 'input' || name === 'output' ? under(name) : name));
  return stringify([columns, ...records.map((record) => columns.map((name) => Reflect.get(record, name)))], {
    // Without one, Excel reads the file in the machine's old code page.
    bom: true,
    escape_formulas: true,
    // A spreadsheet may split at these as well as at commas.
    quoted_match: /[;\t\r]/,
    cast: {
      string: guardInside,
      object: (value) => guardInside(JSON.stringify(value)),
      boolean: String,
      number: (number) => ({ value: String(number), escape_formulas: false }),
    },
  });
}

/** Returns what to tell the user. */
export async function writeResults(batch: BatchHandle, path: string): Promise<string> {
  const rows = await batch.rows();
  await writeFile(
    path,
    /\.csv$/i.test(path) ? resultsCsv(rows) : rows.map((row) => `${JSON.stringify(row)}\n`).join(''),
  );
  return `The results are in ${path}.`;
}
