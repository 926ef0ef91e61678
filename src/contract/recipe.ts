import { z } from 'zod';
import { actionSchema } from './action.js';

export const recipeSchema = z.strictObject({
  version: z.literal(1),
  steps: z.array(actionSchema).min(1).max(2000),
});
export type Recipe = z.infer<typeof recipeSchema>;

/** In a `type` step, stands for the answer to the latest `ask` step. */
export const LAST_ANSWER = '{{run:answer}}';
