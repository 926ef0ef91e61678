import { defineSignal, setHandler, startChild } from '@temporalio/workflow';
import { clip } from '../contract/describe.js';
import { WORKFLOW_TASK_TIMEOUT_MS } from '../contract/queues.js';
import type { RunResult } from '../contract/run.js';
import { PAUSE } from '../contract/steering.js';
import type { Step } from '../contract/step.js';
import { addLatest, MIRROR, type Run, report } from './context.js';
import { type Ending, newMind, nextKey, type State, tell } from './state.js';

const SUBTASK_STEPS = 30;
const CARRIED_STEPS_CHARACTERS = 100_000;

type SubtaskRun = (state: State) => Promise<{ state: State; ending: Ending }>;

/** The state as a payload, with as many of the latest steps as fit. */
export function portable({ state, steering }: Run): State {
  let room = CARRIED_STEPS_CHARACTERS;
  const latest = state.latest.toReversed().filter((step) => (room -= JSON.stringify(step).length) > 0);
  return {
    ...state,
    paused: steering.interrupted && steering.paused,
    screen: steering.interrupted ? undefined : state.screen,
    latest: latest.reverse(),
  };
}

/** Has a child workflow do the planner's next subtask, and tells the planner how it went. */
export async function runSubtask(run: Run): Promise<Ending | undefined> {
  const { state, steering } = run;
  const [next, ...later] = state.subtasks;
  if (!next) return undefined;
  await report(run, 'running');
  const task = next.url ? `Go to ${next.url}. ${next.task}` : next.task;
  const mind = newMind(state.subtaskAgent, { task, lastStep: state.result.steps + SUBTASK_STEPS });
  const workflowId = `${state.result.id}/subtask-${nextKey(state)}`;
  const handed: State = { ...state, mind, screen: undefined, subtasks: [], notes: [], latest: [], paused: false };

  setHandler(defineSignal<[RunResult | undefined, Step | undefined]>(MIRROR), (result, step) => {
    if (!steering.child || result?.id !== state.result.id) return;
    state.result = result;
    if (step) addLatest(state, step);
  });
  const done = await steering
    .unless(
      () => steering.cancelled,
      async () => {
        const child = await startChild<SubtaskRun>('subtaskRun', {
          workflowId,
          args: [handed],
          staticSummary: clip(task, 150),
          workflowTaskTimeout: WORKFLOW_TASK_TIMEOUT_MS,
        });
        steering.child = child;
        if (steering.paused) steering.forward(PAUSE, {});
        return child.result();
      },
    )
    .finally(() => {
      steering.child = undefined;
    });
  if (!done) return undefined;

  const { ending, state: back } = done;
  const { result, session, lastUrl, counter, calls } = back;
  Object.assign(state, {
    result,
    session,
    lastUrl,
    counter,
    calls,
    screen: undefined,
    subtasks: later,
    subtaskAgent: back.mind.agent,
  });
  for (const step of back.latest.slice(-1)) addLatest(state, step);
  if (!ending.ofTask) return ending;
  const findings = ending.output === undefined ? (ending.answer ?? ending.reason ?? '') : JSON.stringify(ending.output);
  tell(state, ...back.notes, `Subtask ${JSON.stringify(clip(task, 150))} ${ending.status}: ${clip(findings, 2000)}`);
  return undefined;
}
