import { z } from 'zod';
import { type Action, actionSchema, MAX_ACTIONS_A_TURN, MAX_WAIT_MS } from '../contract/action.js';
import { clip } from '../contract/describe.js';
import { ActionError } from '../contract/errors.js';
import type { Plan, Screen } from '../contract/loop.js';
import type { ModelReply } from '../contract/message.js';
import { targetsOf, withTargets } from '../contract/targets.js';
import { type Decision, type Turn, UnusableReply } from '../engines/engine.js';
import { toDevice } from '../perception/coordinates.js';
import { digest } from '../store/stored.js';

/** A turn travels in several payloads, and Temporal refuses one of 2 MB. */
const MOST_CHARACTERS = 200_000;

const actionsSchema = z.array(actionSchema).max(MAX_ACTIONS_A_TURN);

function durationOf(action: Action): number {
  if (action.type === 'key') return (action.holdMs ?? 0) * (action.repeat ?? 1);
  return 'ms' in action ? (action.ms ?? 0) : 0;
}

function signatureOf(actions: Action[], { observation }: Turn, screen: Screen): string | undefined {
  if (actions.every((action) => action.type === 'wait' && action.ms > 0)) return undefined;
  // A reload renumbers the refs, but not an element's place in the list.
  const placed = actions.map((action) =>
    withTargets(
      action,
      targetsOf(action).map((target) =>
        'ref' in target ? { ref: String(observation.elements?.findIndex(({ ref }) => ref === target.ref)) } : target,
      ),
    ),
  );
  // What a click on a point did may show in the pixels alone, as on a canvas.
  const byPixels = !observation.elements || actions.flatMap(targetsOf).some((target) => !('ref' in target));
  const focus = observation.elements?.findIndex(({ states }) => states?.includes('focused'));
  return digest(JSON.stringify([placed, screen.fingerprint, focus, byPixels && screen.screenshot])).slice(0, 12);
}

/** Checks an engine's decision and moves it to the device's coordinates. Throws `UnusableReply`. */
export function toPlan(decision: Decision, reply: ModelReply, turn: Turn, screen: Screen): Plan {
  const checked = actionsSchema.safeParse(decision.actions);
  if (!checked.success) throw new UnusableReply(clip(z.prettifyError(checked.error), 1000));
  if (JSON.stringify(checked.data).length > MOST_CHARACTERS)
    throw new UnusableReply(`Its actions take more than ${MOST_CHARACTERS} characters.`);
  if (checked.data.reduce((sum, action) => sum + durationOf(action), 0) > MAX_WAIT_MS)
    throw new UnusableReply(`It waits or holds keys for more than ${MAX_WAIT_MS / 1000} s in all.`);
  try {
    const actions = checked.data.map((action) => toDevice(action, turn.view.space, screen.size));
    const thoughts = new Set([reply.thinking, decision.thought].filter(Boolean));
    return {
      actions,
      thought: clip([...thoughts].join('\n\n'), 8000),
      safetyCheck: decision.safetyCheck,
      partialAnswer: decision.partialAnswer || decision.memory || undefined,
      signature: signatureOf(actions, turn, screen),
      imageSize: turn.view.image,
    };
  } catch (error) {
    throw error instanceof ActionError ? new UnusableReply(error.message) : error;
  }
}
