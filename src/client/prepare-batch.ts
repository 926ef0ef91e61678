import { basename, resolve } from 'node:path';
import { z } from 'zod';
import { MOST_CONCURRENCY, MOST_RUNS, type Retry, type Row, retrySchema } from '../contract/batch.js';
import { runCount } from '../contract/batch-runs.js';
import { UsageError } from '../contract/errors.js';
import { type Job, type JobInput, runIdSchema } from '../contract/job.js';
import { parseInput } from '../contract/mistakes.js';
import { modelLabel, modelSchema } from '../contract/model.js';
import { digest } from '../store/stored.js';
import { readJob } from './prepare.js';
import { rowsOf, wantedColumns } from './rows.js';
import { readRowsFile, tableOf } from './rows-file.js';

const optionsSchema = z.strictObject({
  /** Under the same id, a batch does only what is left. By default it follows from the rows file's path. */
  id: runIdSchema.max(64).optional(),
  /** The column that names each row. By default it is the row's number. */
  key: z.string().trim().min(1).optional(),
  /** How many rows at once; 4 by default. */
  concurrency: z.number().int().min(1).max(MOST_CONCURRENCY).default(4),
  /** The most that all rows together may cost, in US dollars. */
  maxUsd: z.number().positive().optional(),
  /** Has the model do the first row, and plays its recipe for the rest. */
  learn: z.boolean().default(false),
  /** Makes a sweep: each of these does every row. */
  models: z.array(modelSchema).max(50).default([]),
  repeat: z.number().int().min(1).max(1000).default(1),
  /** Redoes the rows that ended in these statuses. */
  retry: z.array(retrySchema).default([]),
});
export type BatchOptions = z.input<typeof optionsSchema>;

/** The task may come from the rows. */
export type BatchJob = Omit<JobInput, 'task'> & { task?: string };
/** The path of a CSV or JSON Lines file, or the rows themselves. */
export type BatchRows = string | Iterable<Record<string, unknown>>;

export interface PreparedBatch extends Omit<z.infer<typeof optionsSchema>, 'id' | 'retry'> {
  id: string;
  job: Job;
  uploads: Uint8Array[];
  rows: Row[];
  retry: Retry[];
}

/**
 * Not from the task or what the file holds: mending either would then make a new batch, and submit every row again.
 */
function defaultId(rows: BatchRows, { models, repeat, rows: read }: Omit<PreparedBatch, 'id'>): string {
  const name =
    typeof rows === 'string'
      ? basename(rows)
          .replace(/\.\w+$/, '')
          .replaceAll(/\W+/g, '_')
          .slice(0, 30)
      : 'batch';
  const source = typeof rows === 'string' ? resolve(rows) : read;
  return `${name}-${digest(JSON.stringify([source, models.map(modelLabel), repeat])).slice(0, 6)}`;
}

/** Validates a batch and reads the files that it names. Throws `UsageError`. */
export async function prepareBatch(
  written: Record<string, unknown>,
  source: BatchRows,
  given: Record<string, unknown>,
): Promise<PreparedBatch> {
  const options = parseInput(optionsSchema, { ...given, id: given.id ?? written.id });
  const task = written.task ?? (written.recipe ? undefined : 'The task of each row.');
  const { job, uploads } = await readJob({ ...written, task, id: undefined });
  const rules = { job, key: options.key, needsTask: !written.task && !written.recipe };
  const table =
    typeof source === 'string'
      ? await readRowsFile(source, wantedColumns(rules))
      : tableOf(
          'The list of rows',
          Array.from(source, (value, index) => ({ where: `item ${index + 1}`, value })),
        );
  const total = runCount({ ...options, rows: table.rows.length });
  if (total > MOST_RUNS)
    throw new UsageError(`A batch has at most ${MOST_RUNS} runs, and this one would have ${total}.`);
  const rows = rowsOf(table, rules);

  if (options.learn || job.recipe) {
    if (options.models.length > 1)
      throw new UsageError('A sweep compares models, so it cannot learn or play a recipe.');
    if (rows.some((row) => row.task)) throw new UsageError('Rows with tasks of their own cannot share a recipe.');
  }
  const starts = new Set(rows.filter(({ problem }) => !problem).map(({ url }) => url ?? job.url));
  if (options.learn && starts.size > 1) {
    throw new UsageError(
      'Rows with urls of their own cannot share a recipe that is learned. Write url: "{{url}}" in the job, which makes the column an input.',
    );
  }
  const prepared = { ...options, job, uploads, rows };
  return { ...prepared, id: options.id ?? defaultId(source, prepared) };
}
