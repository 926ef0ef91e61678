import { spawnSync } from 'node:child_process';
import { readFileSync } from 'node:fs';
import { hasCode } from './errno.js';

/** A pid alone is not enough: it is used again, at once after a reboot. */
export interface ProcessIdentity {
  pid: number;
  started: string;
}

let bootId: string | undefined;

function startOnLinux(pid: number): string | undefined {
  let stat: string;
  try {
    stat = readFileSync(`/proc/${pid}/stat`, 'utf8');
  } catch (error) {
    if (hasCode(error, 'ENOENT', 'ESRCH')) return undefined;
    throw error;
  }
  const fields = stat.slice(stat.lastIndexOf(')') + 2).split(' ');
  const [state, threads, ticks] = [fields[0], Number(fields[17]), fields[19]];
  // A zombie keeps its files and ports until its last thread has gone.
  if ((state === 'Z' || state === 'X') && threads <= 1) return undefined;
  bootId ??= readFileSync('/proc/sys/kernel/random/boot_id', 'utf8').slice(0, 8);
  return `${bootId}-${ticks}`;
}

function startFromPs(pid: number): string | undefined {
  const { stdout, error } = spawnSync('/bin/ps', ['-o', 'state=,lstart=', '-p', String(pid)], {
    encoding: 'utf8',
    env: { LC_ALL: 'C', TZ: 'UTC' },
  });
  if (error) throw error;
  const [state, ...date] = stdout.trim().split(/[\s:]+/);
  return state && !state.startsWith('Z') ? date.join('-') : undefined;
}

const startOf = process.platform === 'linux' ? startOnLinux : startFromPs;

/** The identity of a process that has already gone is one that never runs. */
export function processIdentity(pid: number = process.pid): ProcessIdentity {
  return { pid, started: startOf(pid) ?? 'gone' };
}

export function isRunning({ pid, started }: ProcessIdentity): boolean {
  return startOf(pid) === started;
}
