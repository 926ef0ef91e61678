import { workflowInfo } from '@temporalio/workflow';
import { messageOf } from '../contract/errors.js';
import { MODEL_FAILED } from '../contract/loop.js';
import { stopUnlessDone } from './claim.js';
import type { Run } from './context.js';
import { limitReached, stuckness } from './limits.js';
import { sitOutPause } from './people.js';
import { predict } from './predict.js';
import { causeOf, isFailure } from './proxies.js';
import { look, openSession } from './session.js';
import { agentsLeft, countCalls, currentAgent, type Ending, type State, tell } from './state.js';
import { openSubtaskPage, runSubtask } from './subtask.js';
import { takeTurn } from './turn.js';

/** About 100 steps. A longer history would not replay within a workflow task's time-out. */
const ROLL_OVER_EVENTS = 1200;
const MOST_UNUSABLE = 3;

/** The one loop of every engine and platform. */
export async function loop(run: Run): Promise<Ending | 'roll-over'> {
  const { steering } = run;
  const isLong = (): boolean =>
    !run.state.mind.subtask &&
    (workflowInfo().historyLength > ROLL_OVER_EVENTS || workflowInfo().continueAsNewSuggested);
  for (;;) {
    await sitOutPause(run, isLong);
    if (steering.cancelled) return { status: 'cancelled' };
    if (isLong()) return 'roll-over';
    const limit = limitReached(run.state);
    const ending = await (limit ? stopUnlessDone(run, limit) : advance(run)).catch((error: unknown) => {
      if (!isFailure(error, MODEL_FAILED)) throw error;
      return handOver(run.state, { status: 'error', reason: messageOf(causeOf(error)) });
    });
    if (ending) return ending;
  }
}

/** Does the next thing that is due: a session, a subtask, a look, or a turn. */
async function advance(run: Run): Promise<Ending | undefined> {
  const { state } = run;
  const { session, screen, mind } = state;
  if (!session) return openSession(run);
  if (state.subtasks.length > 0) return runSubtask(run);
  if (!screen) return look(run, currentAgent(state).needs).then(() => undefined);
  if (mind.subtask?.url) return openSubtaskPage(run, screen, mind.subtask.url);

  const prediction = await run.steering.unlessHalted(() => predict(state, session, screen));
  if (!prediction) return undefined;
  mind.memory = prediction.memory;
  countCalls(state, prediction.calls);
  if ('gaveUp' in prediction) return handOver(state, { status: 'failed', reason: prediction.gaveUp });
  if ('problem' in prediction) {
    mind.problem = prediction.problem;
    const reason = `${currentAgent(state).model} gave ${MOST_UNUSABLE} unusable replies in a row. The last: ${mind.problem}`;
    return ++mind.unusable < MOST_UNUSABLE ? undefined : handOver(state, { status: 'error', reason });
  }
  Object.assign(mind, { problem: undefined, unusable: 0 });
  const ending = await takeTurn(run, screen, prediction.plan, prediction.ms);
  const stuck = ending ? undefined : stuckness(state, prediction.plan);
  return stuck ? stopUnlessDone(run, stuck) : ending;
}

/** Gives the run to the next agent of the line-up. With none left, the run ends as given. */
function handOver(state: State, ending: Ending): Ending | undefined {
  const [from, to] = agentsLeft(state);
  if (!from || !to) return ending;
  Object.assign(state.mind, { agent: state.mind.agent + 1, problem: undefined, unusable: 0, refusedClaims: 0 });
  state.screen = undefined;
  tell(
    state,
    `${to.model} takes over from ${from.model ?? 'the recipe'}, whose steps have been done and must not be repeated. ${ending.reason}`,
  );
  return undefined;
}
