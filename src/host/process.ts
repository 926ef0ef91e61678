import { readdir } from 'node:fs/promises';
import { join } from 'node:path';
import { homePath, privateFolder, shortPath } from '../local/home.js';
import { lockHolder } from '../local/lock.js';
import { packageFile } from '../local/package.js';
import type { ProcessIdentity } from '../local/identity.js';
import { endProcess, spawnDetached } from '../local/lifecycle.js';
import { endStrays } from '../local/strays.js';

/** The host that every `run` and `batch` of a home folder shares. */
export const LOCAL_HOST = 'local';

/** Left to itself, Node 24 lets short-lived garbage take over 100 MB more. */
const SMALL_NURSERY = '--max-semi-space-size=4';

export function hostFolder(name: string): string {
  return privateFolder(homePath('hosts', name));
}

export function socketPath(folder: string): string {
  return join(shortPath(folder), 'host.sock');
}

export function lockFolder(folder: string): string {
  return join(folder, 'lock');
}

export function hostProcess(folder: string): ProcessIdentity | undefined {
  return lockHolder(lockFolder(folder));
}

/** Of several hosts started at once for a folder, all but one exit. */
export function spawnHost(folder: string): ProcessIdentity {
  return spawnDetached([SMALL_NURSERY, packageFile('dist/host/main.js'), folder], join(folder, 'host.log'));
}

/** Ends every host of the home folder, and returns how many there were. Their sessions are rebuilt when next needed. */
export async function stopHosts(): Promise<number> {
  const names = await readdir(privateFolder(homePath('hosts')));
  const running = names.flatMap((name) => hostProcess(hostFolder(name)) ?? []);
  await Promise.all(running.map((host) => endProcess(host)));
  await endStrays();
  return running.length;
}
