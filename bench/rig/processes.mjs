// What the processes that a benchmark started cost. Linux only.
import { readdirSync, readFileSync } from 'node:fs';

const TICK_MS = 10;

function proc(pid, file) {
  try {
    return readFileSync(`/proc/${pid}/${file}`, 'utf8');
  } catch {
    return '';
  }
}

function statOf(pid) {
  const fields = proc(pid, 'stat')
    .replace(/^.*\) /s, '')
    .split(' ');
  return { pid: Number(pid), parent: Number(fields[1]), cpuMs: (Number(fields[11]) + Number(fields[12])) * TICK_MS };
}

/** The given processes, and all under them. */
export function family(pids) {
  const all = readdirSync('/proc').filter(Number).map(statOf);
  const members = all.filter(({ pid }) => pids.includes(pid));
  for (const member of members) members.push(...all.filter(({ parent }) => parent === member.pid));
  return members;
}

export function cpuMs(members) {
  return members.reduce((sum, member) => sum + member.cpuMs, 0);
}

/** PSS: each shared page is split among the processes that share it. */
export function memoryMb(members) {
  return Math.round(
    members.reduce((sum, { pid }) => sum + Number(/^Pss:\s*(\d+)/m.exec(proc(pid, 'smaps_rollup'))?.[1] ?? 0), 0) /
      1024,
  );
}
