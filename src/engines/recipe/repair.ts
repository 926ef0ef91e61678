import { isDeepStrictEqual } from 'node:util';
import type { Action, Locator } from '../../contract/action.js';
import { fillInputs, inputsNamed } from '../../contract/placeholders.js';
import type { Recipe, Recording } from '../../contract/recipe.js';
import { targetsOf, withTargets } from '../../contract/targets.js';
import { fitsName } from '../../perception/locator.js';
import { placeholdersIn } from './inputs.js';

/** What a batch knows of its recipe. */
interface Past {
  /** How many actions it had before any repair. */
  firstSteps: number;
  /** The run that it was recorded from, if that was a row. */
  teacher?: Recording;
  hasCompletedRow: boolean;
}

function isActing({ type }: Action): boolean {
  return !['done', 'fail', 'wait', 'scroll', 'move'].includes(type);
}

export function actionCount({ steps }: Recipe): number {
  return steps.filter(isActing).length;
}

export function isPartial({ only, steps }: Recipe): boolean {
  return only !== undefined || steps.at(-1)?.type === 'fail';
}

/** A model that did the form over again has left both attempts in its recipe. */
function repeatsStep(before: Action[], after: Action[]): boolean {
  const keyOf = (step: Action): string => JSON.stringify([step.type, targetsOf(step), 'keys' in step && step.keys]);
  const spare = new Map<string, number>();
  for (const key of before.map(keyOf)) spare.set(key, (spare.get(key) ?? 0) + 1);
  for (const key of after.map(keyOf)) if (spare.has(key)) spare.set(key, (spare.get(key) ?? 0) - 1);
  return [...spare.values()].some((left) => left < 0);
}

/** The steps, with the one at `misfit` keeping only the roles of its targets and the inputs that they name. */
function unnamed(steps: Action[], misfit: number): Action[] {
  return steps.map((step, index) => {
    if (index !== misfit) return step;
    const targets = targetsOf(step).map((target) =>
      'role' in target
        ? { role: target.role, name: placeholdersIn(JSON.stringify(Object.values(target))).join() }
        : target,
    );
    return withTargets(step, targets);
  });
}

/**
 * Whether the target of `mended` is that of `step` under a new name. One that stood beside it is another control. With
 * no screen to tell by, it is more likely another control too, if the page has served a row of this batch.
 */
async function isRenamed(step: Action, mended: Action, { teacher, hasCompletedRow }: Past): Promise<boolean> {
  if (!teacher) return !hasCompletedRow;
  const { recipe } = fillInputs({ ...teacher.job, recipe: { version: 1, steps: [step, mended] } });
  const [was = [], is = []] =
    recipe?.steps.map((filled) => targetsOf(filled).filter((target) => 'role' in target)) ?? [];
  const changed = is.filter((target, index) => !isDeepStrictEqual(target, was[index]));
  let isSeen = false;
  for (const taught of teacher.steps) {
    const { elements = [] } = await teacher.observation(taught);
    const shows = ({ role, name }: Locator): boolean =>
      elements.some((element) => element.role === role && fitsName(element.name, name));
    if (!was.every(shows)) continue;
    if (changed.some(shows)) return false;
    isSeen = true;
  }
  return isSeen;
}

/**
 * Whether a row's recipe is fit for the later rows. A row can be special: its invoice was approved already, so the
 * model only went back to the list. A recipe from it would have every later row do that and say that it is done.
 */
export async function isRepair(
  { job, played, steps }: Recording,
  current: Recipe,
  repaired: Recipe,
  past: Past,
): Promise<boolean> {
  if (!isDeepStrictEqual(played, current) || isDeepStrictEqual(repaired, current)) return false;
  if (isPartial(repaired) && !isPartial(current)) return false;
  if (Object.keys(repaired.only ?? {}).length > Object.keys(current.only ?? {}).length) return false;
  const inSteps = (recipe: Recipe): string[] =>
    inputsNamed({ ...job, task: '', url: '', check: {}, recipe: { version: 1, steps: recipe.steps } });
  if (!inSteps(current).every((name) => inSteps(repaired).includes(name))) return false;
  const [before, after] = [current.steps.filter(isActing), repaired.steps.filter(isActing)];
  if (repeatsStep(before, after)) return false;
  // This row's page lacked a value that the others have.
  if (current.output && !repaired.output && isDeepStrictEqual(before, after)) return false;
  // A check would catch a recipe that does too little.
  if (Object.keys(job.check ?? {}).length > 0) return true;
  const tried = steps.flatMap(({ engine, actions }) => (engine === 'recipe' ? actions : []));
  // The recipe did not hold for this row's values, so the model has taught the whole job anew.
  if (current.only && tried.length === 0) return after.length >= past.firstSteps;
  const misfit = tried.filter((action) => isActing(action) && ['ok', 'unknown'].includes(action.outcome)).length;
  if (isPartial(current) !== isPartial(repaired)) return false;
  if (!isDeepStrictEqual(unnamed(before, misfit), unnamed(after, misfit))) return false;
  const [step, mended] = [before[misfit], after[misfit]];
  return !step || !mended || isDeepStrictEqual(step, mended) || isRenamed(step, mended, past);
}
