import { copyFile, mkdtemp, rename, rm } from 'node:fs/promises';
import { basename, dirname, join } from 'node:path';
import { privateFolder } from './home.js';
import { findOnPath, runQuietly } from './programs.js';

export function findConda(): string | undefined {
  return findOnPath('micromamba', 'mamba', 'conda');
}

/** Has `fetchInto` put a program in a scratch folder, then moves it to `path`, so that half of one is never found. */
export async function installProgram(path: string, fetchInto: (scratch: string) => Promise<string>): Promise<void> {
  const scratch = await mkdtemp(join(privateFolder(dirname(path)), '.install-'));
  try {
    await rename(await fetchInto(scratch), path);
  } finally {
    await rm(scratch, { recursive: true, force: true });
  }
}

/** Installs one self-contained program from a conda-forge package as `path`. */
export function installFromConda(conda: string, spec: string, path: string): Promise<void> {
  return installProgram(path, async (scratch) => {
    const [prefix, program] = [join(scratch, 'prefix'), join(scratch, 'program')];
    await runQuietly(conda, ['create', '-y', '-q', '-p', prefix, '--override-channels', '-c', 'conda-forge', spec]);
    await copyFile(join(prefix, 'bin', basename(path)), program);
    return program;
  });
}
