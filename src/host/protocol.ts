import { z } from 'zod';
import { actionResultSchema, actionSchema } from '../contract/action.js';
import { imageSchema } from '../contract/blob.js';
import { jobSchema } from '../contract/job.js';
import { captureSchema, elementSchema, needsSchema } from '../contract/observation.js';
import { abilitiesSchema, checkSchema, PLATFORM_NAMES } from '../contract/platform.js';
import { runFileSchema } from '../contract/run.js';

/** Raised whenever a call changes, since a host can outlive the build that started it. */
export const PROTOCOL_VERSION = 1;

const sessionIdSchema = z.string().regex(/^[0-9a-f]{16}$/);

/** What a session is, kept in its folder so that any later host can rebuild it. It holds no secret. */
export const sessionSpecSchema = jobSchema
  .pick({ platform: true, url: true, setup: true, allow: true, approve: true, profile: true, record: true })
  .extend({
    version: z.literal(1),
    id: sessionIdSchema,
    run: z.string(),
    /** The Temporal server and the queue whose worker answers for the session. */
    cluster: z.string(),
    queue: z.string(),
    askedAt: z.number().optional(),
    address: z.string().optional(),
    app: z.string().optional(),
    env: z.record(z.string(), z.string()).optional(),
    headed: z.boolean(),
    uploads: z.array(z.string()),
  });
export type SessionSpec = z.infer<typeof sessionSpecSchema>;

const secretSchema = z.object({
  name: z.string(),
  kind: z.enum(['value', 'totp', 'sealed']),
  text: z.string(),
  sites: z.array(z.string()),
  platforms: z.array(z.enum(PLATFORM_NAMES)),
});
export type Secret = z.infer<typeof secretSchema>;

export const deviceEventSchema = z.union([z.object({ note: z.string() }), z.object({ file: runFileSchema })]);

/** Secrets come with every call, so that a host never has to keep them on disk. */
const inSession = z.object({ session: sessionIdSchema, secrets: z.array(secretSchema) });
const timed = { actMs: z.number(), settleMs: z.number() };

export const actedSchema = z.object({ result: actionResultSchema, ...timed });
export type Acted = z.infer<typeof actedSchema>;

/** Every call can be repeated safely. */
export const calls = {
  hello: { input: z.object({}), output: z.object({ protocol: z.number() }) },
  warm: { input: z.object({ platform: z.enum(PLATFORM_NAMES), headed: z.boolean() }), output: z.object({}) },
  open: {
    input: z.object({
      spec: sessionSpecSchema,
      secrets: z.array(secretSchema),
      uploads: z.array(z.object({ name: z.string(), bytes: imageSchema.shape.bytes })),
    }),
    output: z.object({ abilities: abilitiesSchema, sealingKey: z.string() }),
  },
  observe: {
    /** `since` counts the events that the caller already has. */
    input: inSession.extend({ needs: needsSchema, since: z.number() }),
    output: z.object({
      capture: captureSchema,
      generation: z.number(),
      screenId: z.string(),
      events: z.array(deviceEventSchema),
    }),
  },
  act: {
    input: inSession.extend({
      id: z.string(),
      action: actionSchema,
      /** The screen on which the action was decided. A person at the screen names none. */
      seen: z.object({ generation: z.number(), screenId: z.string().optional() }).optional(),
      /** The time after which the action must not begin. 0 only asks what became of it. */
      deadline: z.number(),
      /** If its target was long in coming, the caller wants to see again whether the action is still due. */
      mayDefer: z.boolean().optional(),
      /** A person has approved the action, aimed at this element. */
      approved: z.object({ element: elementSchema.optional() }).optional(),
      /** A person is doing this. No approval is needed, and text to type is sealed. */
      byPerson: z.boolean().optional(),
    }),
    output: z.union([
      actedSchema,
      z.object({ deferred: z.literal(true) }),
      z.object({ held: z.object({ element: elementSchema.optional(), target: elementSchema.optional() }) }),
    ]),
  },
  check: {
    input: inSession.extend({ check: checkSchema, files: z.array(z.string()) }),
    output: z.object({ problem: z.string().optional() }),
  },
  /** Frees the device, but keeps the folder, so that the last files can be copied out. */
  close: {
    input: z.object({ session: sessionIdSchema, since: z.number() }),
    output: z.object({ events: z.array(deviceEventSchema) }),
  },
  discard: { input: z.object({ session: sessionIdSchema }), output: z.object({}) },
};
export type CallName = keyof typeof calls;
export type InputOf<Name extends CallName> = z.infer<(typeof calls)[Name]['input']>;
export type OutputOf<Name extends CallName> = z.infer<(typeof calls)[Name]['output']>;

/** `refused` will not go better on another try. `no-session` means that the session's folder is gone. */
export const failureSchema = z.object({ kind: z.enum(['refused', 'no-session', 'fault']), message: z.string() });

export class HostError extends Error {
  override name = 'HostError';
  constructor(
    readonly kind: z.infer<typeof failureSchema>['kind'],
    message: string,
  ) {
    super(message);
  }
}
