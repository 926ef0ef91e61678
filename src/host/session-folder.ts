import { readdir } from 'node:fs/promises';
import { join } from 'node:path';
import { readJson } from '../local/files.js';
import { privateFolder } from '../local/home.js';
import { type SessionSpec, sessionSpecSchema } from './protocol.js';

export function sessionFolder(hostFolder: string, id: string): string {
  return join(hostFolder, 'sessions', id);
}

export function specFile(folder: string): string {
  return join(folder, 'session.json');
}

/** The sessions that a host answers for, whether or not it is running. */
export async function storedSessions(hostFolder: string): Promise<SessionSpec[]> {
  const ids = await readdir(privateFolder(join(hostFolder, 'sessions')));
  const specs = await Promise.all(
    ids.map((id) => readJson(specFile(sessionFolder(hostFolder, id)), sessionSpecSchema)),
  );
  return specs.filter((spec) => spec !== undefined);
}
