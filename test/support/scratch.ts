import { spawn } from 'node:child_process';
import { once } from 'node:events';
import { mkdtempSync, rmSync } from 'node:fs';
import { tmpdir } from 'node:os';
import { join } from 'node:path';
import { createInterface } from 'node:readline';
import { onTestFinished, vi } from 'vitest';
import { packageFile } from '../../src/local/package.js';

export { freePorts } from './loopback.mjs';

/** A process on its way out can still write to a folder, and Node's own retries do not look into it again. */
export function removeFolder(folder: string) {
  return vi.waitFor(() => rmSync(folder, { recursive: true, force: true }), 10_000);
}

/** A folder that is removed when the test ends. */
export function scratchFolder() {
  const folder = mkdtempSync(join(tmpdir(), 'steadyhand-test-'));
  onTestFinished(() => removeFolder(folder));
  return folder;
}

/** Sets variables until the test ends. */
export function setEnv(variables: Record<string, string | undefined>) {
  for (const [name, value] of Object.entries(variables)) vi.stubEnv(name, value);
  onTestFinished(() => void vi.unstubAllEnvs());
}

/** Runs a module in a process of its own, where `load('local/lock')` imports from the build. */
export function startScript(source: string) {
  const prelude = `const load = (name) => import(${JSON.stringify(packageFile('dist/'))} + name + '.js');`;
  const child = spawn(process.execPath, ['--input-type=module', '-e', prelude + source], {
    stdio: ['pipe', 'pipe', 'inherit'],
  });
  const exited = once(child, 'exit');
  const lines = createInterface(child.stdout)[Symbol.asyncIterator]();
  async function kill() {
    child.kill('SIGKILL');
    await exited;
  }
  onTestFinished(kill);
  return { child, exited, kill, nextLine: async (): Promise<string> => (await lines.next()).value };
}
