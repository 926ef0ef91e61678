import type { Action, ActionResult } from '../contract/action.js';
import type { Plan, Screen } from '../contract/loop.js';
import type { Step } from '../contract/step.js';

/** A step under way. The actions that `step` has a result for are behind it. */
export interface Turn {
  plan: Plan;
  /** The screen on which the actions were decided. */
  screen: Screen;
  /** The plan's actions. A target is replaced here once it has been grounded. */
  actions: Action[];
  step: Step;
  /** The remaining actions are void, though none has failed. */
  isOver?: boolean;
}

/** Gives the next action its result, or the next `count` the same one. */
export function settle({ actions, step }: Turn, result: ActionResult, count = 1): undefined {
  const next = actions.slice(step.actions.length, step.actions.length + count);
  step.actions.push(...next.map((action) => ({ ...action, ...result })));
  return undefined;
}
