import { once } from 'node:events';
import { createServer } from 'node:http';
import { isIPv6 } from 'node:net';
import { getRequestListener } from '@hono/node-server';
import { Hono } from 'hono';
import { bodyLimit } from 'hono/body-limit';
import { HTTPException } from 'hono/http-exception';
import { secureHeaders } from 'hono/secure-headers';
import type { ContentfulStatusCode } from 'hono/utils/http-status';
import type { Client } from '../client/client.js';
import { viewerPage } from '../client/export/page.js';
import { messageOf, NotFoundError, UsageError } from '../contract/errors.js';
import { registerPort } from '../local/ports.js';
import { accessToken, ownOriginOnly, tokenOnly } from './access.js';
import { BATCH_ROUTES } from './rest/batches.js';
import { CONTENT_ROUTES } from './rest/content.js';
import { openApiDocument } from './rest/openapi.js';
import { RUN_ROUTES } from './rest/runs.js';
import { ConflictError } from './start.js';

const MOST_BODY_BYTES = 2_000_000;
/** Longer than clients and proxies keep an idle connection, so that none sends on one that is just being closed. */
const KEEP_ALIVE_MS = 620_000;
const ROUTES = [...RUN_ROUTES, ...CONTENT_ROUTES, ...BATCH_ROUTES];
const EVERY_ADDRESS = ['0.0.0.0', '::'];

interface ServerOptions {
  host: string;
  /** 0 takes a free one. */
  port: number;
  /** Where people reach the server, besides loopback. */
  origins: string[];
  warn(this: void, message: string): void;
}

export interface Listening {
  url: string;
  token: string;
  /** Opens the viewer. The token is in the fragment, which a browser sends to nobody. */
  link: string;
}

function statusOf(error: Error): ContentfulStatusCode {
  if (error instanceof HTTPException) return error.status;
  if (error instanceof NotFoundError) return 404;
  if (error instanceof ConflictError) return 409;
  return error instanceof UsageError ? 400 : 500;
}

function tooLarge(): never {
  throw new HTTPException(413, { message: `The body is larger than ${MOST_BODY_BYTES / 1e6} MB.` });
}

const limitBody = bodyLimit({
  maxSize: MOST_BODY_BYTES,
  onError(context) {
    // A body that has been read in part leaves its connection of no further use.
    context.header('connection', 'close');
    return tooLarge();
  },
});

function appFor(
  client: Client,
  token: string,
  page: { html: string; policy: string },
  { origins, warn }: ServerOptions,
): Hono {
  const app = new Hono();
  app.use(secureHeaders({ xFrameOptions: 'DENY', strictTransportSecurity: false }), ownOriginOnly(origins));
  // The page holds no data: it asks the API for all that it shows.
  app.get('/', (context) =>
    context.html(page.html, 200, { 'content-security-policy': `${page.policy}; frame-ancestors 'none'` }),
  );
  app.use(
    async (context, next) => {
      await next();
      context.res.headers.set('cache-control', 'no-store');
      context.res.headers.set('content-security-policy', "default-src 'none'; sandbox");
    },
    tokenOnly(token),
    (context, next) =>
      Number(context.req.header('content-length')) > MOST_BODY_BYTES ? tooLarge() : limitBody(context, next),
  );
  for (const route of ROUTES) app.on(route.method, `/api${route.path}`, (context) => route.handle(client, context));
  let described: object | undefined;
  app.get('/api/openapi.json', (context) => context.json((described ??= openApiDocument(ROUTES))));
  app.notFound((context) => context.json({ error: 'There is no such call. /api/openapi.json lists them.' }, 404));
  app.onError((error, context) => {
    if (statusOf(error) === 500) warn(`${context.req.method} ${context.req.path}: ${error.message}`);
    return context.json({ error: error.message }, statusOf(error));
  });
  return app;
}

/** Serves the viewer and the REST API for as long as this process lives. */
export async function startServer(client: Client, options: ServerOptions): Promise<Listening> {
  const token = accessToken();
  const page = await viewerPage();
  const server = createServer({ keepAliveTimeout: KEEP_ALIVE_MS }).listen(options.port, options.host);
  await once(server, 'listening').catch((error: unknown) => {
    throw new UsageError(`The server cannot listen: ${messageOf(error)}. Choose another --port or --host.`);
  });
  const address = server.address();
  const port = typeof address === 'object' && address ? address.port : options.port;
  const name = EVERY_ADDRESS.includes(options.host) ? '127.0.0.1' : options.host;
  const own = new URL(`http://${isIPv6(name) ? `[${name}]` : name}:${port}`).origin;
  const listener = getRequestListener(
    appFor(client, token, page, { ...options, origins: [...options.origins, own] }).fetch,
    {
      // The workers in this process call models with the real Request and Response.
      overrideGlobalObjects: false,
      // Node discards an unread body. Cutting the connection instead could lose the refusal.
      autoCleanupIncoming: false,
    },
  );
  server.on('request', (request, response) => void listener(request, response));
  await registerPort(port);
  return { url: own, token, link: `${options.origins[0] ?? own}/#token=${encodeURIComponent(token)}` };
}
