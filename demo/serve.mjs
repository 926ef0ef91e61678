// `node demo/serve.mjs` serves the portal until you stop it.
// run.mjs starts it for one run instead: it then outlives a killed command, and ends when that run has ended.
import { once } from 'node:events';
import { setTimeout as delay } from 'node:timers/promises';
import { LOGIN, startPortal } from './portal.mjs';

const LOOK_MS = 2_000;
const LONGEST_WAIT_MS = 24 * 3_600_000;

async function isOpen(id) {
  const { hasEnded } = await import('../dist/contract/run.js');
  const { openStore } = await import('../dist/store/open.js');
  const run = (await openStore()).run(id);
  const state = await run.state();
  return state ? !hasEnded(state.result.status) : Boolean(await run.record());
}

/** Holds the reply to the form until run.mjs has had its chance to kill the command. */
function tellLauncher() {
  if (!process.connected) return undefined;
  process.send('submitted');
  return Promise.race([once(process, 'message'), once(process, 'disconnect')]);
}

async function serveRun(id) {
  const portal = await startPortal({ onSubmit: tellLauncher });
  process.send(portal.url);
  await once(process, 'disconnect');
  const deadline = Date.now() + LONGEST_WAIT_MS;
  while (Date.now() < deadline && (await isOpen(id))) await delay(LOOK_MS);
  await portal.close();
}

if (process.send) {
  await serveRun(process.argv[2]);
} else {
  const { url } = await startPortal({ port: 4780 });
  console.log(`The portal is at ${url}. Sign in as ${LOGIN.user} with ${LOGIN.password}.`);
}
