// What the workflows and their activities say to each other. Screens and transcripts travel as references.
import type { Action, ActionResult } from './action.js';
import type { BlobId } from './blob.js';
import type { Size } from './geometry.js';
import type { Job } from './job.js';
import type { Element, Needs } from './observation.js';
import type { Abilities, PlatformName } from './platform.js';
import type { RunFile } from './run.js';
import type { ModelCall, Timing } from './step.js';

/** One who can take the run's turns: the recipe, or an engine with a model. */
export interface Agent {
  engine: string;
  model: string | null;
  /** 0 for the job's own model (for a planner, `planModel` if there is one), then the entries of `fallback`. */
  slot: number;
  needs: Needs;
  secondLook: boolean;
  /** Its model can be asked about the run outside its engine's conversation. */
  takesQuestions: boolean;
}

/** What the workflow needs to know of the job. */
export interface Rules extends Pick<Job, 'questions' | 'onUnknown'> {
  platform: PlatformName;
  limits: Job['limits'] & { steps: number };
  /** In the order in which they take over from each other. */
  agents: Agent[];
  subtaskAgents: Agent[];
  hasCheck: boolean;
  hasOutput: boolean;
  notifies: boolean;
  /** Payloads are sealed, so a signal without one may come from anybody. */
  sealed: boolean;
}

export type Begun = { rules: Rules } | { refusal: string; notifies: boolean };

export interface Session {
  run: string;
  id: string;
  /** Where the worker that holds it listens. */
  queue: string;
  /** How long that queue may go unanswered before the worker counts as lost. Absent on a private queue. */
  lostAfterMs?: number;
  /** When the run asked for it, by Temporal's clock. Tells which of two sessions is the later. */
  askedAt: number;
  /** The run may have been paused or cancelled since it decided on this call, though it was scheduled just now. */
  isUnconfirmed?: boolean;
  abilities: Abilities;
  sealingKey: string;
  /** How many of the session's events the run has seen. */
  events: number;
  /** Answers that only this session's host can read, and the page on which each was asked for. */
  sealedAnswers: { name: string; text: string; url?: string }[];
}

export interface Screen {
  observation: BlobId;
  screenshot: BlobId | null;
  size: Size;
  url?: string;
  generation: number;
  screenId: string;
  /** A hash of what the screen says, whatever its refs and its focus. */
  fingerprint: string;
}

export interface Look {
  screen: Screen;
  notes: string[];
  files: RunFile[];
  events: number;
  ms: number;
}

/** An agent's reply, ready to be acted on. */
export interface Plan {
  thought: string;
  actions: Action[];
  safetyCheck?: string;
  /** What the agent has found so far, kept if a limit ends the run. */
  partialAnswer?: string;
  /** The same for the same actions on the same screen. Absent where repeating is no sign of being stuck. */
  signature?: string;
  /** The size of the screenshot as the model saw it. */
  imageSize?: Size;
}

export type Prediction = { memory: BlobId; calls: ModelCall[]; ms: number } & (
  | { plan: Plan }
  | { problem: string }
  | { gaveUp: string }
);

export interface Performance {
  /** One for each action that was reached. */
  results: ActionResult[];
  /** The next action waits for approval. It is aimed at `target` and sets off `element`, which for Enter differ. */
  held?: { element?: Element; target?: Element };
  look: Look;
  timing: Pick<Timing, 'act' | 'settle'>;
}

export interface Claim {
  answer?: string;
  output?: unknown;
}

export type Review = { calls: ModelCall[] } & ({ output?: unknown } | { problem: string });

/** The types of the failures that the workflow acts on. */
export const MODEL_FAILED = 'ModelFailed';
export const SESSION_GONE = 'SessionGone';

export const STOPPED: ActionResult = { outcome: 'skipped', detail: 'The run was stopped before this action.' };
export const CHANGED: ActionResult = {
  outcome: 'skipped',
  detail: 'The screen changed while the approval was awaited.',
};

/** Whether the actions behind this one in its turn are void. */
export function endsTurn(result: ActionResult): boolean {
  return result.outcome !== 'ok' || result.navigated === true;
}
