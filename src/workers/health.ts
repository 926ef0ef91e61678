import { once } from 'node:events';
import { statfs } from 'node:fs/promises';
import { createServer } from 'node:http';
import { setTimeout as sleep } from 'node:timers/promises';
import { messageOf, UsageError } from '../contract/errors.js';
import { homePath } from '../local/home.js';
import { registerPort } from '../local/ports.js';

const ANSWER_MS = 3000;
const LEAST_FREE_BYTES = 1_000_000;

/** Each throws if its part is not working. */
export type Checks = Record<string, () => Promise<unknown>>;

export interface Address {
  host: string;
  port: number;
}

/** `PORT`, which is on loopback, or `HOST:PORT`. */
export function listenAddress(text: string): Address {
  const [, host = '127.0.0.1', port] = /^(?:([\d.]+|\[[\da-f:]+\]):)?(\d{1,5})$/i.exec(text) ?? [];
  if (!(Number(port) >= 1 && Number(port) <= 65_535))
    throw new UsageError(`${text} is no address to listen on. Write PORT, or IP:PORT such as 0.0.0.0:9464.`);
  return { host, port: Number(port) };
}

/** A full home folder stops the embedded server and the browser, and neither says why. */
export async function checkDisk(): Promise<void> {
  const { bavail, bsize, blocks } = await statfs(homePath());
  if (blocks > 0 && bavail * bsize < LEAST_FREE_BYTES)
    throw new Error(`The disk that holds ${homePath()} is full. Runs cannot go on until there is room.`);
}

async function examine(checks: Checks): Promise<Record<string, string>> {
  const silence = sleep(ANSWER_MS, `No answer in ${ANSWER_MS / 1000} s.`, { ref: false });
  const findings = Object.entries(checks).map(async ([part, check]) => [
    part,
    await Promise.race([check().then(() => 'ok', messageOf), silence]),
  ]);
  return Object.fromEntries(await Promise.all(findings));
}

/** Answers any request with 200 if every check passes, and else with 503. Returns what stops it. */
export async function serveHealth({ host, port }: Address, checks: Checks): Promise<() => Promise<void>> {
  const server = createServer((_, response) => {
    void examine(checks).then((findings) => {
      const isWell = Object.values(findings).every((finding) => finding === 'ok');
      response.writeHead(isWell ? 200 : 503, { 'content-type': 'application/json' }).end(JSON.stringify(findings));
    });
  });
  await once(server.listen(port, host.replaceAll(/[[\]]/g, '')), 'listening').catch((error: unknown) => {
    throw new UsageError(`The health check cannot be served: ${messageOf(error)}`);
  });
  const unregister = await registerPort(port);
  return () => {
    server.close().closeAllConnections();
    return unregister();
  };
}
