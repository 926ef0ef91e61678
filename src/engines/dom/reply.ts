import { z } from 'zod';
import type { Action } from '../../contract/action.js';
import { clip } from '../../contract/describe.js';
import { type Decision, UnusableReply } from '../engine.js';
import { readJsonReply } from '../json-reply.js';
import { WIRE_ACTIONS } from './actions.js';

export const MEMORY_LENGTH = 2000;

const wireActionSchema = z.looseObject({ type: z.string() });
type WireAction = z.infer<typeof wireActionSchema>;

const replySchema = z.preprocess(
  // A bare action, or a bare list of them, is clear enough.
  (json) =>
    Array.isArray(json) || (json instanceof Object && 'type' in json && !('actions' in json))
      ? { actions: [json].flat() }
      : json,
  z.object({
    thought: z.string().nullish(),
    memory: z.string().max(MEMORY_LENGTH).nullish(),
    actions: z.array(wireActionSchema).min(1),
  }),
);

export function readWireAction(wire: WireAction): Action {
  const known = Object.hasOwn(WIRE_ACTIONS, wire.type) ? WIRE_ACTIONS[wire.type] : undefined;
  if (!known) throw new UnusableReply(`There is no action of type ${JSON.stringify(clip(wire.type, 50))}.`);
  const action = known.schema.safeParse(wire);
  if (!action.success) throw new UnusableReply(`In the ${wire.type} action: ${z.prettifyError(action.error)}`);
  return action.data;
}

/** Reads `{ thought, memory, actions }`. */
export function readDecision(text: string, readAction: (wire: WireAction) => Action[]): Decision {
  const { thought, memory, actions } = readJsonReply(text, replySchema);
  return { thought: thought ?? '', memory: memory || undefined, actions: actions.flatMap(readAction) };
}
