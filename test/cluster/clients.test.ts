import { execFile, execFileSync } from 'node:child_process';
import { once } from 'node:events';
import { readFileSync } from 'node:fs';
import { connect, createSecureServer } from 'node:http2';
import type { AddressInfo } from 'node:net';
import { join } from 'node:path';
import { promisify } from 'node:util';
import { beforeAll, describe, expect, onTestFinished, test } from 'vitest';
import { packageFile } from '../../src/local/package.js';
import { DONE, inOrder, reply, serveSite } from '../support/site.js';
import { useCluster, type Worker } from './support.js';

const stage = useCluster();

async function example(name: string, ...args: string[]) {
  const env = { ...stage.cluster.env, STEADYHAND_HOME: stage.home };
  const command = [packageFile(`examples/${name}.mjs`), ...args];
  return (await promisify(execFile)(process.execPath, command, { env, cwd: stage.folder })).stdout;
}

/** TLS and an API key in front of the server, as Temporal Cloud has. Returns the settings that reach it. */
async function gateway() {
  const [key, cert] = [join(stage.folder, 'key.pem'), join(stage.folder, 'cert.pem')];
  const request = `req -x509 -newkey ec -pkeyopt ec_paramgen_curve:prime256v1 -nodes -subj /CN=cluster.test
    -addext subjectAltName=DNS:cluster.test -addext basicConstraints=CA:FALSE`;
  execFileSync('openssl', [...request.split(/\s+/), '-keyout', key, '-out', cert], { stdio: 'ignore' });
  const upstream = connect(`http://${stage.cluster.env.TEMPORAL_ADDRESS}`).on('error', () => {});
  const server = createSecureServer({ key: readFileSync(key), cert: readFileSync(cert) });
  server.on('stream', (near, headers) => {
    near.on('error', () => {});
    if (headers.authorization !== 'Bearer right')
      return near.respond({ 'content-type': 'application/grpc', 'grpc-status': 16 }, { endStream: true });
    const far = near.pipe(upstream.request({ ...headers, ':scheme': 'http' })).on('error', () => near.close());
    let trailers = {};
    far.on('trailers', (sent) => (trailers = sent));
    far.on('response', (answer) => {
      if (near.destroyed) return;
      const isWhole = 'grpc-status' in answer;
      near.respond(answer, { endStream: isWhole, waitForTrailers: !isWhole });
      if (!isWhole) far.pipe(near).on('wantTrailers', () => near.sendTrailers(trailers));
    });
    near.on('close', () => far.destroy());
  });
  await once(server.listen(0, '127.0.0.1').unref(), 'listening');
  return {
    TEMPORAL_ADDRESS: `127.0.0.1:${(server.address() as AddressInfo).port}`,
    TEMPORAL_API_KEY: 'right',
    TEMPORAL_TLS_SERVER_CA_CERT_PATH: cert,
    TEMPORAL_TLS_SERVER_NAME: 'cluster.test',
  };
}

test('the library example does a job with workers in its own process', async () => {
  const site = await serveSite({ '/': 'Hello' });
  stage.answerWith(inOrder(() => reply(DONE)));
  expect(await example('library', 'Look', site.url)).toMatch(/^1 Scripted\.\ncompleted Finished\.\n$/);
});

describe('with a worker that connects over TLS with an API key', () => {
  let worker: Worker;
  beforeAll(async () => {
    worker = await stage.cluster.worker('all', [], { env: await gateway() });
  });

  test('the Temporal client example starts, queries and signals a run', async () => {
    const site = await serveSite({ '/': 'Hello' });
    const printed = await example('temporal-client', site.url);
    expect(printed).toContain('The run asks: May I go on?');
    expect(printed).toContain('1 ask ok Yes');
    expect(printed).toMatch(/completed\n$/);
  });

  test('the Schedule example starts a run of its own each time', async () => {
    const site = await serveSite({ '/': 'Hello' });
    stage.answerWith(inOrder(() => reply(DONE)));
    await example('schedule', 'Look', site.url);
    const schedule = (await stage.cluster.client.temporal()).client.schedule.getHandle('nightly');
    onTestFinished(() => schedule.delete());
    await schedule.trigger();
    await expect
      .poll(() => stage.cluster.client.list({ search: 'nightly' }))
      .toMatchObject([{ id: expect.stringMatching(/^nightly-\d{4}-/), status: 'completed' }]);
  });

  const job = (id: string, settings: object) => ({
    id,
    task: id,
    verify: false,
    model: { provider: 'openai', ...settings },
  });

  test('a Retry-After that one worker gets holds back the run of another, and uses none of its attempts', async () => {
    const asked: number[] = [];
    const headers = { 'retry-after': '8' };
    stage.answerWith(() => {
      if (asked.push(Date.now()) > 1) return reply(DONE);
      return { status: 429, headers, body: { error: { message: 'Slow down' } } };
    });
    const run = await stage.cluster.client.start(job('told', { name: 'gpt-6-sol' }));
    await expect.poll(() => worker.lines.join()).toContain('told to wait 8 s');
    // All that a new process knows has come through the store.
    await worker.end('SIGTERM');
    await worker.start();
    const other = await stage.cluster.client.start(job('held', { name: 'gpt-6-sol', retry: { attempts: 1 } }));
    expect([(await run.result()).status, (await other.result()).status]).toEqual(['completed', 'completed']);
    expect(asked.slice(1).map((at) => at - asked[0] >= 7990)).toEqual([true, true]);
  });

  test('requestsPerMinute spaces the calls of all runs', async () => {
    const asked: number[] = [];
    stage.answerWith(() => (asked.push(Date.now()), reply(DONE)));
    const startedAt = Date.now();
    const jobs = ['a', 'b', 'c', 'd'].map((id) => job(id, { name: 'paced', requestsPerMinute: 30 }));
    await Promise.all(jobs.map(async (one) => (await stage.cluster.client.start(one)).result()));
    // The slots are two seconds long, and a call is never sent before its slot begins.
    const firstSlot = Math.floor(startedAt / 2000) * 2000;
    expect(asked.map((at, index) => at + 5 >= firstSlot + index * 2000)).toEqual([true, true, true, true]);
  });
});
