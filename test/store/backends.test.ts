import { randomBytes, randomUUID } from 'node:crypto';
import { once } from 'node:events';
import { writeFileSync } from 'node:fs';
import { createServer, request } from 'node:http';
import type { AddressInfo } from 'node:net';
import { join } from 'node:path';
import { buffer } from 'node:stream/consumers';
import { afterAll, beforeAll, beforeEach, describe, expect, onTestFinished, test } from 'vitest';
import type { Backend } from '../../src/store/backend.js';
import { openFolder } from '../../src/store/folder.js';
import { openS3 } from '../../src/store/s3.js';
import { startS3Server } from '../support/s3-server.mjs';
import { scratchFolder, setEnv } from '../support/scratch.js';

let s3: Awaited<ReturnType<typeof startS3Server>>;
beforeAll(async () => {
  s3 = await startS3Server();
});
afterAll(() => s3?.close());
beforeEach(() => setEnv(s3.env));

const textOf = async (backend: Backend, key: string) => Buffer.from((await backend.read(key)) ?? 'missing').toString();

describe.each([
  ['folder', async () => openFolder(scratchFolder())],
  ['S3', () => openS3(`${s3.url}/${randomUUID()}/`)],
])('the %s backend', (_, open) => {
  let backend: Backend;
  beforeEach(async () => {
    backend = await open();
  });

  test('has nothing under a key that was never written', async () => {
    expect(await backend.read('runs/a/state.json')).toBeUndefined();
    expect(await backend.stream('runs/a/state.json')).toBeUndefined();
    expect(await backend.list('runs')).toEqual([]);
    await backend.remove('runs/a');
  });

  test('reads back the last write, be it text, bytes or nothing', async () => {
    for (const content of ['größe ✓', new Uint8Array([0, 255, 10]), '']) {
      await backend.write('runs/a/value', content);
      expect(Buffer.from((await backend.read('runs/a/value'))!)).toEqual(Buffer.from(content));
    }
  });

  test('keeps names with spaces, escapes and other scripts as they are', async () => {
    const names = ['50% off.pdf', 'a%3Ab', 'a+b=c&d', '請求書 #1?.pdf'];
    for (const name of names) await backend.write(`files/${name}`, name);
    expect(await backend.list('files')).toEqual(names);
    for (const name of names) expect(await textOf(backend, `files/${name}`)).toBe(name);
  });

  test.each([0, 11 << 20])('uploads and streams a file of %i bytes', async (size) => {
    const [path, bytes] = [join(scratchFolder(), 'download'), randomBytes(size)];
    writeFileSync(path, bytes);
    await backend.upload('runs/a/files/1/big.bin', path);
    expect((await buffer((await backend.stream('runs/a/files/1/big.bin'))!)).equals(bytes)).toBe(true);
    expect(backend.locate('runs/a/files/1/big.bin')).toMatch(/^(s3:\/)?\/.*\/runs\/a\/files\/1\/big\.bin$/);
  });

  test('lets exactly one of many creators win, and keeps what that one wrote', async () => {
    async function race(key: string) {
      // SeaweedFS takes seconds to turn each loser away, so there are many races with few runners.
      const won = await Promise.all(['0', '1', '2'].map((writer) => backend.create(key, writer)));
      expect(won.filter(Boolean)).toHaveLength(1);
      expect(await backend.create(key, 'late')).toBe(false);
      expect(await textOf(backend, key)).toBe(String(won.indexOf(true)));
    }
    await Promise.all(Array.from({ length: 15 }, (_, run) => race(`runs/${run}/run.json`)));
  });

  test('lists and removes a folder without touching one whose name starts the same', async () => {
    for (const key of ['runs/a/steps/1', 'runs/a/run.json', 'runs/ab/run.json', 'runs/note'])
      await backend.write(key, key);
    expect(await backend.list('runs')).toEqual(['a', 'ab', 'note']);
    expect(await backend.list('runs/a')).toEqual(['run.json', 'steps']);
    await backend.remove('runs/a');
    await backend.remove('runs/note');
    expect(await backend.list('runs/a/steps')).toEqual([]);
    expect(await backend.read('runs/a/run.json')).toBeUndefined();
    expect(await backend.read('runs/note')).toBeUndefined();
    expect(await textOf(backend, 'runs/ab/run.json')).toBe('runs/ab/run.json');
  });

  test("lists and removes more keys than one of S3's pages holds", async () => {
    const names = Array.from({ length: 1010 }, (_, index) => String(index).padStart(4, '0'));
    await Promise.all(names.map((name) => backend.write(`steps/${name}`, '')));
    expect(await backend.list('steps')).toEqual(names);
    await backend.remove('steps');
    expect(await backend.list('steps')).toEqual([]);
  });

  test('refuses a key outside the store', async () => {
    for (const key of ['../other', ''])
      await expect(async () => backend.remove(key)).rejects.toThrow('outside the store');
  });
});

describe('S3', () => {
  test('names what is wrong with the bucket or the key', async () => {
    await expect(openS3('s3://')).rejects.toThrow('names no bucket');
    await expect(openS3('s3://absent')).rejects.toThrow(/s3:\/\/absent cannot be opened: .*bucket does not exist/);
    setEnv({ AWS_SECRET_ACCESS_KEY: 'wrong' });
    await expect(openS3(s3.url)).rejects.toThrow(/cannot be opened: .*signature/);
  });

  test('a creator whose reply was lost still learns that it won', async () => {
    let dropped = false;
    const proxy = createServer((incoming, response) => {
      const { method, headers, url } = incoming;
      const forwarded = request(s3.env.AWS_ENDPOINT_URL + url, { method, headers }, (reply) => {
        if (method !== 'PUT' || dropped) return void reply.pipe(response.writeHead(reply.statusCode!, reply.headers));
        dropped = true;
        response.destroy();
      });
      incoming.pipe(forwarded);
    });
    await once(proxy.listen(0, '127.0.0.1'), 'listening');
    onTestFinished(() => proxy.close().closeAllConnections());
    setEnv({ AWS_ENDPOINT_URL: `http://127.0.0.1:${(proxy.address() as AddressInfo).port}` });
    expect(await (await openS3(s3.url)).create('lost-reply', 'mine')).toBe(true);
    expect(dropped).toBe(true);
  });
});
