import { z } from 'zod';
import { imageRefSchema, imageSchema } from './blob.js';
import { boxSchema, sizeSchema } from './geometry.js';

/** A control, or a run of readable text (role `text` or `heading`, with no ref). Roles are ARIA's on every platform. */
export const elementSchema = z.object({
  /** Such as `e12`. One ref never names two elements in a session. */
  ref: z.string().optional(),
  role: z.string(),
  name: z.string(),
  /** In the device's coordinates, frame offsets added. */
  box: boxSchema,
  /** Never a password's. */
  value: z.string().optional(),
  /** Such as `checked`, `disabled`, `covered`, `behind` (a dialog), `focused`, `required`, `offscreen` or `type=date`. */
  states: z.array(z.string()).optional(),
  options: z.array(z.string()).optional(),
  href: z.string().optional(),
  /** Text of its row, list item, group or dialog, with a tab between cells. Set by `find` and `prepare`. */
  context: z.string().optional(),
  /** How many elements of the whole screen have this role and name. Set by `prepare`. */
  namesakes: z.number().optional(),
  /** Neighbours with the same number stand in one table row or one line. */
  line: z.number().optional(),
  /** The platform's own words for it, where it is no web page. */
  native: z.object({ tag: z.string(), class: z.string(), description: z.string() }).optional(),
});
export type Element = z.infer<typeof elementSchema>;

/** What an engine needs to see. Nothing else is captured. */
export const needsSchema = z.object({
  screenshot: z.boolean(),
  tree: z.boolean(),
  /** The readable text of the whole page, beyond the viewport too. */
  text: z.boolean().optional(),
});
export type Needs = z.infer<typeof needsSchema>;

const screenSchema = z.object({
  /** The space in which the device takes input. A screenshot can have more pixels than this. */
  size: sizeSchema,
  url: z.string().optional(),
  title: z.string().optional(),
  tabs: z.array(z.object({ url: z.string(), title: z.string(), active: z.boolean() })).optional(),
  dialog: z.object({ kind: z.string(), message: z.string() }).optional(),
  /** What is in or near the viewport, in reading order. */
  elements: z.array(elementSchema).optional(),
  /** How far the page goes on, in pixels. */
  beyond: z.object({ above: z.number(), below: z.number() }).optional(),
  /** A line for each block, with a tab between table cells. */
  text: z.string().optional(),
  /** Why this is not all that there is to see. */
  cut: z.string().optional(),
});

/** What a device reads off its screen. */
export const captureSchema = screenSchema.extend({ screenshot: imageSchema.optional() });
export type Capture = z.infer<typeof captureSchema>;

/** A capture as the store keeps it. */
export const observationSchema = screenSchema.extend({ version: z.literal(1), screenshot: imageRefSchema.optional() });
export type Observation = z.infer<typeof observationSchema>;
