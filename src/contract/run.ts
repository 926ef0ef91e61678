import { z } from 'zod';
import { actionSchema } from './action.js';
import { blobIdSchema } from './blob.js';
import { sizeSchema } from './geometry.js';
import { jobSchema } from './job.js';
import { elementSchema } from './observation.js';
import { STATUSES } from './status.js';
import { usageSchema } from './step.js';

export * from './status.js';

export const statusSchema = z.enum(STATUSES);

/** What a run waits for a person to decide. */
const requestSchema = z.object({
  /** A reply names this, so it can release nothing else. */
  id: z.string(),
  step: z.number(),
  kind: z.enum(['approval', 'safety', 'unknown', 'question']),
  message: z.string(),
  action: actionSchema.optional(),
  element: elementSchema.optional(),
  url: z.string().optional(),
  screenshot: blobIdSchema.optional(),
  size: sizeSchema.optional(),
  expiresAt: z.iso.datetime(),
});
export type PersonRequest = z.infer<typeof requestSchema>;

export const runFileSchema = z.object({ name: z.string(), path: z.string(), bytes: z.number() });
export type RunFile = z.infer<typeof runFileSchema>;

/** Where a run stands, and once it has ended, its result. */
export const runResultSchema = z.object({
  id: z.string(),
  status: statusSchema,
  reason: z.string().nullable(),
  answer: z.string().nullable(),
  output: z.unknown(),
  steps: z.number(),
  files: z.array(runFileSchema),
  usage: usageSchema,
  /** The same usage, for each model. */
  models: z.record(z.string(), usageSchema),
  activeMs: z.number(),
  waiting: requestSchema.optional(),
});
export type RunResult = z.infer<typeof runResultSchema>;

/** Written once: it claims the id. */
export const runRecordSchema = z.object({
  version: z.literal(1),
  id: z.string(),
  job: jobSchema,
  queue: z.string(),
  /** The Temporal server that our client started it on. */
  cluster: z.string().optional(),
  createdAt: z.iso.datetime(),
  batch: z.string().optional(),
});
export type RunRecord = z.infer<typeof runRecordSchema>;

/** Rewritten whenever the run's status changes. */
export const runStateSchema = z.object({
  version: z.literal(1),
  updatedAt: z.iso.datetime(),
  /** The Temporal execution that began the run. No other may act under its id. */
  execution: z.string().optional(),
  /** The model that the worker settled on. */
  model: z.string().optional(),
  /** Text sealed with this key can be read by the run's host alone. */
  sealingKey: z.string().optional(),
  /** The queue of the worker that holds the run's session, and when the run asked for that session. */
  session: z.object({ queue: z.string(), askedAt: z.number() }).optional(),
  /** Its workflow was ended from outside, so its last actions may be missing from its steps. */
  cutOff: z.boolean().optional(),
  /** Its steps and files have been deleted. */
  pruned: z.boolean().optional(),
  result: runResultSchema,
});
export type RunState = z.infer<typeof runStateSchema>;

/** A run as a list shows it. */
export const runSummarySchema = runResultSchema.extend({
  task: z.string(),
  platform: z.string(),
  engine: z.string(),
  model: z.string().nullable(),
  createdAt: z.iso.datetime(),
  updatedAt: z.iso.datetime(),
  batch: z.string().optional(),
  pruned: z.boolean().optional(),
});
export type RunSummary = z.infer<typeof runSummarySchema>;
