// A claim is an empty file whose name says which process made it, so it lapses the moment that process dies.
import { randomUUID } from 'node:crypto';
import { rmSync, writeFileSync } from 'node:fs';
import { join } from 'node:path';
import { namesIn } from './files.js';
import { privateFolder } from './home.js';
import { isRunning, type ProcessIdentity, processIdentity } from './identity.js';

export interface Claim {
  owner: ProcessIdentity;
  label: string;
}

/** Returns the name of the claim's file, which is never used twice. */
export function addClaim(folder: string, label = '', owner: ProcessIdentity = processIdentity()): string {
  const name = ['v1', owner.pid, owner.started, randomUUID(), label].join('_');
  writeFileSync(join(privateFolder(folder), name), '', { mode: 0o600 });
  return name;
}

/** Also clears away the claims of dead processes. */
export function liveClaims(folder: string): Claim[] {
  return namesIn(folder).flatMap((name) => {
    const [, pid, started = '', label = ''] = /^v1_(\d+)_([^_]+)_[^_]+_(.*)$/.exec(name) ?? [];
    const owner = { pid: Number(pid), started };
    if (pid && isRunning(owner)) return [{ owner, label }];
    rmSync(join(folder, name), { force: true });
    return [];
  });
}
