import { z } from 'zod';
import { actionSchema } from './action.js';
import type { Job } from './job.js';
import type { Observation } from './observation.js';
import type { Step } from './step.js';

/** Where a value stands in the text of the last page. With no `label` or `column`, its `prefix` finds it. */
const locationSchema = z.strictObject({
  label: z.string().optional().describe('The cell, or else the line, just before it'),
  column: z.string().optional().describe('The heading of its column'),
  row: z.string().optional().describe('Another cell of its row'),
  prefix: z.string().optional().describe('What comes before it in its own cell or line'),
  suffix: z.string().optional(),
  next: z.string().optional().describe('The line just after it, or nothing at the end of the page'),
  number: z.enum(['1234', '1,234.56', '1.234,56']).optional().describe('How the page writes it, if it is a number'),
});
export type Location = z.infer<typeof locationSchema>;

const [firstAction, ...otherActions] = actionSchema.options;
/** Strict, since a step whose misspelt `target` was dropped would act at the focus. */
const stepSchema = z.discriminatedUnion('type', [
  firstAction.strict(),
  ...otherActions.map((action) => action.strict()),
]);

export const recipeSchema = z.strictObject({
  version: z.literal(1),
  only: z
    .record(z.string(), z.string())
    .optional()
    .describe('The steps hold only where these inputs have these values'),
  steps: z.array(stepSchema).min(1).max(2000),
  output: z.record(z.string(), locationSchema).optional(),
});
export type Recipe = z.infer<typeof recipeSchema>;

/** A completed run, as a recipe is made from it. Its job and its recipe still hold their placeholders. */
export interface Recording {
  job: Job;
  played?: Recipe;
  steps: Step[];
  output: unknown;
  /** The text of the page on which the run ended, if the job has an output. */
  lastPage?: string;
  observation(step: Step): Promise<Observation>;
  screenshot(step: Step): Promise<Uint8Array | undefined>;
}

/** Whether the recipe says where each field of the job's output stands. */
export function locatesOutput(recipe: Recipe | undefined, schema: Job['output']): boolean {
  const fields = Object.keys(fieldsOf(schema));
  return fields.length > 0 && fields.every((field) => Object.hasOwn(recipe?.output ?? {}, field));
}

export function fieldsOf(schema: Job['output']): Record<string, unknown> {
  return z.record(z.string(), z.unknown()).safeParse(schema?.properties).data ?? {};
}
