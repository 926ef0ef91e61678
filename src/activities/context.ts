import type { Client } from '@temporalio/client';
import type { PlatformName } from '../contract/platform.js';
import type { Secret, SessionSpec } from '../host/protocol.js';
import type { Host } from '../host/stub.js';
import type { Store } from '../store/store.js';

interface WorkerContext {
  store: Store;
  client: Client;
  /** Tells the worker's user of a fault that is being retried. */
  warn(this: void, run: string, message: string): void;
}

export interface ModelAccess {
  env: Record<string, string | undefined>;
  /** The job was written by the worker's own user, so it may say where a key goes. */
  trusted: boolean;
}

export interface AgentContext extends WorkerContext, ModelAccess {
  sealed: boolean;
}

export interface PlatformContext extends WorkerContext {
  host: Host;
  /** The part of each session that the worker's own user decides. */
  settings: Pick<SessionSpec, 'cluster' | 'queue' | 'headed' | 'app' | 'env'>;
  lostAfterMs?: number;
  /** Throws if the secrets file lacks one of them. */
  secrets(names: string[]): Promise<Secret[]>;
  /** Runs `open` with a seat, and the device that goes with it, once one is free. */
  seat<T>(
    session: string,
    platform: PlatformName,
    signal: AbortSignal,
    open: (address?: string) => Promise<T>,
  ): Promise<T>;
  /** Resets the session's device, deletes the session and frees its seat. */
  release(session: SessionSpec): Promise<void>;
}
