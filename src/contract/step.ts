import { z } from 'zod';
import { performedActionSchema } from './action.js';
import { blobIdSchema } from './blob.js';
import { sizeSchema } from './geometry.js';

export const usageSchema = z.object({
  modelCalls: z.number(),
  /** Cached tokens included. */
  inputTokens: z.number(),
  outputTokens: z.number(),
  /** Null if a model has no known price. */
  usd: z.number().nullable(),
});
export type Usage = z.infer<typeof usageSchema>;

const modelCallSchema = z.object({
  purpose: z.enum(['turn', 'grounding', 'second-look', 'output', 'answer']),
  model: z.string(),
  usage: usageSchema,
  ms: z.number(),
  /** More than 1 if the provider or a worker failed first. */
  attempts: z.number(),
  reply: blobIdSchema,
  /** Why the reply could not be used. */
  problem: z.string().optional(),
});
export type ModelCall = z.infer<typeof modelCallSchema>;

/** In milliseconds. */
const timingSchema = z.object({ predict: z.number(), act: z.number(), settle: z.number(), observe: z.number() });
export type Timing = z.infer<typeof timingSchema>;

export const stepSchema = z.object({
  version: z.literal(1),
  /** From 1. */
  index: z.number(),
  at: z.iso.datetime(),
  /** An engine's name, `recipe` or `plan`. */
  engine: z.string(),
  /** The one that answered; null for a recipe. */
  model: z.string().nullable(),
  thought: z.string(),
  actions: z.array(performedActionSchema),
  /** What the model was told before this step: downloads, recoveries, fallbacks, warnings. */
  notes: z.array(z.string()),
  calls: z.array(modelCallSchema),
  usage: usageSchema,
  /** The run's usage up to and including this step. */
  total: usageSchema,
  timing: timingSchema,
  url: z.string().optional(),
  /** The space of the actions' points. */
  size: sizeSchema,
  observation: blobIdSchema,
  screenshot: blobIdSchema.nullable(),
  screenshotAfter: blobIdSchema.nullable(),
  reply: blobIdSchema.nullable(),
  /** The subtask that this step belongs to. */
  subtask: z.string().optional(),
});
export type Step = z.infer<typeof stepSchema>;
