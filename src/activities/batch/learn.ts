import type { Ledger } from '../../contract/batch.js';
import { UsageError } from '../../contract/errors.js';
import type { Recipe, Recording } from '../../contract/recipe.js';
import { recordRecipe } from '../../engines/recipe/record.js';
import { actionCount, isPartial, isRepair } from '../../engines/recipe/repair.js';
import { readRecording } from '../../store/recording.js';
import type { StoredRun } from '../../store/stored-run.js';
import type { Pass } from './context.js';

type Entry = NonNullable<Ledger['recipe']>;

async function entryFor({ batch }: Pass, recipe: Recipe): Promise<Entry> {
  return { blob: await batch.putRecipe(recipe), steps: actionCount(recipe), repairs: 0, isPartial: isPartial(recipe) };
}

/** The recipe with which a round begins. Repairs outlast a round, unless the job has been given another recipe. */
export async function startingRecipe(pass: Pass): Promise<Ledger['recipe']> {
  const { record, ledger } = pass;
  if (!record.job.recipe) return record.learn ? ledger.recipe : undefined;
  const entry = await entryFor(pass, record.job.recipe);
  return ledger.recipe?.given === entry.blob ? ledger.recipe : { ...entry, given: entry.blob };
}

function unlessUsageError(error: unknown): undefined {
  if (!(error instanceof UsageError)) throw error;
}

async function mends(pass: Pass, before: Entry, recording: Recording, recipe: Recipe): Promise<boolean> {
  const { batch, context, ledger } = pass;
  const teacher = before.teacher
    ? await readRecording(context.store.run(before.teacher)).catch(unlessUsageError)
    : undefined;
  const hasCompletedRow = ledger.tallies.some(({ counts }) => counts.completed);
  return isRepair(recording, await batch.recipe(before.blob), recipe, {
    firstSteps: before.steps,
    teacher,
    hasCompletedRow,
  });
}

/** Takes up the recipe of a row that a model has completed, if it is the first or a repair. */
export async function learnFrom(pass: Pass, run: StoredRun): Promise<void> {
  const { record, ledger } = pass;
  if (!record.learn && !ledger.recipe) return;
  const recording = await readRecording(run);
  // What a person denied to one row must not go missing from the others.
  if (recording.steps.some(({ actions }) => actions.some(({ outcome }) => outcome === 'denied'))) return;
  const recipe = await recordRecipe(recording).catch(unlessUsageError);
  if (!recipe) return;
  const before = ledger.recipe;
  if (before && !(await mends(pass, before, recording, recipe))) return;
  const entry = { ...(await entryFor(pass, recipe)), teacher: run.id };
  ledger.recipe = before
    ? {
        ...entry,
        given: before.given,
        steps: before.isPartial ? entry.steps : before.steps,
        repairs: before.repairs + 1,
      }
    : entry;
}
