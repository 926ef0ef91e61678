import { once } from 'node:events';
import { createServer, type IncomingMessage, type ServerResponse } from 'node:http';
import type { AddressInfo } from 'node:net';
import { text } from 'node:stream/consumers';
import { onTestFinished } from 'vitest';
import { type ModelServer, refOf, type Script, type SeenRequest, startModelServer } from './model-server.js';

export interface Hit {
  method: string;
  path: string;
  body: string;
  cookie: string;
  at: number;
}

type Route = string | ((hit: Hit, response: ServerResponse) => string | void | Promise<string | void>);

/** A point at which a server waits until the test lets it go on. */
export function latch() {
  let arrive = () => {};
  let open = () => {};
  const reached = new Promise<void>((resolve) => (arrive = resolve));
  const opened = new Promise<void>((resolve) => (open = resolve));
  return { reached, open: () => open(), wait: () => (arrive(), opened) };
}

/** Pages on loopback for one test. Every request is counted as it arrives. A route is HTML, or returns it. */
export async function serveSite(routes: Record<string, Route>) {
  const hits: Hit[] = [];
  async function serve(request: IncomingMessage, response: ServerResponse) {
    const path = new URL(request.url ?? '', 'http://site').pathname;
    const hit = {
      method: request.method ?? '',
      path,
      body: await text(request),
      cookie: request.headers.cookie ?? '',
      at: Date.now(),
    };
    hits.push(hit);
    const route = routes[path];
    response.setHeader('content-type', 'text/html; charset=utf-8');
    if (route === undefined) response.statusCode = 404;
    const html = typeof route === 'function' ? await route(hit, response) : route;
    if (!response.writableEnded) response.end(html ?? '');
  }
  const server = createServer((request, response) => void serve(request, response).catch(() => response.destroy()));
  await once(server.listen(0, '127.0.0.1'), 'listening');
  onTestFinished(() => {
    server.close();
    server.closeAllConnections();
  });
  const host = `127.0.0.1:${(server.address() as AddressInfo).port}`;
  return { host, url: `http://${host}`, hits: (path: string) => hits.filter((hit) => hit.path === path) };
}

/** A model server for one test. */
export async function serveModel(script: Script, options?: { retain?: boolean }): Promise<ModelServer> {
  const server = await startModelServer(script, options);
  onTestFinished(() => server.close());
  return server;
}

/** A reply of the dom engine. */
export function reply(...actions: object[]): string {
  return JSON.stringify({ thought: 'Scripted.', actions });
}

export function click(request: SeenRequest, name: string, role = 'button') {
  return { type: 'click', ref: refOf(request, role, name) };
}

export function type(request: SeenRequest, name: string, text: string) {
  return { type: 'type', ref: refOf(request, 'textbox', name), text };
}

export const DONE = { type: 'done', answer: 'Finished.' };

export function isSecondLook(request: SeenRequest): boolean {
  return request.system.includes('"achieved"');
}

/** Gives the dom engine's turns in order, and agrees with any claim of done. */
export function inOrder(...turns: Script[]): Script {
  let next = 0;
  return (request) =>
    isSecondLook(request)
      ? '{"achieved": true, "reason": "Seen."}'
      : turns[Math.min(next++, turns.length - 1)](request);
}
