// A lock is a folder with one claim in it. Renaming a folder onto another succeeds only while that one is empty,
// and a dead holder's claim is removed by its unique name, so no takeover can remove a newer holder.
import { mkdtemp, rename, rm } from 'node:fs/promises';
import { join } from 'node:path';
import { setTimeout as delay } from 'node:timers/promises';
import { addClaim, liveClaims } from './claims.js';
import { hasCode } from './errno.js';
import { privateFolder } from './home.js';
import type { ProcessIdentity } from './identity.js';

const HELD = '.held';

export function lockHolder(folder: string): ProcessIdentity | undefined {
  return liveClaims(join(folder, HELD))[0]?.owner;
}

/** Returns the function that releases the lock, or undefined if it is held, by this process or another. */
export async function tryLock(folder: string): Promise<(() => Promise<void>) | undefined> {
  if (lockHolder(folder)) return undefined;
  const held = join(privateFolder(folder), HELD);
  const draft = await mkdtemp(`${held}-`);
  try {
    const claim = addClaim(draft);
    await rename(draft, held);
    return () => rm(join(held, claim), { force: true });
  } catch (error) {
    await rm(draft, { recursive: true, force: true });
    if (hasCode(error, 'ENOTEMPTY', 'EEXIST')) return undefined;
    throw error;
  }
}

/** Waits for the lock for as long as a live process holds it. Not re-entrant. */
export async function withLock<T>(folder: string, work: () => T | Promise<T>): Promise<T> {
  let release = await tryLock(folder);
  while (!release) {
    await delay(15);
    release = await tryLock(folder);
  }
  try {
    return await work();
  } finally {
    await release();
  }
}
