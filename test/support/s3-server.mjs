import { spawn } from 'node:child_process';
import { once } from 'node:events';
import { mkdtempSync, rmSync, writeFileSync } from 'node:fs';
import { tmpdir } from 'node:os';
import { join } from 'node:path';
import { S3 } from '@aws-sdk/client-s3';
import { installSeaweed } from '../../scripts/setup/programs.mjs';
import { freePorts, until } from './loopback.mjs';

const credentials = { accessKeyId: 'test-access', secretAccessKey: 'test-secret' };
const PARTS = ['s3', 'master', 'volume', 'filer'];
const PORT_FLAGS = PARTS.flatMap((part) => [`-${part}.port`, `-${part}.port.grpc`]);

/** A real SeaweedFS on loopback with one bucket. `env` points the product at it. */
export async function startS3Server({ detached = false } = {}) {
  const folder = mkdtempSync(join(tmpdir(), 'steadyhand-s3-'));
  const keys = [{ accessKey: credentials.accessKeyId, secretKey: credentials.secretAccessKey }];
  const identities = [{ name: 'test', credentials: keys, actions: ['Admin', 'Read', 'Write', 'List'] }];
  writeFileSync(join(folder, 's3.json'), JSON.stringify({ identities }));
  const ports = await freePorts(PORT_FLAGS.length);
  const flags = [
    'server -dir=. -ip=127.0.0.1 -ip.bind=127.0.0.1 -master.telemetry=false -master.volumeSizeLimitMB=64',
    '-master.peers=none -volume.max=20 -volume.minFreeSpace=0 -s3 -s3.config=s3.json -s3.port.iceberg=0',
    '-s3.localSocket=s3.sock -filer.localSocket=filer.sock',
    ...PORT_FLAGS.map((flag, index) => `${flag}=${ports[index]}`),
  ];
  const server = spawn(await installSeaweed(), flags.join(' ').split(' '), {
    cwd: folder,
    stdio: 'ignore',
    detached,
    env: { HOME: folder, TMPDIR: folder },
  });
  const exited = once(server, 'exit');
  async function close() {
    server.kill('SIGKILL');
    await exited;
    const sockets = PARTS.map((part, index) => `/tmp/seaweedfs-${part}-grpc-${ports[index * 2 + 1]}.sock`);
    for (const path of [folder, ...sockets]) rmSync(path, { recursive: true, force: true });
  }

  const endpoint = `http://127.0.0.1:${ports[0]}`;
  process.env.AWS_SDK_JS_NODE_VERSION_SUPPORT_WARNING_DISABLED = 'true';
  const client = new S3({ endpoint, credentials, region: 'us-east-1', forcePathStyle: true, maxAttempts: 1 });
  try {
    await until('a bucket', () => client.createBucket({ Bucket: 'runs' }));
    await until('a volume', () => client.putObject({ Bucket: 'runs', Key: 'ready', Body: 'yes' }));
  } catch (error) {
    await close();
    throw error;
  }
  const env = {
    AWS_ENDPOINT_URL: endpoint,
    AWS_ACCESS_KEY_ID: credentials.accessKeyId,
    AWS_SECRET_ACCESS_KEY: credentials.secretAccessKey,
  };
  return { url: 's3://runs', env, close, pid: server.pid };
}
