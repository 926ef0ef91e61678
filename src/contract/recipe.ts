import { z } from 'zod';
import { actionSchema } from './action.js';

export const recipeSchema = z.strictObject({
  version: z.literal(1),
  steps: z.array(actionSchema).min(1).max(2000),
});
export type Recipe = z.infer<typeof recipeSchema>;
