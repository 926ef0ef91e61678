import type { Action, PerformedAction } from '../contract/action.js';
import type { ImageRef } from '../contract/blob.js';
import type { EngineOptions } from '../contract/engine.js';
import type { Point, Size } from '../contract/geometry.js';
import type { Message, ModelReply, ModelRequest } from '../contract/message.js';
import type { Model } from '../contract/model.js';
import type { Needs, Observation } from '../contract/observation.js';
import type { Abilities, PlatformName } from '../contract/platform.js';
import type { Mark, View } from '../perception/view.js';

export type { Mark, View };

/** What stays the same for as long as an engine has a run. */
export interface EngineSetup<Options = EngineOptions> {
  options: Options;
  model: Model;
  platform: PlatformName;
  /** A grounder finds the targets, so the engine emits `{ description }` ones. */
  grounded: boolean;
}

/** An earlier step, in words that suit any engine. */
export interface LogEntry {
  index: number;
  /** The engine's own summary of the step, or else its thought. */
  summary: string;
  /** Each action with its outcome. */
  results: string[];
}

export interface Turn<Options = EngineOptions> extends EngineSetup<Options> {
  /** With inputs filled in, and with what the job adds: its secrets' placeholders, files and output schema. */
  task: string;
  abilities: Abilities;
  step: number;
  isLastStep: boolean;
  observation: Observation;
  view: View;
  /** The screenshot as `view` asks for it. */
  image?: ImageRef;
  marks?: Mark[];
  /** The latest steps of the run, whichever engine took them. */
  log: LogEntry[];
  /** The actions of this engine's last reply, in order, each with its result. Empty if that reply was unusable. */
  results: PerformedAction[];
  /** Why the last reply could not be used. */
  problem?: string;
  /** What the model must be told now. They can quote pages, so they are as untrusted as one. */
  notes: string[];
  /** The last `keep` and the reply to it. Empty at first, after a fallback and after the context window filled up. */
  transcript: Message[];
  /** The last `Decision.memory`. */
  memory: string;
}

interface Prompt {
  request: ModelRequest;
  /** What the next turn gets as its transcript, with the reply appended. A stateless engine leaves it out. */
  keep?: Message[];
}

export interface Decision {
  thought: string;
  /** A short line for the log, where the thought is too long for one. */
  summary?: string;
  /** Points are in `view.space`; `predict` converts them. */
  actions: Action[];
  /** A provider's warning that a person must accept before any of the actions runs. */
  safetyCheck?: string;
  /** What was found so far. It is the answer if a limit ends the run, which is still `exhausted`. */
  partialAnswer?: string;
  /** Notes that the model wants to see on every later turn. */
  memory?: string;
}

/** The reply cannot be acted on. The model is shown the message and asked again. */
export class UnusableReply extends Error {
  override name = 'UnusableReply';
}

/** Pure: it builds a request and reads the reply. */
export interface Engine<Options = EngineOptions> {
  /** Why this engine cannot work with that model, platform, template or grounder. */
  refuses?(setup: EngineSetup<Options>): string | undefined;
  needs(setup: EngineSetup<Options>): Needs;
  /** `screenshot` is the size of the capture in pixels; `screen` is the device's input space. */
  view(setup: EngineSetup<Options>, screenshot: Size, screen: Size): View;
  prompt(turn: Turn<Options>): Prompt;
  /** Throws `UnusableReply`. */
  parse(reply: ModelReply, turn: Turn<Options>): Decision;
}

/** Finds one described target on a screenshot. */
export interface Grounder {
  view(model: Model, screenshot: Size): View;
  prompt(setup: EngineSetup, description: string, image: ImageRef, problem?: string): ModelRequest;
  /** A point in the view's space, or none if the model says that it is not there. Throws `UnusableReply`. */
  parse(reply: ModelReply): Point | undefined;
}
