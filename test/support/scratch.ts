import { spawn } from 'node:child_process';
import { once } from 'node:events';
import { mkdtempSync, rmSync } from 'node:fs';
import { type AddressInfo, createServer } from 'node:net';
import { tmpdir } from 'node:os';
import { join } from 'node:path';
import { createInterface } from 'node:readline';
import { onTestFinished, vi } from 'vitest';
import { packageFile } from '../../src/local/package.js';

/** A folder that is removed when the test ends. */
export function scratchFolder() {
  const folder = mkdtempSync(join(tmpdir(), 'steadyhand-test-'));
  onTestFinished(() => rmSync(folder, { recursive: true, force: true, maxRetries: 5 }));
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

/** Loopback ports that were free a moment ago, from below the range that the system hands out by itself. */
export async function freePorts(count: number) {
  const probes = [];
  while (probes.length < count) {
    const probe = createServer().listen(10_000 + Math.floor(Math.random() * 10_000), '127.0.0.1');
    if (await once(probe, 'listening').catch(() => false)) probes.push(probe);
  }
  const ports = probes.map((probe) => (probe.address() as AddressInfo).port);
  await Promise.all(probes.map((probe) => once(probe.close(), 'close')));
  return ports;
}
