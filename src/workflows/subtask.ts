import { defineSignal, setHandler, startChild } from '@temporalio/workflow';
import { clip } from '../contract/describe.js';
import type { Screen } from '../contract/loop.js';
import { WORKFLOW_TASK_TIMEOUT_MS } from '../contract/queues.js';
import { PAUSE } from '../contract/steering.js';
import { addLatest, MIRROR, type Mirrored, type Run, report } from './context.js';
import { limitReached } from './limits.js';
import { type Ending, newMind, nextKey, type State, tell } from './state.js';
import { takeTurn } from './turn.js';

const SUBTASK_STEPS = 30;
const CARRIED_STEPS_CHARACTERS = 100_000;

type SubtaskRun = (state: State) => Promise<{ state: State; ending: Ending }>;

/** The state as a payload, with as many of the latest steps as fit. */
export function portable({ state, steering }: Run): State {
  let room = CARRIED_STEPS_CHARACTERS;
  const latest = state.latest.toReversed().filter((step) => (room -= JSON.stringify(step).length) > 0);
  return {
    ...state,
    paused: steering.paused,
    interrupted: steering.interrupted,
    latest: latest.reverse(),
  };
}

/** A subtask's first step, which asks no model: some engines have no action that opens an address. */
export async function openSubtaskPage(run: Run, screen: Screen, url: string): Promise<Ending | undefined> {
  const { mind } = run.state;
  const plan = { thought: 'Open the page of the subtask.', actions: [{ type: 'navigate', url } as const] };
  const ending = await takeTurn(run, screen, plan, 0, { engine: 'plan', model: null });
  const { outcome, detail } = mind.previous?.actions[0] ?? {};
  // The next `predict` would store the step, but one that is to be tried again has none after it.
  if (outcome === 'skipped') await report(run, 'running');
  else if (mind.subtask) mind.subtask.url = undefined;
  if (ending || (outcome !== 'failed' && outcome !== 'denied')) return ending;
  return { status: 'failed', reason: `Its page could not be opened. ${detail}`, ofTask: true };
}

function reportOf(task: string, { status, answer, reason, output }: Ending, findings?: string): string {
  const said = [
    answer ?? reason,
    output !== undefined && JSON.stringify(output),
    status !== 'completed' && findings && `Found so far: ${findings}`,
  ];
  return `Subtask ${JSON.stringify(clip(task, 150))} ${status}: ${clip(said.filter(Boolean).join(' '), 2000)}`;
}

/** Has a child workflow do the planner's next subtask, and tells the planner how it went. */
export async function runSubtask(run: Run): Promise<Ending | undefined> {
  const { state, steering } = run;
  const [next, ...later] = state.subtasks;
  if (!next) return undefined;
  await report(run, 'running');
  const url = state.session?.abilities.actions.includes('navigate') ? next.url : undefined;
  const task = next.url && !url ? `Go to ${next.url}. ${next.task}` : next.task;
  const mind = newMind(state.subtaskAgent, { task, url, lastStep: state.result.steps + SUBTASK_STEPS });
  const workflowId = `${state.result.id}/subtask-${nextKey(state)}`;
  const handed: State = { ...state, mind, screen: undefined, subtasks: [], notes: [], latest: [] };

  setHandler(defineSignal<[Mirrored?]>(MIRROR), (news) => {
    if (!steering.child || news?.result?.id !== state.result.id) return;
    Object.assign(state, { result: news.result, session: news.session });
    if (news.step) addLatest(state, news.step);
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
  const findings = back.mind.subtask?.findings;
  const isAtLimit = ending.status === 'exhausted' && limitReached(state) !== undefined;
  if (isAtLimit) result.answer = findings ?? result.answer;
  // At a limit the loop itself ends the run, once it has seen whether the work is done.
  if (!ending.ofTask && !isAtLimit) return ending;
  tell(state, ...back.notes, reportOf(task, ending, findings));
  return undefined;
}
