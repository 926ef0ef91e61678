import { spawn } from 'node:child_process';
import { once } from 'node:events';
import { accessSync, constants, statSync } from 'node:fs';
import { delimiter, isAbsolute, join, resolve } from 'node:path';
import type { Writable } from 'node:stream';
import { UsageError } from '../contract/errors.js';

export function isProgram(path: string): boolean {
  try {
    accessSync(path, constants.X_OK);
    return statSync(path).isFile();
  } catch {
    return false;
  }
}

/** The first of `names` that is on PATH. */
export function findOnPath(...names: string[]): string | undefined {
  const folders = (process.env.PATH ?? '').split(delimiter).filter((folder) => isAbsolute(folder));
  return names.flatMap((name) => folders.map((folder) => join(folder, name))).find(isProgram);
}

/** The program that a variable names, by path or by its name on PATH. A wrong setting is an error, not a fallback. */
export function programFromSetting(variable: string): string | undefined {
  const value = process.env[variable];
  if (!value) return undefined;
  const path = value.includes('/') ? resolve(value) : findOnPath(value);
  if (path && isProgram(path)) return path;
  throw new UsageError(`${variable} is set to ${value}, which is not a program that you can run.`);
}

/** Rejects only if the input does. A program that stops reading tells why by its exit. */
async function feed(stdin: Writable, input: AsyncIterable<Uint8Array> | []): Promise<void> {
  stdin.on('error', () => undefined);
  try {
    for await (const chunk of input) if (await new Promise((failed) => stdin.write(chunk, failed))) return;
  } finally {
    stdin.end();
  }
}

/** Runs a program to its end. If it fails, the error holds the last of what it printed. */
export async function runQuietly(
  program: string,
  args: string[],
  input: AsyncIterable<Uint8Array> | [] = [],
): Promise<void> {
  const child = spawn(program, args);
  let printed = '';
  for (const stream of [child.stdout, child.stderr]) {
    stream.on('data', (chunk) => {
      printed = `${printed}${chunk}`.slice(-1000);
    });
  }
  const closed = once(child, 'close');
  const [[code]] = await Promise.all([closed, feed(child.stdin, input).finally(() => closed)]);
  if (code !== 0) throw new Error(`${program} failed: ${printed.trim()}`);
}
