import { z } from 'zod';
import { type BlobId, blobIdSchema } from '../contract/blob.js';
import { clip, describePerformed } from '../contract/describe.js';
import { messageSchema } from '../contract/message.js';
import { recipeSchema } from '../contract/recipe.js';
import type { Step } from '../contract/step.js';
import { recipePlaceSchema } from '../engines/recipe/index.js';
import type { StoredRun } from '../store/stored-run.js';

const LOG_STEPS = 50;
const LOG_RESULTS = 20;
const NOTE_LENGTH = 200;
/** For the reports that one step of a planner heard. They are all that it knows of the work. */
const REPORTS_LENGTH = 20_000;

/** All that an agent carries from turn to turn. It lives in the store, so no payload grows with the run. */
const memorySchema = z.object({
  version: z.literal(1),
  log: z.array(z.object({ index: z.number(), summary: z.string(), results: z.array(z.string()) })),
  notes: z.string(),
  /** The agent whose transcript this is. */
  owner: z.string(),
  transcript: z.array(messageSchema),
  /** The step that the last reply became, if it was usable. */
  decided: z.object({ index: z.number(), summary: z.string() }).optional(),
  recipe: recipePlaceSchema.optional(),
  /** Another row's repair, which is played in place of the job's recipe. `blob` names it in the batch. */
  mended: z.object({ blob: blobIdSchema, recipe: recipeSchema }).optional(),
});
export type Memory = z.infer<typeof memorySchema>;

function resultsOf({ engine, notes, actions }: Step): string[] {
  const isPlanner = engine === 'plan';
  const length = Math.max(NOTE_LENGTH, isPlanner ? Math.floor(REPORTS_LENGTH / notes.length) : 0);
  const results = [
    ...notes.map((note) => `(before it: ${clip(note, length)})`),
    // A subtask's result is its report.
    ...actions.filter(({ type }) => type !== 'subtask').map((action) => describePerformed(action)),
  ];
  return isPlanner ? results : results.slice(-LOG_RESULTS);
}

/** The stored memory, with the step that has been taken since added to its log. */
export async function recall(run: StoredRun, blob: BlobId | undefined, latest: Step | undefined): Promise<Memory> {
  const memory: Memory = blob
    ? await run.json(blob, memorySchema)
    : { version: 1, log: [], notes: '', owner: '', transcript: [] };
  if (!latest || latest.index !== memory.decided?.index) return memory;
  const entry = { index: latest.index, summary: clip(memory.decided.summary, 300), results: resultsOf(latest) };
  return { ...memory, log: [...memory.log, entry].slice(-LOG_STEPS) };
}
