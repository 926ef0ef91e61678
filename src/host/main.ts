// The host: a detached process that owns the devices, so that they outlive any worker.
import { rmSync } from 'node:fs';
import { createServer, type IncomingMessage } from 'node:http';
import { join } from 'node:path';
import { buffer } from 'node:stream/consumers';
import { deserialize, serialize } from 'node:v8';
import { z } from 'zod';
import { ActionError, messageOf, UsageError } from '../contract/errors.js';
import { cacheCompiledCode } from '../local/compile-cache.js';
import { privateFolder, shortPath } from '../local/home.js';
import { tryLock } from '../local/lock.js';
import { endStrays } from '../local/strays.js';
import { lockFolder, socketPath } from './process.js';
import { type CallName, calls, HostError } from './protocol.js';
import { Sessions } from './sessions.js';

const IDLE_MS = 15_000;
const STOP_MS = 3000;

cacheCompiledCode();
const folder = z.string().parse(process.argv[2]);
if (!(await tryLock(lockFolder(folder)))) process.exit(0);

await endStrays();
// A kill leaves a browser's temporary folders behind. Here the next host finds them.
const scratch = join(folder, 'tmp');
const wipeScratch = (): void => rmSync(scratch, { recursive: true, force: true, maxRetries: 5 });
wipeScratch();
process.env.TMPDIR = shortPath(privateFolder(scratch));

const sessions = new Sessions(folder);
let callsInFlight = 0;

async function answer(request: IncomingMessage, callerGone: AbortSignal): Promise<[number, unknown]> {
  try {
    const name = z.enum(Object.keys(calls) as CallName[]).parse(request.url?.slice(1));
    const input = calls[name].input.parse(deserialize(await buffer(request)));
    return [200, await sessions.handle(name, input, callerGone)];
  } catch (error) {
    const refused = error instanceof ActionError || error instanceof UsageError;
    const kind = error instanceof HostError ? error.kind : refused ? 'refused' : 'fault';
    return [500, { kind, message: messageOf(error) }];
  }
}

const server = createServer((request, response) => {
  const callerGone = new AbortController();
  response.on('close', () => callerGone.abort());
  callsInFlight++;
  void answer(request, callerGone.signal).then(([status, body]) => {
    callsInFlight--;
    idle.refresh();
    response.writeHead(status).end(serialize(body));
  });
});

function exit(): never {
  wipeScratch();
  process.exit(0);
}

function stop(): void {
  server.close();
  server.closeAllConnections();
  setTimeout(exit, STOP_MS);
  void sessions.shutdown().finally(exit);
}

const idle = setInterval(() => {
  if (callsInFlight === 0 && !sessions.holdsDevices()) stop();
}, IDLE_MS);
process.on('SIGTERM', stop);
// One page's stray rejection must not cost every other session its screen.
process.on('unhandledRejection', (error) => console.error(new Date().toISOString(), sessions.mask(messageOf(error))));

rmSync(socketPath(folder), { force: true });
server.keepAliveTimeout = 0;
server.listen(socketPath(folder));
