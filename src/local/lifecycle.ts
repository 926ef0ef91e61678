import { spawn } from 'node:child_process';
import { closeSync, openSync } from 'node:fs';
import { dirname } from 'node:path';
import { setTimeout as delay } from 'node:timers/promises';
import { hasCode } from './errno.js';
import { privateFolder } from './home.js';
import { isRunning, type ProcessIdentity, processIdentity } from './identity.js';

const GRACE_MS = 5_000;
const SECRET_NAME = /KEY|TOKEN|SECRET|PASSW|PASSPHRASE|CREDENTIAL|HEADERS|(^|_)(PASS|PAT|AUTH|AUTHORIZATION)$/i;

/** Asks the process to end, kills it if it has not after a few seconds, and waits until it has gone. */
export async function endProcess(identity: ProcessIdentity, { atOnce = false } = {}): Promise<void> {
  for (const signal of atOnce ? ['SIGKILL'] : ['SIGTERM', 'SIGKILL']) {
    if (!isRunning(identity)) return;
    try {
      process.kill(identity.pid, signal);
    } catch (error) {
      if (!hasCode(error, 'ESRCH')) throw error;
    }
    // Only a parent is told of an exit, so anyone else has to look.
    const deadline = performance.now() + GRACE_MS;
    while (isRunning(identity) && performance.now() < deadline) await delay(10);
  }
  if (isRunning(identity)) throw new Error(`Process ${identity.pid} did not end when it was killed.`);
}

/** Starts a Node process that outlives this one. It inherits no keys. */
export function spawnDetached(nodeArguments: string[], log: string): ProcessIdentity {
  const inherited = Object.entries(process.env).filter(([name]) => !SECRET_NAME.test(name));
  privateFolder(dirname(log));
  const output = openSync(log, 'a', 0o600);
  const child = spawn(process.execPath, nodeArguments, {
    detached: true,
    stdio: ['ignore', output, output],
    env: Object.fromEntries(inherited),
  });
  closeSync(output);
  // A failure to start shows as a missing pid.
  child.on('error', () => {}).unref();
  if (child.pid === undefined) throw new Error(`The system could not start node ${nodeArguments.join(' ')}.`);
  return processIdentity(child.pid);
}
