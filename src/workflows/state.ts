import type { ActionOf } from '../contract/action.js';
import type { BlobId } from '../contract/blob.js';
import type { Agent, Look, Rules, Screen, Session } from '../contract/loop.js';
import type { EndedStatus, RunResult } from '../contract/run.js';
import type { ModelCall, Step } from '../contract/step.js';
import { NO_USAGE, sumUsage } from '../contract/usage.js';

/** Room for the report of each subtask of a loop. */
const MOST_NOTES = 150;
/** Further files are kept in the store, but are not listed in the result. */
const MOST_FILES = 1000;

/** What belongs to the agent of one task. A subtask gets its own. */
export interface Mind {
  subtask?: {
    task: string;
    lastStep: number;
    /** The page that has yet to be opened for it. */
    url?: string;
    /** What it has found so far, which is reported if it does not finish. */
    findings?: string;
  };
  /** Its place in the line-up. */
  agent: number;
  memory?: BlobId;
  previous?: Step;
  /** Why its last reply could not be used, and how many in a row could not. */
  problem?: string;
  unusable: number;
  refusedClaims: number;
  /** The signatures of its latest turns, and how many in a row were repeats. */
  signatures: string[];
  repeats: number;
}

/** All that a run carries when it continues as new, or into a subtask and back. */
export interface State {
  version: 1;
  execution: string;
  rules: Rules;
  result: RunResult;
  mind: Mind;
  session?: Session;
  /** Absent when the next turn needs a fresh look. */
  screen?: Screen;
  lastUrl?: string;
  /** What the agent has yet to be told. */
  notes: string[];
  /** Calls and time that belong to the next step. */
  calls: ModelCall[];
  observeMs: number;
  subtasks: ActionOf<'subtask'>[];
  subtaskAgent: number;
  /** Makes keys for calls, batches, sessions and requests. */
  counter: number;
  /** As in `Steering`, when the state was handed on. */
  paused?: boolean;
  interrupted?: boolean;
  /** For the `steps` query. */
  latest: Step[];
}

export interface Ending {
  status: EndedStatus;
  reason?: string;
  answer?: string;
  output?: unknown;
  /** In a subtask, this ends the subtask and not the run. */
  ofTask?: true;
}

export function newMind(agent = 0, subtask?: Mind['subtask']): Mind {
  return { agent, subtask, unusable: 0, refusedClaims: 0, signatures: [], repeats: 0 };
}

export function newState(execution: string, rules: Rules, result: RunResult): State {
  const empty = { notes: [], calls: [], subtasks: [], latest: [] };
  return {
    version: 1,
    execution,
    rules,
    result,
    mind: newMind(),
    observeMs: 0,
    subtaskAgent: 0,
    counter: 0,
    ...empty,
  };
}

export function nextKey(state: State): string {
  return String(++state.counter);
}

/** The agent at work, then those that would take over from it. */
export function agentsLeft({ rules, mind }: State): Agent[] {
  return (mind.subtask ? rules.subtaskAgents : rules.agents).slice(mind.agent);
}

export function currentAgent(state: State): Agent {
  const [agent] = agentsLeft(state);
  if (!agent) throw new Error('The run has no agent.');
  return agent;
}

export function tell(state: State, ...notes: string[]): void {
  state.notes = [...state.notes, ...notes].slice(-MOST_NOTES);
}

export function countCalls(state: State, calls: ModelCall[]): void {
  const { result } = state;
  for (const { model, usage, ms } of calls) {
    result.usage = sumUsage([result.usage, usage]);
    result.models[model] = sumUsage([result.models[model] ?? NO_USAGE, usage]);
    result.activeMs += ms;
  }
  state.calls.push(...calls);
}

export function takeIn(state: State, look: Look): Screen {
  if (state.session) state.session.events = look.events;
  state.result.files = [...state.result.files, ...look.files].slice(0, MOST_FILES);
  state.result.activeMs += look.ms;
  state.observeMs += look.ms;
  state.lastUrl = look.screen.url;
  tell(state, ...look.notes);
  return (state.screen = look.screen);
}
