import { readdirSync, readFileSync } from 'node:fs';

/** The live processes that were started with this NAME=VALUE, by which a test knows its own. */
export function processesWith(variable: string) {
  return readdirSync('/proc').flatMap((pid) => {
    try {
      if (!/^\d+$/.test(pid) || !readFileSync(`/proc/${pid}/environ`, 'utf8').split('\0').includes(variable)) return [];
      return { pid: Number(pid), command: readFileSync(`/proc/${pid}/cmdline`, 'utf8').replaceAll('\0', ' ') };
    } catch {
      return [];
    }
  });
}
