// Runs when a command lets go of the embedded server, and ends that server unless another command comes in time.
import { setTimeout as delay } from 'node:timers/promises';
import { addClaim, liveClaims } from '../local/claims.js';
import { endProcess } from '../local/lifecycle.js';
import { withLock } from '../local/lock.js';
import { killServer, runningServer, serverFiles } from './server.js';

const IDLE_MS = Number(process.env.STEADYHAND_IDLE_SECONDS || 45) * 1000;
const LOOK_MS = 250;

const [home = '', pid, started] = process.argv.slice(2);
const files = serverFiles(home);
const server = runningServer(home)?.process ?? (started ? { pid: Number(pid), started } : undefined);

/** Whoever uses the server now starts a countdown of their own later. */
function nothingToEnd(): boolean {
  return liveClaims(files.users).length > 0 || !runningServer(home);
}

async function countDown(): Promise<void> {
  await withLock(files.folder, async () => {
    await Promise.all(liveClaims(files.idlers).map(({ owner }) => endProcess(owner)));
    addClaim(files.idlers);
  });
  const deadline = performance.now() + IDLE_MS;
  do {
    await delay(LOOK_MS);
    if (nothingToEnd()) return;
  } while (performance.now() < deadline);
  await withLock(files.folder, async () => {
    const idle = !nothingToEnd() && runningServer(home);
    if (idle) await killServer(idle.process);
  });
}

if (runningServer(home)) await countDown();
// If its home folder was deleted, no command can find this server again.
if (server && runningServer(home)?.process.pid !== server.pid) await killServer(server);
