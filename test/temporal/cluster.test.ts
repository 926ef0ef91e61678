import { execFileSync } from 'node:child_process';
import { once } from 'node:events';
import { readFileSync, writeFileSync } from 'node:fs';
import { connect as connectHttp2, createSecureServer } from 'node:http2';
import type { AddressInfo } from 'node:net';
import { join } from 'node:path';
import { beforeEach, expect, onTestFinished, test } from 'vitest';
import { privateFolder } from '../../src/local/home.js';
import { connectTemporal } from '../../src/temporal/connect.js';
import { embeddedServerProcess, startEmbeddedEarly, stopEmbeddedServer } from '../../src/temporal/embedded.js';
import { freePorts, scratchFolder, setEnv } from '../support/scratch.js';

let folder: string;
beforeEach(() => {
  folder = scratchFolder();
  setEnv({ STEADYHAND_HOME: folder, XDG_CONFIG_HOME: folder });
  onTestFinished(async () => {
    await stopEmbeddedServer();
  });
});

/** A real server, to be reached by its address as a user's cluster would be. */
async function startCluster() {
  const { connectionOptions, client, close } = await connectTemporal();
  onTestFinished(close);
  await client.workflowService.describeNamespace({ namespace: 'default' });
  return connectionOptions.address;
}

async function storedInput(workflowId: string) {
  const temporal = await connectTemporal();
  onTestFinished(() => temporal.close());
  const run = await temporal.client.workflow.start('any', { workflowId, taskQueue: 'q', args: ['the task'] });
  const [started] = (await run.fetchHistory()).events!;
  return {
    temporal,
    text: Buffer.from(started!.workflowExecutionStartedEventAttributes!.input!.payloads![0]!.data!).toString(),
  };
}

test('payloads on a cluster are plain JSON unless a key is set', async () => {
  setEnv({ TEMPORAL_ADDRESS: await startCluster(), TEMPORAL_API_KEY: '' });
  const plain = await storedInput('plain');
  expect(plain).toMatchObject({
    text: '"the task"',
    temporal: { sealed: false, namespace: 'default' },
  });
  setEnv({ STEADYHAND_PAYLOAD_KEY: 'k'.repeat(32) });
  const sealed = await storedInput('sealed');
  expect(sealed.text).not.toContain('the task');
  expect(sealed.temporal).toMatchObject({ sealed: true, cluster: plain.temporal.cluster });
  setEnv({ TEMPORAL_NAMESPACE: 'absent' });
  await expect(connectTemporal()).rejects.toThrow('has no namespace "absent"');
});

test('a profile reaches a cluster over TLS with an API key', async () => {
  const upstream = connectHttp2(`http://${await startCluster()}`);
  const [key, cert] = [join(folder, 'key.pem'), join(folder, 'cert.pem')];
  const request = 'req -x509 -newkey ec -pkeyopt ec_paramgen_curve:prime256v1 -nodes -subj /CN=cluster.test';
  execFileSync('openssl', [...request.split(' '), '-keyout', key, '-out', cert], { stdio: 'ignore' });
  const gateway = createSecureServer({ key: readFileSync(key), cert: readFileSync(cert) }).on(
    'stream',
    (stream, headers) => {
      const grpc = { 'content-type': 'application/grpc' };
      if (headers.authorization !== 'Bearer right')
        return stream.respond({ ...grpc, 'grpc-status': 16 }, { endStream: true });
      stream.respond(grpc, { waitForTrailers: true });
      stream.on('wantTrailers', () => stream.sendTrailers({ 'grpc-status': 0 }));
      stream.pipe(upstream.request({ ...headers, ':scheme': 'http' })).pipe(stream);
    },
  );
  await once(gateway.listen(0, '127.0.0.1'), 'listening');
  onTestFinished(() => {
    gateway.close();
    upstream.destroy();
  });
  const file = join(privateFolder(join(folder, 'temporalio')), 'temporal.toml');
  writeFileSync(
    file,
    `[profile.work]\naddress = "127.0.0.1:${(gateway.address() as AddressInfo).port}"\napi_key = "right"\n` +
      `[profile.work.tls]\nserver_name = "cluster.test"\nserver_ca_cert_path = ${JSON.stringify(cert)}\n`,
  );
  setEnv({ TEMPORAL_CONFIG_FILE: file, TEMPORAL_PROFILE: 'work' });
  expect((await storedInput('over-tls')).text).toBe('"the task"');
  setEnv({ TEMPORAL_API_KEY: 'wrong' });
  await expect(connectTemporal()).rejects.toThrow(/refused access.*TEMPORAL_API_KEY/);
});

test('a profiles file with no profile in it leaves the embedded server in use', async () => {
  writeFileSync(join(privateFolder(join(folder, 'temporalio')), 'temporal.toml'), '# [profile.default]\n');
  expect((await storedInput('local')).temporal.cluster).toBe('embedded');
});

test.each([
  [(port: number) => ({ TEMPORAL_ADDRESS: `127.0.0.1:${port}` }), /127\.0\.0\.1:\d+ cannot be reached .*ECONNREFUSED/],
  [(port: number) => ({ TEMPORAL_ADDRESS: `http://127.0.0.1:${port}` }), /HOST:PORT, not a URL/],
  [() => ({ TEMPORAL_API_KEY: 'key' }), /TEMPORAL_ADDRESS is not/],
  [() => ({ TEMPORAL_PROFILE: 'absent' }), /Profile 'absent' not found/],
  [() => ({ TEMPORAL_CONFIG_FILE: join(folder, 'absent.toml') }), /absent.toml, which does not exist/],
])('a wrong setting is named, and never falls back to the embedded server (%#)', async (settings, message) => {
  setEnv(settings((await freePorts(1))[0]!));
  await startEmbeddedEarly();
  await expect(connectTemporal()).rejects.toMatchObject({
    name: 'UsageError',
    message: expect.stringMatching(message),
  });
  expect(embeddedServerProcess()).toBeUndefined();
});
