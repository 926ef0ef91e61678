import { spawn } from 'node:child_process';
import { once } from 'node:events';
import { mkdtempSync, rmSync, writeFileSync } from 'node:fs';
import { tmpdir } from 'node:os';
import { join } from 'node:path';
import { fileURLToPath } from 'node:url';
import { findChromium } from '../../dist/local/chromium.js';
import { ensureTemporalCli } from '../../dist/temporal/binary.js';
import { family } from './processes.mjs';

export const CLI = fileURLToPath(new URL('../../dist/cli/main.js', import.meta.url));
export const CHROMIUM = await findChromium();
const TEMPORAL_CLI = await ensureTemporalCli(console.error);

export function median(values) {
  return values.toSorted((a, b) => a - b)[Math.floor(values.length / 2)];
}

export function gaps(times) {
  return times.slice(1).map((time, index) => time - times[index]);
}

/** Runs `work` with a new home folder. What it starts gets none of this machine's keys, and is ended afterwards. */
export async function inScratch(modelUrl, work) {
  const folder = mkdtempSync(join(tmpdir(), 'sh-bench-'));
  const env = {
    PATH: process.env.PATH,
    HOME: folder,
    TMPDIR: folder,
    DO_NOT_TRACK: '1',
    STEADYHAND_CHROMIUM: CHROMIUM,
    STEADYHAND_TEMPORAL_CLI: TEMPORAL_CLI,
    OPENAI_BASE_URL: modelUrl,
    OPENAI_API_KEY: 'none',
  };
  const running = new Set();

  function node(script, ...args) {
    const child = spawn(process.execPath, [script, ...args], {
      cwd: folder,
      env,
      stdio: ['ignore', 'pipe', 'pipe'],
      timeout: 900_000,
    });
    let output = '';
    for (const stream of [child.stdout, child.stderr])
      stream.on('data', (text) => (output = (output + text).slice(-2000)));
    running.add(child.pid);
    const done = once(child, 'exit').then(([code, signal]) => {
      running.delete(child.pid);
      if (code !== 0 && !signal) throw new Error(`${script} ${args[0]} exited with ${code}:\n${output}`);
    });
    return { child, done, output: () => output };
  }

  function file(name, content) {
    writeFileSync(join(folder, name), JSON.stringify(content));
    return name;
  }

  try {
    return await work({
      folder,
      env,
      node,
      file,
      steadyhand: (...args) => node(CLI, ...args),
      processes: () => family([...running]),
    });
  } finally {
    for (const { pid } of family([...running])) {
      try {
        process.kill(pid, 'SIGKILL');
      } catch {}
    }
    await node(CLI, 'stop').done;
    rmSync(folder, { recursive: true, force: true, maxRetries: 20 });
  }
}
