import { z } from 'zod';
import { blobIdSchema } from './blob.js';
import { jobSchema } from './job.js';
import { modelSchema } from './model.js';
import { checkSchema, setupSchema } from './platform.js';
import { ENDED_STATUSES, runResultSchema, statusSchema } from './run.js';
import { usageSchema } from './step.js';

export const MOST_RUNS = 200_000;
export const MOST_CONCURRENCY = 200;
/** Each row that waits for a person keeps its browser. With this many waiting, no further row starts. */
export const MOST_WAITING = 25;

/** What a row may set in the job. Nothing here names a model, an endpoint or a file. */
export const rowFieldsSchema = z.strictObject({
  task: jobSchema.shape.task.optional(),
  url: jobSchema.shape.url,
  setup: setupSchema.optional(),
  check: checkSchema.optional(),
});

export const rowSchema = rowFieldsSchema.extend({
  key: z.string(),
  inputs: z.record(z.string(), z.string()),
  /** Why it cannot be run. */
  problem: z.string().optional(),
});
export type Row = z.infer<typeof rowSchema>;

/** `unknown` stands for the rows that may have sent an action whose outcome was lost, whatever their status. */
export const retrySchema = z.enum([...ENDED_STATUSES, 'unknown']);
export type Retry = z.infer<typeof retrySchema>;

/** What is to be done. Each call under the batch's id writes it again, as the next round. */
export const batchRecordSchema = z.object({
  version: z.literal(1),
  id: z.string(),
  job: jobSchema,
  queue: z.string(),
  cluster: z.string(),
  createdAt: z.iso.datetime(),
  round: z.number(),
  rows: z.number(),
  /** The rows, a page a blob. */
  pages: z.array(blobIdSchema),
  key: z.string().optional(),
  /** Of a sweep. Empty if the job's own model does every row. */
  models: z.array(modelSchema),
  repeat: z.number(),
  concurrency: z.number(),
  maxUsd: z.number().optional(),
  learn: z.boolean(),
  /** Results from before that round, in these statuses, are to be redone. */
  retry: z.object({ statuses: z.array(retrySchema), round: z.number() }).optional(),
  cancelled: z.boolean().optional(),
  paused: z.boolean().optional(),
  /** Its rows and their results have been deleted. */
  pruned: z.boolean().optional(),
});
export type BatchRecord = z.infer<typeof batchRecordSchema>;

/** Where one run of a batch stands. A sweep has several for each row. */
export const rowResultSchema = runResultSchema.omit({ id: true, models: true }).extend({
  /** Its place among the batch's runs, from 1. */
  index: z.number(),
  /** Its row's place among the rows, from 1. */
  row: z.number(),
  key: z.string(),
  inputs: rowSchema.shape.inputs,
  model: z.string().nullable(),
  repeat: z.number(),
  /** The run's id. Null if the row has not begun, or could not be run. */
  id: z.string().nullable(),
  /** 0 until it has begun, and more than 1 after a retry. */
  attempt: z.number(),
  /** It did not complete, and one of its actions may or may not have taken effect. */
  uncertain: z.boolean(),
});
export type RowResult = z.infer<typeof rowResultSchema>;

/** Sums over the ended runs of one model. */
const tallySchema = z.object({
  counts: z.partialRecord(statusSchema, z.number()),
  steps: z.number(),
  activeMs: z.number(),
  usd: z.number(),
  unpriced: z.number(),
});
export type Tally = z.infer<typeof tallySchema>;

const openRowSchema = z.object({
  index: z.number(),
  id: z.string(),
  attempt: z.number(),
  status: statusSchema,
  /** The part of the cost cap that is set aside for it. */
  reserved: z.number(),
  /** Set if it gets no run. */
  problem: z.string().optional(),
});
export type OpenRow = z.infer<typeof openRowSchema>;

/** All that the batch's workflow carries. Its size does not depend on the number of rows. */
export const ledgerSchema = z.object({
  version: z.literal(1),
  updatedAt: z.iso.datetime(),
  /** Counts the ledgers before this one. */
  pass: z.number().optional(),
  round: z.number(),
  status: statusSchema,
  reason: z.string().nullable(),
  /** The index of the next run to consider. */
  next: z.number(),
  open: z.array(openRowSchema),
  /** Runs that have their result, but whose workflows have yet to close. */
  closing: z.array(z.string()),
  /** The open rows have been sent the batch's pause. */
  paused: z.boolean().optional(),
  /** One for each model. */
  tallies: z.array(tallySchema),
  /** Of every attempt that has ended. */
  usage: usageSchema,
  /** The highest cost of a row, and of a row's average call, once a row has ended. */
  dearest: z.object({ row: z.number(), call: z.number() }).optional(),
  recipe: z
    .object({
      blob: blobIdSchema,
      /** The job's own recipe, if this one comes from it. */
      given: blobIdSchema.optional(),
      /** The run that it was recorded from. */
      teacher: z.string().optional(),
      /** How many steps it had before any repair. */
      steps: z.number(),
      repairs: z.number(),
      /** A model has to do part of some rows, or all of them. */
      isPartial: z.boolean(),
    })
    .optional(),
});
export type Ledger = z.infer<typeof ledgerSchema>;

const modelSummarySchema = z.object({
  model: z.string().nullable(),
  /** Those that have ended. */
  runs: z.number(),
  completed: z.number(),
  /** The agent's failures: `failed`, `exhausted` and `stuck`. */
  failed: z.number(),
  /** Faults of the runtime, a provider or the row. Like cancelled runs, they are left out of the rate and the means. */
  errors: z.number(),
  successRate: z.number().nullable(),
  meanSteps: z.number().nullable(),
  meanActiveMs: z.number().nullable(),
  usd: z.number().nullable(),
});
export type ModelSummary = z.infer<typeof modelSummarySchema>;

export const batchSummarySchema = z.object({
  id: z.string(),
  /** `completed` if every run did, `exhausted` at the cost cap, `waiting` if only people can move it on. */
  status: statusSchema,
  reason: z.string().nullable(),
  task: z.string(),
  createdAt: z.iso.datetime(),
  updatedAt: z.iso.datetime(),
  /** Rows times models times repeats. */
  total: z.number(),
  ended: z.number(),
  /** Runs by status. Those that have not begun are `queued`. */
  counts: z.record(statusSchema, z.number()),
  /** The runs under way. */
  open: z.array(openRowSchema.pick({ index: true, id: true, status: true })),
  usage: usageSchema,
  maxUsd: z.number().nullable(),
  models: z.array(modelSummarySchema),
  /** Null while the rows play no recipe. */
  recipe: z.object({ repairs: z.number() }).nullable(),
  pruned: z.boolean().optional(),
});
export type BatchSummary = z.infer<typeof batchSummarySchema>;
