import { ApplicationFailure, executeChild, workflowInfo } from '@temporalio/workflow';
import type { Finding, Search } from '../activities/locate.js';
import type { Action, Target } from '../contract/action.js';
import { STOPPED } from '../contract/loop.js';
import { WORKFLOW_TASK_TIMEOUT_MS } from '../contract/queues.js';
import { targetsOf, withTargets } from '../contract/targets.js';
import type { Run } from './context.js';
import { budgetSpent } from './limits.js';
import { consulting } from './proxies.js';
import { countCalls, currentAgent, nextKey } from './state.js';
import { settle, type Turn } from './turn-state.js';

/** The grounding child workflow: finds one described target, with its own model, retries and history. */
export async function ground(search: Search): Promise<Finding> {
  if (!workflowInfo().parent) throw ApplicationFailure.nonRetryable('Only a run starts a grounding.', 'Refused');
  return consulting('Find a target').locate(search);
}

export function needsGrounding(action: Action): boolean {
  return targetsOf(action).some((target) => 'description' in target);
}

/** Replaces the described targets of the turn's next action with points, or gives that action its result. */
export async function groundTargets({ state, steering }: Run, turn: Turn, action: Action): Promise<undefined> {
  const targets: Target[] = [];
  for (const target of targetsOf(action)) {
    if (!('description' in target)) {
      targets.push(target);
      continue;
    }
    const spent = budgetSpent(state);
    if (spent) return settle(turn, { outcome: 'skipped', detail: spent.reason });
    const key = nextKey(state);
    const search = {
      run: state.result.id,
      key,
      agent: currentAgent(state),
      screen: state.screen ?? turn.screen,
      ...target,
    };
    const found = await steering.unlessHalted(() =>
      executeChild(ground, {
        workflowId: `${search.run}/ground-${key}`,
        args: [search],
        staticSummary: `Find a target of step ${turn.step.index}`,
        workflowTaskTimeout: WORKFLOW_TASK_TIMEOUT_MS,
      }),
    );
    if (!found) return settle(turn, STOPPED);
    countCalls(state, found.calls);
    turn.step.timing.predict += found.calls.reduce((sum, { ms }) => sum + ms, 0);
    if ('problem' in found)
      return settle(turn, { outcome: 'failed', detail: `The target was not found. ${found.problem}` });
    targets.push(found.point);
  }
  turn.actions[turn.step.actions.length] = withTargets(action, targets);
  return undefined;
}
