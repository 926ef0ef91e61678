import { z } from 'zod';
import type { Action, PerformedAction } from '../../contract/action.js';
import { describeAction } from '../../contract/describe.js';
import type { Job } from '../../contract/job.js';
import { LAST_ANSWER, nameSameSecrets } from '../../contract/placeholders.js';
import type { Recipe } from '../../contract/recipe.js';
import { failedMidway } from './moves.js';

export const recipePlaceSchema = z.object({
  /** How many steps are behind it. */
  played: z.number(),
  /** The page holds input that a rebuilt session would not have. */
  unsaved: z.boolean(),
  generation: z.number(),
  answer: z.string(),
});
type RecipePlace = z.infer<typeof recipePlaceSchema>;

const SEALED_ANSWER = /^\{\{secret:answer-\d+\}\}$/;
const TOGGLES = ['checkbox', 'radio', 'switch', 'option'];

function entersInput(action: PerformedAction): boolean {
  return ['type', 'select', 'upload'].includes(action.type) || TOGGLES.includes(action.element?.role ?? '');
}

function advance(place: RecipePlace, last: PerformedAction | undefined): RecipePlace {
  if (!last || last.outcome === 'skipped') return place;
  return {
    ...place,
    played: place.played + 1,
    unsaved: !last.navigated && (place.unsaved || entersInput(last)),
    answer: last.type === 'ask' ? (last.detail ?? '') : place.answer,
  };
}

/** `misfitAt` is how many steps were behind it when the page stopped fitting, if a repair could help other runs too. */
type Played = { place: RecipePlace; thought: string; action: Action } | { gaveUp: string; misfitAt?: number };

function unmetCondition({ only = {} }: Recipe, inputs: Job['inputs']): string | undefined {
  const [name, value] = Object.entries(only).find(([input, wanted]) => inputs[input] !== wanted) ?? [];
  return (
    name &&
    `The recipe holds only where ${name} is ${JSON.stringify(value)}, since its steps do not show how they follow from that input. None was played.`
  );
}

/** The recipe's next step, given how its last one went, or why it cannot go on. No model is asked. */
export function playRecipe(
  recipe: Recipe,
  inputs: Job['inputs'],
  earlier: RecipePlace | undefined,
  last: PerformedAction | undefined,
  generation: number,
): Played {
  const { steps } = recipe;
  const unmet = unmetCondition(recipe, inputs);
  if (unmet) return { gaveUp: unmet };
  const before = earlier ?? { played: 0, unsaved: false, generation, answer: '' };
  if (last?.type === 'done' && last.outcome !== 'skipped')
    return { gaveUp: `The recipe ended, but: ${last.detail}`, misfitAt: before.played };
  if (last?.outcome === 'failed' || last?.outcome === 'denied') {
    const isDenied = last.outcome === 'denied';
    return {
      gaveUp: `Recipe step ${before.played + 1} (${describeAction(last)}) ${isDenied ? 'was denied' : 'does not fit'}: ${last.detail}`,
      // Another row's repair would send a step again that has had part of its effect here.
      misfitAt: isDenied || failedMidway(last) ? undefined : before.played,
    };
  }
  const place = { ...advance(before, last), generation };
  const step = steps[place.played];
  if (!step) return { place, thought: 'The recipe has been played.', action: { type: 'done' } };
  if (step.type === 'fail') return { gaveUp: `Recipe step ${place.played + 1} needs a model: ${step.reason}` };
  if (place.unsaved && generation !== before.generation && step.type !== 'done') {
    return {
      gaveUp: `The session was rebuilt before recipe step ${place.played + 1}, and what earlier steps had entered on the page is gone.`,
    };
  }
  const thought = `Recipe step ${place.played + 1} of ${steps.length}.`;
  if (!('text' in step) || !step.text) return { place, thought, action: step };
  const text = step.text.replaceAll(LAST_ANSWER, () => place.answer);
  if (!SEALED_ANSWER.test(place.answer) && !nameSameSecrets(text, step.text))
    return { gaveUp: `Recipe step ${place.played + 1} was not played, since an answer may not name a secret.` };
  return { place, thought, action: { ...step, text } };
}
