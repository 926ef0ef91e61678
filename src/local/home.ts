import { createHash } from 'node:crypto';
import { lstatSync, mkdirSync, symlinkSync } from 'node:fs';
import { homedir } from 'node:os';
import { join, resolve } from 'node:path';
import { UsageError } from '../contract/errors.js';
import { hasCode } from './errno.js';

/** A socket's path holds 103 bytes on macOS, and Chromium adds about 50 to its TMPDIR. */
const LONGEST_SOCKET_FOLDER = 52;

export function privateFolder(path: string): string {
  mkdirSync(path, { recursive: true, mode: 0o700 });
  return path;
}

/** A path in the folder that holds all local state. Only the home folder itself is made. */
export function homePath(...parts: string[]): string {
  const home = resolve(process.env.STEADYHAND_HOME || join(homedir(), '.steadyhand'));
  return join(privateFolder(home), ...parts);
}

/** A path among the downloaded programs, which all of a user's home folders share. */
export function cachePath(...parts: string[]): string {
  return resolve(process.env.XDG_CACHE_HOME || join(homedir(), '.cache'), 'steadyhand', ...parts);
}

/** A name for `folder`, the same in every process, that is short enough to hold unix sockets. */
export function shortPath(folder: string): string {
  const target = resolve(folder);
  if (Buffer.byteLength(target) <= LONGEST_SOCKET_FOLDER) return target;
  const link = join(linksFolder(), createHash('sha256').update(target).digest('hex').slice(0, 16));
  try {
    symlinkSync(target, link);
  } catch (error) {
    if (!hasCode(error, 'EEXIST')) throw error;
  }
  return link;
}

function linksFolder(): string {
  const user = process.getuid?.();
  // Not os.tmpdir(): that can be long itself, and differs from one process to the next.
  const folder = privateFolder(`/tmp/steadyhand-${user}`);
  const found = lstatSync(folder);
  if (!found.isDirectory() || found.uid !== user || (found.mode & 0o077) !== 0) {
    throw new UsageError(`${folder} is not private to you. Remove it, or set STEADYHAND_HOME to a shorter path.`);
  }
  return folder;
}
