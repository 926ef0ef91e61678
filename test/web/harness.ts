import { mkdtempSync } from 'node:fs';
import { createServer } from 'node:http';
import { tmpdir } from 'node:os';
import { join } from 'node:path';
import { afterAll, afterEach, beforeAll } from 'vitest';
import { platformSchema } from '../../src/contract/platform.js';
import { webPlatform } from '../../src/platforms/web/index.js';
import { removeFolder } from '../support/scratch.js';

export const scratch = mkdtempSync(join(tmpdir(), 'web-'));
process.env.STEADYHAND_HOME = join(scratch, 'home');

const servers = [];
const devices = [];

beforeAll(async () => {
  await import('../../scripts/bundles/page.mjs');
});
afterEach(async () => {
  await Promise.all(devices.splice(0).map((device) => device.close()));
  for (const server of servers.splice(0)) server.close().closeAllConnections();
});
afterAll(async () => {
  await webPlatform.shutdown();
  await removeFolder(scratch);
});

/** Serves pages, each HTML or a handler, and keeps every request that arrives. */
export async function serve(routes) {
  const hits = [];
  const server = createServer(async (request, response) => {
    const path = request.url.split('?')[0];
    const body = Buffer.concat(await request.toArray()).toString();
    if (path !== '/favicon.ico')
      hits.push({ line: `${request.method} ${request.url}`, body, cookie: request.headers.cookie });
    const route = routes[path];
    response.setHeader('content-type', 'text/html; charset=utf-8');
    if (typeof route === 'function') route(response, request);
    else response.writeHead(route === undefined ? 404 : 200).end(`<!doctype html>${route ?? 'Not here'}`);
  });
  await new Promise((resolve) => server.listen(0, '127.0.0.1', resolve));
  servers.push(server);
  const { port } = server.address();
  return {
    server,
    port,
    hits,
    url: `http://127.0.0.1:${port}`,
    /** The same server as another site, which the browser puts in another process. */
    crossUrl: `http://localhost:${port}`,
    count: (line) => hits.filter((hit) => hit.line === line).length,
  };
}

export const after = (ms, body) => (response) => setTimeout(() => response.end(body), ms);

/** Opens a device and drives it as the host does. */
export async function open(url, { options, setup, ...overrides } = {}) {
  const notes = [];
  const files = [];
  const context = {
    options: platformSchema.parse({ name: 'web', ...options }),
    headed: false,
    folder: mkdtempSync(join(scratch, 'session-')),
    uploads: [],
    record: false,
    emit: (event) => ('note' in event ? notes.push(event.note) : files.push(event.file)),
    fillSecrets: (text) => text,
    ...overrides,
  };
  const device = await webPlatform.open(context);
  devices.push(device);
  if (!context.checkpoint) await device.start(url, setup);
  const look = () => device.observe({ screenshot: true, tree: true });
  const act = async (action, secret) => {
    const prepared = await device.prepare(action);
    const detail = await prepared.perform(secret);
    await device.settle();
    return { ...prepared, detail };
  };
  const one = async (role, name) => {
    const found = await device.find(role, name);
    if (found.length !== 1) throw new Error(`Found ${found.length} of ${role} "${name}"`);
    return found[0];
  };
  const ref = async (role, name) => ({ ref: (await one(role, name)).ref });
  return {
    device,
    context,
    notes,
    files,
    look,
    act,
    one,
    ref,
    click: async (name, role = 'button') => act({ type: 'click', target: await ref(role, name) }),
    type: async (name, text, more) => act({ type: 'type', target: await ref('textbox', name), text, ...more }),
    key: (keys) => act({ type: 'key', keys }),
    text: async () => (await device.observe({ screenshot: false, tree: false, text: true })).text,
    lines: async () => (await look()).elements.map(({ role, name }) => `${role} ${name}`),
  };
}

export async function openPage(html, routes = {}, overrides = {}) {
  const site = await serve({ '/': html, ...routes });
  return { site, ...(await open(site.url, overrides)) };
}
