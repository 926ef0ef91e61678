import type { Case } from '../activities/review.js';
import type { ActionOf } from '../contract/action.js';
import { type Claim, MODEL_FAILED, type Screen, STOPPED } from '../contract/loop.js';
import type { Step } from '../contract/step.js';
import { sumUsage } from '../contract/usage.js';
import { addLatest, type Run } from './context.js';
import { budgetSpent } from './limits.js';
import { consulting, isFailure } from './proxies.js';
import { look, onDevice } from './session.js';
import { agentsLeft, countCalls, currentAgent, type Ending, nextKey, type State } from './state.js';
import { settle, type Turn } from './turn-state.js';

const MOST_REFUSED_CLAIMS = 3;

/** What a model needs to judge the run from outside. */
export function caseOf(state: State, screen: Screen, step: Step | undefined): Case {
  const { memory, subtask } = state.mind;
  const agents = [...agentsLeft(state), ...(subtask ? state.rules.agents : [])];
  const agent = budgetSpent(state) ? undefined : agents.find(({ takesQuestions }) => takesQuestions);
  return {
    run: state.result.id,
    key: nextKey(state),
    agent,
    screen,
    memory,
    step,
    notes: state.notes,
    subtask: subtask?.task,
  };
}

/** The job's check, or else the second look, and then the output. There is no verdict if the run was interrupted. */
async function examine(
  run: Run,
  step: Step | undefined,
  claim?: Claim,
): Promise<{ output?: unknown } | { problem: string } | undefined> {
  const { state } = run;
  const isWholeTask = !state.mind.subtask;
  const hasCheck = isWholeTask && state.rules.hasCheck;
  if (hasCheck) {
    const checked = await onDevice(run, "The job's check", (device, session) =>
      device.check({ session, files: state.result.files.map(({ name }) => name) }),
    );
    if (!checked || checked.problem) return checked && { problem: `The job's check failed: ${checked.problem}.` };
  }
  const hasOutput = isWholeTask && state.rules.hasOutput;
  // A planner judges its subtasks itself, and its own claim gets the second look.
  const secondLook = isWholeTask && !hasCheck && currentAgent(state).secondLook;
  if (!hasOutput && !secondLook) return { output: claim?.output };
  const screen = await look(run, { screenshot: true, tree: true, text: hasOutput });
  const review =
    screen &&
    (await run.steering.unlessHalted(() =>
      consulting('Review the result').review({ ...caseOf(state, screen, step), claim, secondLook }),
    ));
  if (review) countCalls(state, review.calls);
  return review;
}

/** A claim that does not hold goes back to the agent, a bounded number of times. */
export async function judgeClaim(
  run: Run,
  turn: Turn,
  { answer, output }: ActionOf<'done'>,
): Promise<Ending | undefined> {
  const { state } = run;
  const verdict = await examine(run, turn.step, { answer, output });
  if (!verdict) return settle(turn, STOPPED);
  if (!('problem' in verdict)) {
    settle(turn, { outcome: 'ok' });
    return { status: 'completed', answer, output: verdict.output, ofTask: true };
  }
  settle(turn, { outcome: 'failed', detail: verdict.problem });
  state.screen = undefined;
  state.result.answer = answer ?? state.result.answer;
  return ++state.mind.refusedClaims < MOST_REFUSED_CLAIMS
    ? undefined
    : { status: 'failed', reason: verdict.problem, ofTask: true };
}

/** An agent that is stuck or at a limit may have done the work without saying so. A pause or a cancel comes first. */
export async function stopUnlessDone(run: Run, stop: Ending): Promise<Ending | undefined> {
  const { state } = run;
  const last = state.mind.previous;
  const canTell = state.rules.hasCheck || (currentAgent(state).secondLook && !budgetSpent(state));
  const wasJustRefused = last?.actions.some(({ type, outcome }) => type === 'done' && outcome === 'failed');
  if (state.mind.subtask || !last || !canTell || wasJustRefused) return stop;
  const verdict = await examine(run, last).catch((error: unknown) => {
    if (!isFailure(error, MODEL_FAILED)) throw error;
  });
  // In a planned run the latest step can be a subtask's.
  const latest = state.latest.at(-1) ?? last;
  const calls = [...latest.calls, ...state.calls.splice(0)];
  addLatest(state, { ...latest, calls, usage: sumUsage(calls.map(({ usage }) => usage)), total: state.result.usage });
  if (!verdict && run.steering.halted) return undefined;
  if (!verdict || 'problem' in verdict) return stop;
  return {
    status: 'completed',
    reason: `${stop.reason} The work was found to be done.`,
    answer: state.result.answer ?? undefined,
    output: verdict.output,
  };
}
