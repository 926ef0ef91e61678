import { basename } from 'node:path';
import type { EngineOptions } from '../contract/engine.js';
import { UsageError } from '../contract/errors.js';
import { type Job, type JobFile, jobFileSchema } from '../contract/job.js';
import { parseInput, valueAt } from '../contract/mistakes.js';
import { fillInputs } from '../contract/placeholders.js';
import { type Recipe, recipeSchema } from '../contract/recipe.js';
import { userText } from '../local/user-text.js';
import { readUserFile, YamlFile } from '../local/yaml-file.js';
import { blobIdOf } from '../store/stored.js';

const MOST_UPLOAD_BYTES = 100_000_000;
/** A job is one Temporal payload, and those end at 2 MB. */
const MOST_JOB_BYTES = 1_500_000;

/** A job with every file that it names read in. */
export interface PreparedJob {
  job: Job;
  uploads: Uint8Array[];
}

/** The same job with each of its local paths changed. */
export function mapPaths<Written extends Omit<JobFile, 'task'>>(
  job: Written,
  change: (path: string) => string,
): Written {
  const inEngine = (engine: EngineOptions): EngineOptions =>
    engine.prompt ? { ...engine, prompt: change(engine.prompt) } : engine;
  return {
    ...job,
    files: job.files.map(change),
    recipe: typeof job.recipe === 'string' ? change(job.recipe) : job.recipe,
    engine: inEngine(job.engine),
    fallback: job.fallback.map((entry) => (entry.engine ? { ...entry, engine: inEngine(entry.engine) } : entry)),
  };
}

export function parseJob(input: unknown): JobFile {
  // A recipe says what to do, so it needs no words for it.
  const isWordless = valueAt(input, ['recipe']) !== undefined && valueAt(input, ['task']) === undefined;
  return parseInput(jobFileSchema, isWordless ? Object.assign({}, input, { task: 'Play the recipe.' }) : input);
}

async function withTemplate({ prompt, ...engine }: EngineOptions): Promise<EngineOptions> {
  if (!prompt) return engine;
  return { ...engine, template: userText(await readUserFile(prompt, 'prompt template', 100_000), prompt) };
}

async function readRecipe(path: string): Promise<Recipe> {
  const file = await YamlFile.read(path, 'recipe');
  // A bare list of steps is a recipe too.
  return Array.isArray(file.value())
    ? { version: 1, steps: file.parse(recipeSchema.shape.steps) }
    : file.parse(recipeSchema);
}

/** Validates a job and reads the files that it names. Throws `UsageError`. */
export async function prepareJob(input: unknown): Promise<PreparedJob> {
  const prepared = await readJob(input);
  fillInputs(prepared.job);
  return prepared;
}

/** The same for a job whose inputs are still to come. */
export async function readJob(input: unknown): Promise<PreparedJob> {
  const written = parseJob(input);
  const files = await Promise.all(
    written.files.map(async (path) => ({
      name: basename(path),
      bytes: await readUserFile(path, 'upload', MOST_UPLOAD_BYTES),
    })),
  );
  const twin = files.find(({ name }, index) => files.findIndex((other) => other.name === name) < index);
  if (twin) throw new UsageError(`files: Two are named ${twin.name}, so the agent could not tell them apart.`);
  const job: Job = {
    ...written,
    files: files.map(({ name, bytes }) => ({ name, blob: blobIdOf(bytes, 'bin') })),
    recipe: typeof written.recipe === 'string' ? await readRecipe(written.recipe) : written.recipe,
    engine: await withTemplate(written.engine),
    fallback: await Promise.all(
      written.fallback.map(async ({ model, engine }) => ({ model, engine: engine && (await withTemplate(engine)) })),
    ),
  };
  if (Buffer.byteLength(JSON.stringify(job)) > MOST_JOB_BYTES)
    throw new UsageError(`The job is larger than ${MOST_JOB_BYTES / 1e6} MB.`);
  return { job, uploads: files.map(({ bytes }) => bytes) };
}
