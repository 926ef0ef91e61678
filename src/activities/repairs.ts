import { isDeepStrictEqual } from 'node:util';
import { Context } from '@temporalio/activity';
import type { BlobId } from '../contract/blob.js';
import { fillInputs, secretsNamed } from '../contract/placeholders.js';
import type { Recipe } from '../contract/recipe.js';
import type { RunRecord } from '../contract/run.js';
import { noteMendedRecipe } from '../store/recording.js';
import type { StoredBatch } from '../store/stored-batch.js';
import { isHeld } from './batch/open.js';
import type { AgentContext } from './context.js';

const POLL_MS = 200;

/** Whether a run that has played the start of one recipe can go on with another. */
function continues({ job }: RunRecord, from: Recipe, to: Recipe, played: number): boolean {
  const allowed = secretsNamed(job);
  return (
    isDeepStrictEqual([from.only, from.steps.slice(0, played)], [to.only, to.steps.slice(0, played)]) &&
    secretsNamed({ ...job, recipe: to }).every((name) => allowed.includes(name))
  );
}

/** Waits until the batch has a recipe other than this one, or it is this run's turn to repair it. */
async function newerRecipe(batch: StoredBatch, run: string, recipe: BlobId): Promise<BlobId | undefined> {
  for (let turn = 0; ; ) {
    const holder = await batch.takeRepairTurn(recipe, turn, run);
    // Read second: a repair is taken up in the same write that closes its row.
    const ledger = await batch.ledger();
    if (ledger?.recipe?.blob !== recipe) return ledger?.recipe?.blob;
    if (holder === run) return undefined;
    // One that has ended found no repair, and one that waits for a person must not hold up the others.
    const isAtWork = ledger.open.some((row) => row.id === holder && !isHeld(row));
    if (isAtWork) await Context.current().sleep(POLL_MS);
    else turn++;
  }
}

/**
 * The rows of a batch that meet the same change take turns at the model. The first repairs the recipe, and the others
 * go on with the repair from where they stand, since starting again might send a form twice.
 * Returns nothing if this run has to ask the model itself.
 */
export async function awaitRepair(
  { store }: AgentContext,
  id: string,
  played: number,
  playing: BlobId | undefined,
): Promise<{ blob: BlobId; recipe: Recipe } | undefined> {
  const run = store.run(id);
  const record = await run.record();
  if (!record?.batch || !record.job.recipe || (!record.job.model && record.job.fallback.length === 0)) return undefined;
  const batch = store.batch(record.batch);
  const own = playing ? await batch.recipe(playing) : record.job.recipe;
  const blob = await newerRecipe(batch, id, playing ?? (await batch.putRecipe(own)));
  const newer = blob && (await batch.recipe(blob));
  if (!blob || !newer || !continues(record, own, newer, played)) return undefined;
  await noteMendedRecipe(run, newer);
  return { blob, recipe: fillInputs({ ...record.job, recipe: newer }).recipe ?? newer };
}
