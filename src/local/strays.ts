// A browser ends when its parent does, unless it is frozen at the time. These records let a later process end it.
import { spawnSync } from 'node:child_process';
import { readFileSync } from 'node:fs';
import { addClaim, liveClaims } from './claims.js';
import { homePath } from './home.js';
import { isRunning, type ProcessIdentity, processIdentity } from './identity.js';
import { endProcess } from './lifecycle.js';

function parentOf(pid: number): number {
  if (process.platform !== 'linux')
    return Number(spawnSync('/bin/ps', ['-o', 'ppid=', '-p', String(pid)], { encoding: 'utf8' }).stdout);
  return Number(/^PPid:\s*(\d+)/m.exec(readFileSync(`/proc/${pid}/status`, 'utf8'))?.[1]);
}

/** Undefined if the process is not a child of this one, as when a sandbox has given it a pid of its own. */
export function recordChild(pid: number): ProcessIdentity | undefined {
  const [parent, child] = [processIdentity(), processIdentity(pid)];
  if (!isRunning(child) || parentOf(pid) !== parent.pid) return undefined;
  addClaim(homePath('children'), `${parent.pid}_${parent.started}`, child);
  return child;
}

/** Ends the recorded children that have outlived their parent. */
export async function endStrays(): Promise<void> {
  for (const { owner, label } of liveClaims(homePath('children'))) {
    const [pid, started = ''] = label.split('_');
    if (!isRunning({ pid: Number(pid), started })) await endProcess(owner, { atOnce: true });
  }
}
