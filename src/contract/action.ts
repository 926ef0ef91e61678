import { z } from 'zod';
import { imageRefSchema } from './blob.js';
import { boxSchema, pointSchema } from './geometry.js';
import { elementSchema } from './observation.js';

export const MAX_ACTIONS_A_TURN = 100;
export const MAX_WAIT_MS = 300_000;

/** Names an element by what it is. `within` is text of its row, list item, group or dialog; `cells` are whole cells of its row. */
const locatorSchema = z.strictObject({
  role: z.string(),
  name: z.string(),
  within: z.string().optional(),
  cells: z.array(z.string()).optional(),
});
export type Locator = z.infer<typeof locatorSchema>;

/** What a device can aim at by itself: a point, an element of its latest tree, or an offset from the pointer. */
const directTargetSchema = z.union([
  pointSchema,
  z.strictObject({ ref: z.string() }),
  z.strictObject({ dx: z.number(), dy: z.number() }),
]);
export type DirectTarget = z.infer<typeof directTargetSchema>;

const targetSchema = z.union([
  ...directTargetSchema.options,
  // The host looks these three up when the action is due. `patch` is a base64 PNG of the pixels around the point.
  locatorSchema,
  z.strictObject({ text: z.string() }),
  z.strictObject({ x: z.number(), y: z.number(), patch: z.string() }),
  // A grounder turns this into a point before the action leaves the workflow.
  z.strictObject({ description: z.string() }),
]);
export type Target = z.infer<typeof targetSchema>;

const text = z.string().max(100_000);
const button = z.enum(['left', 'right', 'middle']).optional();
const modifiers = z.array(z.string()).max(4).optional();
const duration = z.number().min(0).max(MAX_WAIT_MS);
const repeat = z.number().int().min(1).max(100).optional();
/** Without one, the action happens at the pointer, or at the keyboard focus. */
const target = targetSchema.optional();

export const actionSchema = z.discriminatedUnion('type', [
  z.object({ type: z.literal('click'), target, button, count: repeat, modifiers }),
  z.object({ type: z.literal('move'), target: targetSchema }),
  z.object({ type: z.literal('mouseDown'), target, button }),
  z.object({ type: z.literal('mouseUp'), target, button }),
  z.object({
    type: z.literal('drag'),
    from: target,
    via: z.array(pointSchema).max(200).optional(),
    to: targetSchema,
    button,
    modifiers,
  }),
  // Positive reveals what is to the right or below. A page is the size of the scrolled area. 0, 0 reveals the target.
  z.object({
    type: z.literal('scroll'),
    target,
    dx: z.number(),
    dy: z.number(),
    unit: z.enum(['pixel', 'notch', 'page']),
    modifiers,
  }),
  z.object({ type: z.literal('key'), keys: z.string(), repeat, holdMs: duration.optional() }),
  z.object({ type: z.literal('keyDown'), key: z.string() }),
  z.object({ type: z.literal('keyUp'), key: z.string() }),
  // `replace` defaults to true with a target and to false at the focus. `submit` presses Enter afterwards.
  // With `multiline`, a field of one line refuses the text.
  z.object({
    type: z.literal('type'),
    target,
    text,
    replace: z.boolean().optional(),
    submit: z.boolean().optional(),
    multiline: z.boolean().optional(),
  }),
  z.object({ type: z.literal('select'), target: targetSchema, option: z.string() }),
  z.object({ type: z.literal('upload'), target, files: z.array(z.string()).min(1) }),
  z.object({ type: z.literal('navigate'), url: z.string() }),
  z.object({ type: z.literal('back') }),
  z.object({ type: z.literal('forward') }),
  z.object({ type: z.literal('reload') }),
  z.object({ type: z.literal('newTab'), url: z.string().optional() }),
  // Tabs count from 1, in the order of the observation's list.
  z.object({ type: z.literal('switchTab'), tab: z.number().int() }),
  z.object({ type: z.literal('closeTab'), tab: z.number().int().optional() }),
  z.object({ type: z.literal('dialog'), accept: z.boolean(), text: text.optional() }),
  // The finger's movement: to `to`, or else in `direction` by `amount` of the screen.
  z.object({
    type: z.literal('swipe'),
    from: target,
    to: target,
    direction: z.enum(['up', 'down', 'left', 'right']).optional(),
    amount: z.number().min(0).max(1).optional(),
  }),
  z.object({ type: z.literal('longPress'), target: targetSchema, ms: duration.optional() }),
  z.object({ type: z.literal('home') }),
  z.object({ type: z.literal('openApp'), app: z.string() }),
  // These two send no input: their answer is the result's `detail`. Parts of a page's text count from 1.
  z.object({ type: z.literal('read'), part: z.number().int().min(1).optional(), find: z.string().optional() }),
  z.object({ type: z.literal('cursor') }),
  // The rest need nothing of the device. A `wait` of 0 only looks again.
  z.object({ type: z.literal('wait'), ms: duration }),
  z.object({ type: z.literal('zoom'), region: boxSchema }),
  z.object({ type: z.literal('ask'), question: text }),
  z.object({ type: z.literal('subtask'), task: text, url: z.string().optional() }),
  z.object({ type: z.literal('done'), answer: text.optional(), output: z.unknown().optional() }),
  z.object({ type: z.literal('fail'), reason: text }),
]);
export type Action = z.infer<typeof actionSchema>;
export type ActionType = Action['type'];
export type ActionOf<Type extends ActionType> = Extract<Action, { type: Type }>;

/** Actions that the workflow carries out itself. */
export type ControlAction = ActionOf<'ask' | 'subtask' | 'done' | 'fail'>;

type Aimed<A> = {
  [Field in keyof A]: Field extends 'target' | 'from' | 'to' ? Extract<A[Field], DirectTarget | undefined> : A[Field];
};
/** An action as a device receives it: every target is direct. */
export type DeviceAction = Aimed<Exclude<Action, ControlAction | ActionOf<'wait' | 'zoom'>>>;

export const actionResultSchema = z.object({
  outcome: z.enum(['ok', 'failed', 'skipped', 'denied', 'unknown']),
  /** Why it was not `ok`, or what a reading action found. */
  detail: z.string().optional(),
  /** The element that was really hit, and for a drag the one that it ended on. */
  element: elementSchema.optional(),
  endElement: elementSchema.optional(),
  /** Where it landed, in the device's coordinates. */
  point: pointSchema.optional(),
  /** The crop that a `zoom` made. */
  image: imageRefSchema.optional(),
  /** The action replaced the screen, so the rest of its turn is void. */
  navigated: z.boolean().optional(),
});
export type ActionResult = z.infer<typeof actionResultSchema>;

export const performedActionSchema = z.intersection(actionSchema, actionResultSchema);
export type PerformedAction = Action & ActionResult;
