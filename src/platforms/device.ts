import type { DeviceAction } from '../contract/action.js';
import type { Point } from '../contract/geometry.js';
import type { Capture, Element, Needs } from '../contract/observation.js';
import type { Abilities, PlatformOptions, Setup } from '../contract/platform.js';

/** Something that happened on the device, which the model is told at its next look. */
export type DeviceEvent = { note: string } | { file: { name: string; path: string; bytes: number } };

export interface DeviceContext {
  options: PlatformOptions;
  /** From the worker's own user: a CDP endpoint, a display, an adb serial or a VM's URL. */
  address?: string;
  /** From the worker's own user: the application to start on a virtual display. */
  app?: string;
  /** From the worker: its `deviceEnv`, which can differ from the host's. */
  env?: Record<string, string>;
  /** The job holds actions for approval, so `prepare` reads a fresh tree to name the target of a point or a key. */
  identify?: boolean;
  headed: boolean;
  /** Private to the session. It outlasts a crash, and is deleted when the session ends. */
  folder: string;
  allow?: string[];
  uploads: { name: string; path: string }[];
  /** The file of the job's saved login, which may not exist yet. */
  profileFile?: string;
  record: boolean;
  /** The last value of `checkpoint`, when the session is being rebuilt. */
  checkpoint?: unknown;
  emit(event: DeviceEvent): void;
  /** Fills `{{secret:name}}` for use at a URL, or throws. For what the device needs itself, such as a proxy password. */
  fillSecrets(text: string, url: string): string;
  /** What replaces the session's secrets in a text, if it knows any. For keeping them out of screenshots. */
  secretMask?(): ((text: string) => string) | undefined;
}

/** An action whose target has been found, and for which no input has been sent. */
export interface PreparedAction {
  /** The control that will really get the input: the one under the point, or with the focus. Absent if not known. */
  element?: Element;
  endElement?: Element;
  /** The button that an Enter in this action would press, or the form itself if it submits without one. */
  submits?: Element;
  point?: Point;
  /** The URL of the frame that will get the input. A secret is typed only if this is one of its sites. */
  frameUrl?: string;
  /** The URL of the tab that holds that frame. */
  pageUrl?: string;
  /**
   * Sends the input, once, and returns what a reading action found. `secretText` replaces a `type` action's text: the
   * device then hides that field's value as it does a password's, and stops if the focus leaves the frame.
   */
  perform(secretText?: string): Promise<string | undefined>;
}

/**
 * A screen that can be seen and acted on. The host calls one method at a time.
 * Methods throw `ActionError` for what the model can mend, and `DeviceLost` once the device is gone.
 */
export interface Device {
  readonly abilities: Abilities;
  /** Opens the URL and runs the set-up. Called once a session, and not after a rebuild. */
  start(url: string | undefined, setup: Setup | undefined): Promise<void>;
  /** Changes when the screen is replaced, as by a navigation, another tab, a dialog or a rotation. */
  screenId(): string;
  observe(needs: Needs): Promise<Capture>;
  /** The elements of a role, and of a name if one is given, on the whole screen, scrolled-away parts included. */
  find(role: string, name?: string): Promise<Element[]>;
  prepare(action: DeviceAction): Promise<PreparedAction>;
  /** Waits, up to a cap, for what the last action started. */
  settle(): Promise<void>;
  /** The value of an expression in the page, where there is one. */
  evaluate?(expression: string): Promise<unknown>;
  /** JSON from which a session can be rebuilt, where that is possible. */
  checkpoint?(): Promise<unknown>;
  /** Lets go of held keys and buttons, emits the recording if there is one, and frees everything. */
  close(): Promise<void>;
}

/** A platform's devices, and whatever they share. */
export interface Platform {
  open(context: DeviceContext): Promise<Device>;
  /** Starts what the first session will need. */
  warm?(headed: boolean): Promise<void>;
  /** Frees what a session of a host that was killed left behind, given that session's folder. */
  sweep?(folder: string): Promise<void>;
  shutdown?(): Promise<void>;
}

/** The browser, display, phone or VM is gone. The host rebuilds the session; an action in flight is `unknown`. */
export class DeviceLost extends Error {
  override name = 'DeviceLost';
}
