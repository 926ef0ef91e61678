import { z } from 'zod';
import type { Store } from '../store/store.js';
import type { Temporal } from '../temporal/connect.js';

/** What workers need of a client. */
export interface Backing {
  readonly store: Store;
  temporal(): Promise<Temporal>;
}

/** What only the worker's own user may decide, and no job can. */
export const deviceOptionsSchema = z.object({
  /** Displays, adb serials, VM URLs or CDP endpoints. Each takes one run at a time; `virtual` makes displays. */
  devices: z.array(z.string()).optional(),
  /** The path of the secrets file. */
  secrets: z.string().optional(),
  headed: z.boolean().optional(),
  /** The application to start on each virtual display. */
  app: z.string().optional(),
  /** A shell command to run after each session, with the device in STEADYHAND_DEVICE. */
  reset: z.string().optional(),
});
export type DeviceOptions = z.infer<typeof deviceOptionsSchema>;

export type Log = (
  level: 'info' | 'warn' | 'error',
  message: string,
  fields?: { run?: string; [field: string]: unknown },
) => void;

/** A log that passes on only what has gone wrong. */
export function warningsTo(write: (line: string) => void): Log {
  return (level, message, fields) => {
    if (level !== 'info') write(fields?.run ? `${fields.run}: ${message}` : message);
  };
}

export const logToConsole: Log = warningsTo(console.error);
