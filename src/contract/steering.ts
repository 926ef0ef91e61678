import type { Action, ActionResult } from './action.js';
import type { BlobId } from './blob.js';
import type { Size } from './geometry.js';

// The names of the run workflow's signals, queries and update. A run is cancelled by Temporal's own cancellation.
export const RUN_WORKFLOW = 'agentRun';
export const PAUSE = 'pause';
export const RESUME = 'resume';
export const REPLY = 'reply';
export const TAKE_OVER = 'takeOver';
export const STATUS = 'status';
export const STEPS = 'steps';
export const MAY_ACT = 'mayAct';

/** A person's reply to the request of that id: the argument of the `reply` signal. */
export interface Reply {
  request: string;
  approved: boolean;
  /** An answer, or the reason for a denial. */
  text?: string;
  /** An answer that only the run's host can read. */
  sealed?: string;
}

/** The argument of the `takeOver` update. With no action it only looks. A `type` action's text is sealed. */
export interface TakeoverInput {
  action?: Action;
}

export interface TakeoverView {
  screenshot: BlobId | null;
  /** Holds what a screenshot does not show: an open dialog, and the tabs. */
  observation: BlobId;
  size: Size;
  url?: string;
  result?: ActionResult;
}
