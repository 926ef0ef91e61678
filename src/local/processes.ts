import { z } from 'zod';
import type { ProcessIdentity as Identity } from './identity.js';

export { isRunning, processIdentity } from './identity.js';
export { endProcess, spawnDetached } from './lifecycle.js';

export const ProcessIdentity = z.object({ pid: z.int().positive(), started: z.string() }) satisfies z.ZodType<Identity>;
export type ProcessIdentity = Identity;
