import { mkdir, writeFile } from 'node:fs/promises';
import { dirname } from 'node:path';
import { recipeText } from '../client/recipe-text.js';
import type { Recipe } from '../contract/recipe.js';
import { count } from '../contract/wording.js';
import { say } from './output.js';

/** Returns what to tell the user. */
export async function saveRecipe(recipe: Recipe, source: string, path: string): Promise<string> {
  await mkdir(dirname(path), { recursive: true });
  await writeFile(path, recipeText(recipe, source));
  return `Saved ${count(recipe.steps.length, 'step')} in ${path}.`;
}

export function warnOfLimits({ only, steps }: Recipe): void {
  if (only) {
    const names = Object.keys(only).join(', ');
    say(
      `The steps do not show how they follow from ${names}, so they play only for the values under "only". Edit the steps and delete it, or record a run with other values.`,
      'yellow',
    );
  }
  const last = steps.at(-1);
  if (last?.type === 'fail') say(`From step ${steps.length} on, a model is needed. ${last.reason}`, 'yellow');
}
