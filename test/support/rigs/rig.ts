// Every rig shows the same form: a field "Name", a password field "PIN", a button "Add" and the text "Added: N".
import { once } from 'node:events';
import { createServer } from 'node:http';
import { text } from 'node:stream/consumers';
import type { PlatformName } from '../../../src/contract/platform.js';

export interface Rig {
  platform: PlatformName;
  /** For --device. */
  address?: string;
  /** For the job's url. */
  url?: string;
  /** What the product's processes need in their environment. */
  env: Record<string, string>;
  tally: Tally;
  stop(): Promise<void>;
}

/** What really arrived at the application, and a gate that keeps an action in flight. */
export class Tally {
  /** The fields as they were at each press of Add. */
  presses: { name: string; pin: string }[] = [];
  private gate: Promise<void> | undefined;
  private open = () => {};

  /** From now until `release`, a press of Add is counted but does not finish. */
  hold() {
    this.gate = new Promise((resolve) => {
      this.open = resolve;
    });
  }

  release() {
    this.open();
  }

  async press(fields: { name: string; pin: string }) {
    this.presses.push(fields);
    await this.gate;
  }

  /** For applications in other processes: POST /press counts, and it and /gate are answered once the gate is open. */
  async serve(page = '') {
    const server = createServer(async (request, response) => {
      if (request.url === '/press') await this.press(JSON.parse(await text(request)));
      if (request.url === '/gate') await this.gate;
      response.writeHead(200, { 'content-type': 'text/html; charset=utf-8' }).end(request.url === '/' ? page : '');
    });
    await once(server.listen(0, '127.0.0.1'), 'listening');
    const close = () => {
      this.release();
      server.close().closeAllConnections();
    };
    return { url: `http://127.0.0.1:${portOf(server)}`, close };
  }
}

export function portOf(server: { address(): unknown }): number {
  return (server.address() as { port: number }).port;
}
