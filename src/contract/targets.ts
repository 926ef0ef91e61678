import type { Action, ControlAction, Target } from './action.js';

const TARGET_FIELDS = ['target', 'from', 'to'] as const;

/** An action's targets, in the order in which the pointer reaches them. */
export function targetsOf(action: Action): Target[] {
  const fields: { type: string } & Partial<Record<(typeof TARGET_FIELDS)[number], Target>> = action;
  return TARGET_FIELDS.flatMap((field) => fields[field] ?? []);
}

/** The same action with other targets, given in the order of `targetsOf`. */
export function withTargets<A extends Action>(action: A, targets: Target[]): A {
  const present = TARGET_FIELDS.filter((field) => Reflect.get(action, field) !== undefined);
  return { ...action, ...Object.fromEntries(present.map((field, index) => [field, targets[index]])) };
}

export function isControl(action: Action): action is ControlAction {
  return action.type === 'ask' || action.type === 'subtask' || action.type === 'done' || action.type === 'fail';
}
