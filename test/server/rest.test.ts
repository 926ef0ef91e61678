import { once } from 'node:events';
import { readFileSync, statSync } from 'node:fs';
import { request } from 'node:http';
import { join } from 'node:path';
import { text } from 'node:stream/consumers';
import { Ajv2020 } from 'ajv/dist/2020.js';
import { describe, expect, test } from 'vitest';
import { ownPorts } from '../../src/local/ports.js';
import { serveSite } from '../support/site.js';
import { storeRun } from '../support/stored-run.js';
import { demoJob, useServer } from './harness.js';

const server = useServer('--origin', 'https://agents.example');
const { product, call } = server;
const store = async () => (await product.client()).store;

/** `fetch` would tidy the path and set Host itself. */
async function raw(path: string, headers = {}) {
  const sent = request(server.url, { path, headers: { authorization: `Bearer ${server.token}`, ...headers } });
  const [response] = await once(sent.end(), 'response');
  return { status: response.statusCode, headers: response.headers, body: await text(response) };
}

function eventsIn(stream: string) {
  return [...stream.matchAll(/^event: (\w+)\ndata: (.*)$/gm)].map(([, event, data]) => ({
    event,
    ...JSON.parse(data),
  }));
}

describe('runs', () => {
  test('plain HTTP does the demo job, once however often it is sent', async () => {
    const { portal, job } = await demoJob('demo');
    expect(await call('/runs', job)).toMatchObject({ status: 201, body: { id: 'demo' } });
    const events = eventsIn(await (await server.fetch('/runs/demo/events')).text());
    const indexes = events.filter(({ event }) => event === 'step').map(({ index }) => index);
    expect(indexes).toEqual(job.recipe.steps.map((_, place) => place + 1));
    expect(events.at(-1)).toMatchObject({ event: 'status', status: 'completed' });

    expect(await call('/runs', job)).toMatchObject({ status: 200, body: { status: 'completed' } });
    expect((await call('/runs', { ...job, task: 'Another job' })).status).toBe(409);
    expect(portal.submissions(1042)).toHaveLength(1);
    expect(await (await server.fetch('/runs/demo/files/invoice-1042.pdf')).text()).toMatch(/^%PDF/);

    const { paths } = (await call('/openapi.json')).body;
    const ajv = new Ajv2020({ strict: false, validateFormats: false });
    const holds = ({ content }, value) => (ajv.validate(content['application/json'].schema, value) ? true : ajv.errors);
    expect(holds(paths['/api/runs'].post.requestBody, job)).toBe(true);
    expect(holds(paths['/api/runs'].post.requestBody, { url: 'no task' })).not.toBe(true);
    for (const path of ['/runs', '/runs/{id}', '/runs/{id}/steps', '/runs/{id}/record', '/batches'])
      expect(
        holds(paths[`/api${path}`].get.responses[200], (await call(path.replace('{id}', 'demo'))).body),
        path,
      ).toBe(true);
  });

  test('a verdict releases only the request that it names', async () => {
    const site = await serveSite({ '/': '<button onclick="fetch(`/pay`)">Pay</button>', '/pay': '' });
    const pay = { type: 'click', target: { role: 'button', name: 'Pay' } };
    const steps = [pay, { type: 'ask', question: 'Again?' }, pay, { type: 'done' }];
    await call('/runs', { id: 'held', task: 'Pay', url: site.url, approve: 'all', recipe: { version: 1, steps } });
    const waiting = async () => (await call('/runs/held?wait=100')).body.waiting;
    const first = await waiting();
    expect(await call('/runs/held/approve', {})).toMatchObject({
      status: 400,
      body: { error: 'request: It is required.' },
    });
    expect((await call('/runs/held/answer', { request: first.id, text: 'Yes' })).status).toBe(409);
    expect(site.hits('/pay')).toHaveLength(0);
    expect((await call('/runs/held/approve', { request: first.id })).status).toBe(200);
    await expect.poll(waiting).toMatchObject({ kind: 'question' });
    await call('/runs/held/answer', { request: (await waiting()).id, text: 'Yes' });
    await expect.poll(waiting).toMatchObject({ kind: 'approval', step: 3 });
    expect((await call('/runs/held/approve', { request: first.id })).status).toBe(409);
    await call('/runs/held/cancel', {});
    await expect.poll(async () => (await call('/runs/held')).body.status).toBe('cancelled');
    expect(site.hits('/pay')).toHaveLength(1);
    expect((await call('/runs/held/pause', {})).status).toBe(409);
  });

  test('lists and steps come in pages, and a stream goes on from its last event', async () => {
    for (const id of ['paged-a', 'paged-b', 'paged-c'])
      await storeRun(await store(), id, {
        steps: [{}, {}, {}],
        result: { status: id === 'paged-b' ? 'failed' : 'completed' },
      });
    const ids = async (query) => (await call(`/runs?search=PAGED&${query}`)).body;
    expect(await ids('limit=2')).toMatchObject({ runs: [{ id: 'paged-c' }, { id: 'paged-b' }], next: 'paged-b' });
    expect(await ids('limit=2&before=paged-b')).toMatchObject({ runs: [{ id: 'paged-a' }], next: null });
    expect(await ids('status=failed')).toMatchObject({ runs: [{ id: 'paged-b' }] });
    expect((await call('/runs/paged-a/steps?limit=2')).body).toMatchObject({
      steps: [{ index: 1 }, { index: 2 }],
      next: 3,
    });
    expect((await call('/runs/paged-a/steps?from=3')).body).toMatchObject({ steps: [{ index: 3 }], next: null });
    const resumed = await raw('/api/runs/paged-a/events', { 'last-event-id': '2' });
    expect(eventsIn(resumed.body)).toMatchObject([{ index: 3 }, { status: 'completed' }]);
  });

  test.each([
    ['/runs', { task: 'x', modle: 'a/b' }, 400, 'Did you mean "model"?'],
    ['/runs', { task: 'x', url: 'portal.example' }, 400, 'url must start with http'],
    [
      '/runs',
      { task: 'x', output: JSON.parse(`${'{"a":'.repeat(100)}1${'}'.repeat(100)}`) },
      400,
      'nested more than 64',
    ],
    ['/runs', { task: 'x'.repeat(2_000_001) }, 413, 'larger than 2 MB'],
    ['/runs?status=complete', undefined, 400, 'Did you mean "completed"?'],
    ['/runs?limit=0', undefined, 400, 'limit'],
    ['/runs/absent', undefined, 404, 'There is no run absent.'],
    ['/runs/absent/events', undefined, 404, 'There is no run absent.'],
    ['/runs/absent/cancel', {}, 404, 'There is no run absent.'],
    ['/batches/absent', undefined, 404, 'There is no batch absent.'],
  ])('bad input to %s is refused with its cause (%#)', async (path, body, status, cause) => {
    expect(await call(path, body)).toEqual({ status, body: { error: expect.stringContaining(cause) } });
  });
});

describe('access', () => {
  test('every call needs the token, in its header', async () => {
    const { paths } = (await call('/openapi.json')).body;
    for (const [path, operations] of Object.entries(paths)) {
      for (const method of Object.keys(operations)) {
        const url = `${server.url}${path.replaceAll(/\{\w+\}/g, 'demo')}?token=${server.token}`;
        for (const headers of [{ cookie: `token=${server.token}` }, { authorization: 'Bearer wrong' }])
          expect((await fetch(url, { method, headers })).status, path).toBe(401);
      }
    }
    const page = await fetch(server.url);
    expect(await page.text()).not.toContain(server.token);
    expect(page.headers.get('content-security-policy')).toContain("frame-ancestors 'none'");
    expect(statSync(join(product.home, 'token')).mode & 0o077).toBe(0);
    expect(ownPorts()).toContain(Number(new URL(server.url).port));
  });

  test.each([
    [{ origin: 'https://other.example' }, 403],
    [{ origin: 'http://127.0.0.1:1' }, 403],
    [{ origin: 'null' }, 403],
    [{ host: 'other.example' }, 403],
    [{ host: 'other.example', origin: 'http://other.example' }, 403],
    [{ host: 'localhost:9000', origin: 'http://localhost:9000' }, 200],
    [{ host: 'agents.example', origin: 'https://agents.example' }, 200],
  ])('%o gets %d', async (headers, status) => {
    const response = await raw('/api/runs', headers);
    expect(response.status).toBe(status);
    expect(response.headers).not.toHaveProperty('access-control-allow-origin');
  });

  test('a job names no local file', async () => {
    const path = product.file('steps: []');
    const engine = { name: 'dom', prompt: path };
    for (const fields of [
      { files: [path] },
      { recipe: path },
      { engine },
      { fallback: [{ model: 'openai/a', engine }] },
    ]) {
      const refused = await call('/runs', { id: 'local', task: 'Read it', ...fields });
      expect(refused).toEqual({ status: 400, body: { error: expect.stringContaining('names the local file') } });
    }
    expect((await call('/runs/local')).status).toBe(404);
  });

  test("a job cannot send the worker's key to an endpoint of its own", async () => {
    const site = await serveSite({});
    await call('/runs', { id: 'endpoint', task: 'x', model: { provider: 'openai', name: 'a', baseUrl: site.url } });
    expect((await call('/runs/endpoint?wait=100')).body).toMatchObject({
      status: 'error',
      reason: expect.stringContaining('baseUrl'),
    });
    expect(site.hits('/chat/completions')).toEqual([]);
  });

  test("only a run's own files are served, and as downloads", async () => {
    const name = 'résumé "1".html';
    await storeRun(await store(), 'files', {
      files: [
        [name, '<script>1</script>'],
        [name, 'second'],
      ],
    });
    const path = `/api/runs/files/files/${encodeURIComponent(name)}`;
    expect(await raw(path)).toMatchObject({
      body: '<script>1</script>',
      headers: {
        'content-type': 'application/octet-stream',
        'content-disposition': expect.stringMatching(/^attachment; .*UTF-8''r%C3%A9sum%C3%A9%20%221%22.html$/),
        'content-security-policy': expect.stringContaining('sandbox'),
        'x-content-type-options': 'nosniff',
      },
    });
    expect((await raw(`${path}?nth=2`)).body).toBe('second');
    const token = readFileSync(join(product.home, 'token'), 'utf8').trim();
    const up = '../../../../token';
    for (const folder of ['/api/runs/files/files', '/api/runs/files/blobs', '/api/runs', '/api/batches', '']) {
      for (const outside of [up, encodeURIComponent(up), `${'0'.repeat(32)}.json`]) {
        const { status, body } = await raw(`${folder}/${outside}`);
        expect([400, 404], `${folder}/${outside}`).toContain(status);
        expect(body).not.toContain(token);
      }
    }
  });

  test('a port in use and a weak token stop it from starting', async () => {
    const taken = await product.cli(['serve', '--no-workers', '--port', new URL(server.url).port]);
    expect(taken).toMatchObject({ code: 2, stderr: expect.stringContaining('Choose another --port') });
    const weak = await product.cli(['serve', '--no-workers', '--port', '0'], { STEADYHAND_TOKEN: 'secret' });
    expect(weak).toMatchObject({ code: 2, stderr: expect.stringContaining('STEADYHAND_TOKEN must hold') });
  });
});
