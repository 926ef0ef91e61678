import { z } from 'zod';
import { type BlobId, blobIdSchema } from '../contract/blob.js';
import { NotFoundError, UsageError } from '../contract/errors.js';
import { observationSchema } from '../contract/observation.js';
import { type Recipe, type Recording, recipeSchema } from '../contract/recipe.js';
import type { Step } from '../contract/step.js';
import type { StoredRun } from './stored-run.js';

// What a run leaves beside its steps, so that a recipe can be made from it.

const LAST_PAGE = 'last-page';
const MENDED_RECIPE = 'mended-recipe';
const lastPageSchema = z.object({ version: z.literal(1), observation: blobIdSchema });

export function noteLastPage(run: StoredRun, observation: BlobId): Promise<void> {
  return run.saveReply(LAST_PAGE, { version: 1, observation });
}

/** The run goes on with a recipe that another row of its batch has repaired. */
export function noteMendedRecipe(run: StoredRun, recipe: Recipe): Promise<void> {
  return run.saveReply(MENDED_RECIPE, recipe);
}

export async function readSteps(run: StoredRun): Promise<Step[]> {
  const steps: Step[] = [];
  for (let step: Step | undefined; (step = await run.step(steps.length + 1)); ) steps.push(step);
  return steps;
}

export async function readRecording(run: StoredRun): Promise<Recording> {
  const [record, state] = await Promise.all([run.record(), run.state()]);
  if (!record) throw new NotFoundError(`There is no run ${run.id}.`);
  const status = state?.result.status ?? 'queued';
  if (status !== 'completed') throw new UsageError(`Only a completed run makes a recipe, and ${run.id} is ${status}.`);
  if (state?.pruned) throw new UsageError(`The steps of ${run.id} have been pruned.`);
  const last = await run.findJson(run.replyId(LAST_PAGE), lastPageSchema);
  return {
    job: record.job,
    played: (await run.findJson(run.replyId(MENDED_RECIPE), recipeSchema)) ?? record.job.recipe,
    steps: await readSteps(run),
    output: state?.result.output,
    lastPage: last && (await run.json(last.observation, observationSchema)).text,
    observation: (step) => run.json(step.observation, observationSchema),
    screenshot: async ({ screenshot }) => (screenshot ? run.blob(screenshot) : undefined),
  };
}
