import { distance } from 'fastest-levenshtein';
import { type Row, rowFieldsSchema } from '../contract/batch.js';
import { jobOfRow } from '../contract/batch-runs.js';
import { UsageError } from '../contract/errors.js';
import type { Job } from '../contract/job.js';
import { mistakesIn } from '../contract/mistakes.js';
import { fillInputs, inputsNamed, SECRET } from '../contract/placeholders.js';
import { columnKey, type Table, type WrittenRow } from './rows-file.js';

const FIELDS = rowFieldsSchema.keyof().options;
const LONGEST_VALUE = 50_000;
const LONGEST_ROW = 500_000;

interface RowRules {
  job: Job;
  key?: string;
  /** The job has no task, so each row brings one. */
  needsTask: boolean;
}

export function wantedColumns({ job, key }: RowRules): string[] {
  return [...inputsNamed(job), ...FIELDS, ...(key ? [key] : [])];
}

function checkColumns({ source, columns }: Table, rules: RowRules): void {
  const { job, key, needsTask } = rules;
  const has = (name: string): boolean => columns.some((column) => columnKey(column) === columnKey(name));
  const refuse = (why: string): never => {
    throw new UsageError(`${source} ${why}. Its columns: ${columns.slice(0, 40).join(', ') || 'none'}.`);
  };
  const named = inputsNamed(has('task') && !inputsNamed(job).includes('task') ? { ...job, task: '' } : job);
  const required = [
    ...named.filter((name) => !Object.hasOwn(job.inputs, name)),
    ...(needsTask ? ['task'] : []),
    ...(key ? [key] : []),
  ];
  const missing = [...new Set(required.filter((name) => !has(name)))];
  if (missing.length > 0) refuse(`has no column ${missing.map((name) => JSON.stringify(name)).join(' or ')}`);
  // Where the job has a value of its own, a misspelt column would have every row use that one.
  const spare = columns.filter((column) => !wantedColumns(rules).map(columnKey).includes(columnKey(column)));
  for (const name of named.filter((input) => !has(input))) {
    const [own, near] = [columnKey(name), Math.min(2, Math.floor(name.length / 4))];
    const like = spare.find(
      (column) => distance(columnKey(column), own) <= near || (own.length > 3 && columnKey(column).includes(own)),
    );
    if (like)
      refuse(
        `has no column "${name}", but one named "${like}". Rename it, or every row would use the job's own ${name}`,
      );
  }
  if (![...named, ...FIELDS].some(has))
    refuse(`has no column that the job uses (${[...named, ...FIELDS].join(', ')}), so every row would do the same`);
}

function textOf(name: string, cell: unknown): string {
  if (cell instanceof Object) throw new UsageError(`Its ${name} is not a single value.`);
  const text = typeof cell === 'string' ? cell : (JSON.stringify(cell ?? undefined) ?? '');
  if (text.length > LONGEST_VALUE) throw new UsageError(`Its ${name} is longer than ${LONGEST_VALUE} characters.`);
  return text;
}

/** A column that the job names as an input is only that. In a CSV file, a set-up or a check is JSON. */
function fieldsOf({ cells }: WrittenRow, job: Job): Pick<Row, (typeof FIELDS)[number]> {
  const taken = inputsNamed(job).map(columnKey);
  const written = FIELDS.flatMap((field) => {
    const cell = taken.includes(field) ? undefined : cells.get(field);
    if (cell === undefined || cell === null || cell === '') return [];
    if (typeof cell !== 'string' || field === 'task' || field === 'url') return [[field, cell]];
    try {
      return [[field, JSON.parse(cell)]];
    } catch {
      throw new UsageError(`Its ${field} is not JSON.`);
    }
  });
  const value: unknown = Object.fromEntries(written);
  const parsed = rowFieldsSchema.safeParse(value);
  if (parsed.success) return parsed.data;
  throw new UsageError(mistakesIn(rowFieldsSchema, value, parsed.error)[0]?.message);
}

/** Fills in the row. Throws `UsageError` if it cannot be run. */
function fill(row: Row, written: WrittenRow, { job, needsTask }: RowRules, columns: Set<string>): void {
  if (written.problem) throw new UsageError(written.problem);
  const fields = fieldsOf(written, job);
  const names = inputsNamed(jobOfRow(job, { ...row, ...fields })).filter((name) => columns.has(columnKey(name)));
  const inputs = Object.fromEntries(names.map((name) => [name, textOf(name, written.cells.get(columnKey(name)))]));
  const text = JSON.stringify([fields, inputs]);
  if (text.length > LONGEST_ROW) throw new UsageError(`It is longer than ${LONGEST_ROW} characters.`);
  Object.assign(row, fields, { inputs });
  if (text.search(SECRET) >= 0) throw new UsageError('A row may not name a secret: only the job itself can.');
  if (needsTask && !row.task) throw new UsageError('It has no task.');
  const empty = names.find((name) => inputs[name]?.trim() === '' && job.inputs[name] !== '');
  if (empty) throw new UsageError(`Its ${empty} is empty. If it may be, give the job the input ${empty}: "".`);
  fillInputs({ ...jobOfRow(job, row), recipe: undefined });
}

/** A fault of the whole table throws `UsageError`. A fault of one row becomes that row's `problem`. */
export function rowsOf(table: Table, rules: RowRules): Row[] {
  if (table.rows.length === 0 && table.columns.length === 0) throw new UsageError(`${table.source} is empty.`);
  checkColumns(table, rules);
  if (table.rows.length === 0) throw new UsageError(`${table.source} has no rows.`);
  const columns = new Set(table.columns.map(columnKey));
  const seen = new Map<string, string>();
  return table.rows.map((written, index) => {
    const row: Row = { key: rules.key ? `#${index + 1}` : String(index + 1), inputs: {} };
    try {
      const key = rules.key && textOf(rules.key, written.cells.get(columnKey(rules.key))).trim();
      if (key === '') throw new UsageError(written.problem ?? `Its ${rules.key} is empty.`);
      row.key = key ?? row.key;
      fill(row, written, rules, columns);
    } catch (error) {
      if (!(error instanceof UsageError)) throw error;
      row.problem = `The row at ${written.where} cannot be run. ${error.message}`;
    }
    const twin = seen.get(row.key);
    if (twin)
      throw new UsageError(
        `${table.source}: ${twin} and ${written.where} have the same ${rules.key}, ${JSON.stringify(row.key)}.`,
      );
    seen.set(row.key, written.where);
    return row;
  });
}
