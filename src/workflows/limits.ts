import type { Plan } from '../contract/loop.js';
import { type Ending, type State, tell } from './state.js';

const CYCLE_WINDOW = 8;
const WARN_AT_REPEATS = 2;
/** With a cycle of up to four turns, the run ends within ten. */
const STUCK_AT_REPEATS = 6;

export function stepsLeft({ rules, result, mind }: State): number {
  return Math.min(rules.limits.steps, mind.subtask?.lastStep ?? Infinity) - result.steps;
}

/** The limit that forbids another model call. */
export function budgetSpent({ rules: { limits }, result: { usage, activeMs } }: State): Ending | undefined {
  const reason =
    (usage.inputTokens + usage.outputTokens >= (limits.tokens ?? Infinity) && `${limits.tokens} tokens`) ||
    ((usage.usd ?? 0) >= (limits.usd ?? Infinity) && `${limits.usd} US dollars`) ||
    (activeMs >= limits.minutes * 60_000 && `${limits.minutes} minutes of active time`);
  return reason ? { status: 'exhausted', reason: `Reached the limit of ${reason}.` } : undefined;
}

export function limitReached(state: State): Ending | undefined {
  const { steps } = state.rules.limits;
  if (state.result.steps >= steps) return { status: 'exhausted', reason: `Reached the limit of ${steps} steps.` };
  return (
    budgetSpent(state) ??
    (stepsLeft(state) <= 0 ? { status: 'exhausted', reason: 'The subtask ran out of steps.', ofTask: true } : undefined)
  );
}

/** Notes a turn that has been taken. Turns that only repeat recent ones get a warning, and then end the task. */
export function stuckness(state: State, { signature }: Plan): Ending | undefined {
  const { mind } = state;
  if (!signature) return undefined;
  mind.repeats = mind.signatures.includes(signature) ? mind.repeats + 1 : 0;
  mind.signatures = [...mind.signatures, signature].slice(-CYCLE_WINDOW);
  if (mind.repeats >= STUCK_AT_REPEATS)
    return { status: 'stuck', reason: 'The agent kept repeating the same actions on the same screen.', ofTask: true };
  if (mind.repeats >= WARN_AT_REPEATS) {
    tell(
      state,
      'Warning: you are repeating actions on a screen that they do not change. Try another way or give up, or the run will be ended as stuck.',
    );
  }
  return undefined;
}
