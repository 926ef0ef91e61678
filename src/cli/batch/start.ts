import { stat } from 'node:fs/promises';
import { type PreparedBatch, prepareBatch } from '../../client/prepare-batch.js';
import { jobOfRow, runCount } from '../../contract/batch-runs.js';
import { UsageError } from '../../contract/errors.js';
import type { Job } from '../../contract/job.js';
import { inputsNamed } from '../../contract/placeholders.js';
import { privateQueue } from '../../contract/queues.js';
import type { DeviceOptions } from '../../workers/options.js';
import { count } from '../../contract/wording.js';
import { type DeviceFlags, deviceOptions, type JobFlags, jobFrom } from '../job-flags.js';
import { type JsonFlag, openClient, say } from '../output.js';
import { getReady, rememberSettings } from '../own-worker.js';
import { saveRecipe, warnOfLimits } from '../save-recipe.js';
import { checkResultsPath, writeResults } from './results.js';
import { concludeBatch, sampleJob, serveBatch } from './serve.js';

export interface BatchFlags extends Omit<JobFlags, 'model'>, DeviceFlags, JsonFlag {
  model?: string[];
  key?: string;
  concurrency?: number;
  learn?: boolean;
  saveRecipe?: string;
  maxUsd?: number;
  retry?: string[];
  repeat?: number;
  out?: string;
  baseUrl?: string;
}

async function checkTargets(
  rows: string,
  { file, out, saveRecipe: recipe, learn }: BatchFlags,
  job: Job,
): Promise<void> {
  if (recipe && !learn && !job.recipe) throw new UsageError('--save-recipe needs --learn or a recipe.');
  if (out) await checkResultsPath(out);
  const identify = async (path: string | undefined): Promise<string | undefined> =>
    path &&
    stat(path).then(
      ({ dev, ino }) => `${dev}/${ino}`,
      () => undefined,
    );
  const read = await Promise.all([rows, file].map(identify));
  for (const path of [out, recipe]) {
    const target = await identify(path);
    if (target && read.includes(target))
      throw new UsageError(`${path} is read by this batch, and would be overwritten.`);
  }
}

/** Settles each model, and throws if this process could not do the rows with it. */
async function withModels(batch: PreparedBatch, options: DeviceOptions, baseUrl?: string): Promise<PreparedBatch> {
  const settle = async (model: Job['model']): Promise<Job['model']> =>
    (await getReady(sampleJob({ ...batch.job, model }, batch.maxUsd), options, baseUrl)).model;
  const models: PreparedBatch['models'] = [];
  for (const model of batch.models) models.push((await settle(model)) ?? model);
  return { ...batch, models, job: { ...batch.job, model: models[0] ?? (await settle(batch.job.model)) } };
}

function announce({ id, job, rows, ...batch }: PreparedBatch, isNew: boolean): void {
  const total = runCount({ ...batch, rows: rows.length });
  const size = count(rows.length, 'row') + (total > rows.length ? `, ${count(total, 'run')}` : '');
  say(`Batch ${id}: ${size}${isNew ? '' : '. It exists, so only what is left is done.'}`, 'bold');
  const sample = rows.find(({ problem }) => !problem);
  for (const name of sample ? inputsNamed(jobOfRow(job, sample)) : []) {
    if (sample?.inputs[name] === undefined)
      say(`No column gives ${name}, so it is ${JSON.stringify(job.inputs[name])} in every row.`, 'dim');
  }
}

export async function startBatch(path: string, flags: BatchFlags): Promise<void> {
  const { model: models = [], key, concurrency, learn, maxUsd, repeat } = flags;
  const client = await openClient();
  const written = await jobFrom(undefined, { ...flags, model: models[0] });
  const retry = flags.retry?.flatMap((statuses) => statuses.split(','));
  const read = await prepareBatch(written, path, {
    key,
    concurrency,
    learn,
    maxUsd,
    repeat,
    retry,
    models: models.length > 1 ? models : [],
  });
  await checkTargets(path, flags, read.job);
  const options = deviceOptions(flags);
  const prepared = await withModels(read, options, flags.baseUrl);
  const queue = privateQueue(prepared.id);
  const batch = client.batch(prepared.id);
  const isNew = !(await batch.exists());
  await client.recordBatch(prepared, queue);
  await rememberSettings(
    queue,
    { ...prepared.job, fallback: [...prepared.job.fallback, ...prepared.models.map((model) => ({ model }))] },
    options,
  );
  announce(prepared, isNew);

  // `resume` would not write these files.
  const goOn = flags.out || flags.saveRecipe ? 'the same command again' : undefined;
  await serveBatch(client, batch, options, { isResumed: !isNew, goOn });
  if (flags.out) say(await writeResults(batch, flags.out));
  if (flags.saveRecipe && (await batch.status()).recipe) {
    const recipe = await batch.recipe();
    warnOfLimits(recipe);
    say(await saveRecipe(recipe, batch.id, flags.saveRecipe));
  } else if (flags.saveRecipe) say('No row gave a recipe, so none was saved.', 'yellow');
  await concludeBatch(flags, batch);
}
