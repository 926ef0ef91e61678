import type { Prediction, Screen, Session } from '../contract/loop.js';
import { stepsLeft } from './limits.js';
import { consulting, playing } from './proxies.js';
import { currentAgent, nextKey, type State } from './state.js';

/** Has the agent at work decide its next turn. */
export async function predict(state: State, { run, abilities }: Session, screen: Screen): Promise<Prediction> {
  const { memory, previous, problem, subtask } = state.mind;
  const agent = currentAgent(state);
  const step = state.result.steps + 1;
  const summary = `Step ${step}: ${agent.model ?? agent.engine}`;
  const question = {
    run,
    abilities,
    screen,
    agent,
    memory,
    previous,
    problem,
    step,
    key: nextKey(state),
    isLastStep: stepsLeft(state) === 1,
    notes: state.notes,
    subtask: subtask?.task,
  };
  const played = agent.model === null && (await playing(summary).predict(question));
  // A recipe that does not fit may wait minutes for another row's repair, which a local activity must not.
  return played && !('gaveUp' in played) ? played : consulting(summary).predict(question);
}
