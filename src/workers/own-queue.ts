import { existsSync } from 'node:fs';
import { join } from 'node:path';
import { z } from 'zod';
import { loadDotEnv } from '../local/dot-env.js';
import { readJson, writePrivate } from '../local/files.js';
import { homePath } from '../local/home.js';
import { tryLock } from '../local/lock.js';
import { digest } from '../store/stored.js';
import { deviceOptionsSchema } from './options.js';

/** How a run or batch that is its own worker was started, so that `resume` needs no arguments. It holds no key. */
const settingsSchema = deviceOptionsSchema.extend({
  version: z.literal(1),
  /** Where `.env` is. */
  folder: z.string(),
  /** The providers' endpoints. Forgetting one would send its key and the screen somewhere else. */
  endpoints: z.record(z.string(), z.string()),
});
export type OwnSettings = z.infer<typeof settingsSchema>;

export function ownFolder(queue: string): string {
  return homePath('private', digest(queue).slice(0, 16));
}

function settingsFile(queue: string): string {
  return join(ownFolder(queue), 'settings.json');
}

/** They are deleted once the queue's workflow has closed. */
export function hasOwnSettings(queue: string): boolean {
  return existsSync(settingsFile(queue));
}

export function saveOwnSettings(queue: string, settings: OwnSettings): Promise<void> {
  return writePrivate(settingsFile(queue), JSON.stringify(settings));
}

/** Also fills in the environment from them, wherever it is silent. Undefined if the run began in another home folder. */
export async function restoreOwnSettings(queue: string): Promise<OwnSettings | undefined> {
  const settings = await readJson(settingsFile(queue), settingsSchema);
  if (!settings) return undefined;
  for (const [name, url] of Object.entries(settings.endpoints)) process.env[name] ||= url;
  loadDotEnv(settings.folder);
  return settings;
}

/** Undefined if another process is serving the queue. */
export function lockOwnQueue(queue: string): ReturnType<typeof tryLock> {
  return tryLock(join(ownFolder(queue), 'lock'));
}
