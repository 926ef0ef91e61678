import { once } from 'node:events';
import { createServer, type IncomingMessage, type ServerResponse } from 'node:http';
import type { AddressInfo } from 'node:net';
import { buffer } from 'node:stream/consumers';
import { PROVIDER_NAMES } from '../../src/contract/model.js';
import { baseUrlVariable, keyVariable } from '../../src/models/access.js';
import { type ScriptedReply, toWire } from './model-server-replies.js';
import { type Api, digest, type SeenRequest } from './model-server-request.js';
import { objection } from './model-server-rules.js';

export type { ScriptedCall, ScriptedReply } from './model-server-replies.js';
export type { SeenRequest } from './model-server-request.js';

/** Sent as it is, with any status. */
export interface RawReply {
  status: number;
  headers?: Record<string, string>;
  body?: unknown;
}

export type Scripted = string | ScriptedReply | RawReply;
export type Script = (request: SeenRequest) => Scripted | Promise<Scripted>;

export interface ModelServer {
  /** With no path. */
  url: string;
  /** A key and a base URL for every provider. */
  env: Record<string, string>;
  /** Those that reached the script. */
  requests: SeenRequest[];
  /** Why the others were turned down, and what the script threw. */
  rejections: string[];
  close(): Promise<void>;
}

const KEY_PREFIX = 'sk-scripted-';

function apiOf(path: string): Api | undefined {
  const { pathname } = new URL(path, 'http://server');
  if (pathname.endsWith('/chat/completions')) return 'chat';
  if (pathname.endsWith('/responses')) return 'responses';
  return pathname === '/v1/messages' ? 'anthropic' : undefined;
}

function sendRaw(response: ServerResponse, { status, headers, body = {} }: RawReply): void {
  response.writeHead(status, { 'content-type': 'application/json', ...headers });
  response.end(typeof body === 'string' ? body : JSON.stringify(body));
}

function send(response: ServerResponse, request: SeenRequest, scripted: Scripted): void {
  const reply = typeof scripted === 'string' ? { text: scripted } : scripted;
  if ('status' in reply) return sendRaw(response, reply);
  const { body, events } = toWire(request, reply);
  if (!request.body.stream) return sendRaw(response, { status: 200, body });
  response.writeHead(200, { 'content-type': 'text/event-stream' });
  for (const event of events)
    response.write(`${'type' in event ? `event: ${String(event.type)}\n` : ''}data: ${JSON.stringify(event)}\n\n`);
  response.end(request.api === 'chat' ? 'data: [DONE]\n\n' : '');
}

/** Stands in for every provider on loopback. It turns down what they would, and asks `script` for the rest. */
export async function startModelServer(script: Script, { retain = true } = {}): Promise<ModelServer> {
  const requests: SeenRequest[] = [];
  const rejections: string[] = [];
  let count = 0;

  function reject(response: ServerResponse, status: number, message: string): void {
    rejections.push(message);
    const type = status === 401 ? 'authentication_error' : 'invalid_request_error';
    sendRaw(response, { status, body: { type: 'error', error: { type, message } } });
  }

  async function serve(incoming: IncomingMessage, response: ServerResponse): Promise<void> {
    const { url = '', headers } = incoming;
    const raw = await buffer(incoming);
    const api = apiOf(url);
    if (!api) return reject(response, 404, `Unknown path ${url}`);
    const key = String(headers['api-key'] ?? headers.authorization).replace('Bearer ', '');
    const isKeyless = key === 'none' && api !== 'anthropic';
    if (!isKeyless && !key.startsWith(KEY_PREFIX)) return reject(response, 401, `Incorrect API key provided: ${key}`);
    const request = await digest(api, url, headers, raw);
    const refused = objection(request);
    if (refused) return reject(response, ...refused);
    request.index = count++;
    if (retain) requests.push(request);
    send(response, request, await script(request));
  }

  const server = createServer((incoming, response) => {
    serve(incoming, response).catch((error: unknown) => reject(response, 400, String(error)));
  });
  // A connection that the server closes just as a client reuses it would show as a failed attempt.
  server.keepAliveTimeout = 600_000;
  await once(server.listen(0, '127.0.0.1'), 'listening');
  const url = `http://127.0.0.1:${(server.address() as AddressInfo).port}`;
  const env = Object.fromEntries(
    PROVIDER_NAMES.flatMap((provider) => [
      [keyVariable(provider), KEY_PREFIX + provider],
      [baseUrlVariable(provider), provider === 'anthropic' ? url : `${url}/v1`],
    ]),
  );

  async function close(): Promise<void> {
    const closed = once(server.close(), 'close');
    server.closeAllConnections();
    await closed;
  }
  return { url, env, requests, rejections, close };
}

/** The ref in a line such as `button "Save" [ref=e12]` of the last user message. Throws if there is none. */
export function refOf({ lastUserText }: SeenRequest, role: string, name: string): string {
  const start = `${role} ${JSON.stringify(name)} [ref=`;
  const ref = /^[^\]]+/.exec(lastUserText.split(start)[1] ?? '')?.[0];
  if (!ref) throw new Error(`No ${start}…] in:\n${lastUserText}`);
  return ref;
}
