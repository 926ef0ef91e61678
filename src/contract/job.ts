import { z } from 'zod';
import { blobIdSchema } from './blob.js';
import { type EngineOptions, engineSchema } from './engine.js';
import { modelSchema } from './model.js';
import { checkSchema, platformSchema, setupSchema } from './platform.js';
import { recipeSchema } from './recipe.js';
import { shorthand } from './shorthand.js';

export const runIdSchema = z
  .string()
  .regex(
    /^\w[\w.:@+=-]{0,149}$/,
    'An id is at most 150 letters, digits and . : @ + = _ -, and starts with a letter or digit',
  );

export const siteSchema = z
  .string()
  .regex(
    /^(\*\.)?([^\s/:*@[\]]+|\[[\da-f:]+\])(:\d{1,5})?$/i,
    'A site is a host, such as portal.example, *.sso.example or localhost:8080',
  );

const approvalRuleSchema = z.strictObject({
  name: z.string().optional().describe("The target's name; * stands for anything"),
  role: z.string().optional(),
  url: z.string().optional().describe("Part of the page's URL; * stands for anything"),
});

const fallbackSchema = shorthand(z.strictObject({ model: modelSchema, engine: engineSchema.optional() }), (model) => ({
  model,
}));

const limitsSchema = z.strictObject({
  steps: z.number().int().min(1).max(100_000).optional().describe('50 by default, plus the steps of the recipe'),
  tokens: z.number().int().positive().optional(),
  usd: z.number().positive().optional(),
  minutes: z.number().positive().default(60).describe('Active time: not time parked, paused or waiting'),
  waitMinutes: z.number().positive().max(525_600).default(1440).describe('How long to wait for a person'),
});

/** A job as a person writes it. Its paths are read by the client, never by a worker. */
export const jobFileSchema = z.strictObject({
  id: runIdSchema.optional().describe('An id is never run twice'),
  task: z.string().trim().min(1).max(50_000),
  url: z.string().max(8000).optional(),
  inputs: z
    .record(z.string(), z.union([z.string().max(50_000), z.number(), z.boolean()]).transform(String))
    .default({})
    .describe('Values for {{name}} in the task, url, check and recipe'),
  platform: platformSchema.prefault('web'),
  engine: engineSchema.prefault('dom'),
  model: modelSchema.optional(),
  grounder: modelSchema.optional().describe('Makes `model` the planner, and has this model find each target'),
  fallback: z.array(fallbackSchema).max(10).default([]),
  recipe: z
    .union([z.string(), recipeSchema])
    .optional()
    .describe('A recipe, or its path, to play before any model is asked'),
  plan: z.boolean().default(false).describe('Split the task into subtasks'),
  planModel: modelSchema.optional().describe('The model that splits the task, if not `model`. It implies `plan`.'),
  verify: z.boolean().optional().describe('Put a claim of done to a second look; the default for dom only'),
  output: z.record(z.string(), z.unknown()).optional().describe('The JSON Schema of the result'),
  setup: setupSchema.optional(),
  check: checkSchema.optional(),
  allow: z.array(siteSchema).min(1).optional().describe('The only sites that the browser may go to'),
  approve: z
    .union([z.literal('all'), z.array(approvalRuleSchema)])
    .optional()
    .describe('Hold these actions for a person'),
  questions: z.enum(['person', 'model', 'fail']).default('person'),
  onUnknown: z
    .enum(['ask', 'continue', 'fail'])
    .default('ask')
    .describe('What follows an action whose outcome was lost'),
  profile: z
    .string()
    .regex(/^\w[\w.-]{0,63}$/, 'A profile name is at most 64 letters, digits and . _ -')
    .optional(),
  files: z.array(z.string()).max(100).default([]).describe('All that the agent may upload'),
  record: z.boolean().default(false).describe('Record the screen as a video'),
  limits: limitsSchema.prefault({}),
});
export type JobInput = z.input<typeof jobFileSchema>;
export type JobFile = z.infer<typeof jobFileSchema>;

/** A job as workers get it: it names no local file. */
export const jobSchema = jobFileSchema.extend({
  recipe: recipeSchema.optional(),
  files: z
    .array(
      z.strictObject(
        { name: z.string().regex(/^(?!\.\.?$)[^/\\]+$/), blob: blobIdSchema },
        'A worker reads no local file: start the job with the Steadyhand client',
      ),
    )
    .max(100)
    .default([]),
});
export type Job = z.infer<typeof jobSchema>;

/** The `dom` engine has no use for a grounder, so a job that only adds `grounder` gets the planner that has. */
export function ownEngine(job: Job): EngineOptions {
  return job.grounder && job.engine.name === 'dom' ? engineSchema.parse('scalecua') : job.engine;
}
