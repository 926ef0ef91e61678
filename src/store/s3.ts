import { randomUUID } from 'node:crypto';
import { createReadStream } from 'node:fs';
import { Readable } from 'node:stream';
import { buffer } from 'node:stream/consumers';
import { setTimeout as delay } from 'node:timers/promises';
import { paginateListObjectsV2, S3, S3ServiceException } from '@aws-sdk/client-s3';
import { messageOf, UsageError } from '../contract/errors.js';
import type { Backend } from './backend.js';

const CONFLICT_ATTEMPTS = 8;

function statusOf(error: unknown): number | undefined {
  return error instanceof S3ServiceException ? error.$metadata.httpStatusCode : undefined;
}

/** The SDK takes an empty string for a stream of unknown length, and prints a warning. */
function asBytes(bytes: Uint8Array | string): Uint8Array {
  return typeof bytes === 'string' ? Buffer.from(bytes) : bytes;
}

function newClient(): S3 {
  const { AWS_ENDPOINT_URL_S3, AWS_ENDPOINT_URL, AWS_REGION, AWS_DEFAULT_REGION } = process.env;
  const selfHosted = Boolean(AWS_ENDPOINT_URL_S3 || AWS_ENDPOINT_URL);
  // Otherwise the SDK prints a notice about its own support dates into every command's output.
  process.env.AWS_SDK_JS_NODE_VERSION_SUPPORT_WARNING_DISABLED ??= 'true';
  return new S3({
    // A server of one's own seldom has a DNS name for each bucket, or cares about regions.
    forcePathStyle: selfHosted,
    region: AWS_REGION || AWS_DEFAULT_REGION || (selfHosted ? 'us-east-1' : undefined),
    followRegionRedirects: true,
    requestHandler: { connectionTimeout: 5_000, socketTimeout: 30_000 },
  });
}

/** The store at `s3://BUCKET/PREFIX`. Credentials, region and endpoint come from AWS's standard settings. */
export async function openS3(url: string): Promise<Backend> {
  const [Bucket, ...folders] = url.slice('s3://'.length).split('/');
  if (!Bucket) throw new UsageError(`${url} names no bucket. Write it as s3://BUCKET or s3://BUCKET/PREFIX.`);
  const client = newClient();

  function at(key: string): { Bucket: string | undefined; Key: string } {
    const parts = key.split('/').filter(Boolean);
    if (parts.length === 0 || parts.includes('..')) throw new Error(`${key} is outside the store`);
    return { Bucket, Key: [...folders.filter(Boolean), ...parts].join('/') };
  }

  async function stream(key: string): Promise<Readable | undefined> {
    try {
      const { Body } = await client.getObject(at(key));
      if (!(Body instanceof Readable)) throw new Error(`S3 sent no content for ${key}`);
      return Body;
    } catch (error) {
      if (error instanceof Error && error.name === 'NoSuchKey') return undefined;
      throw error;
    }
  }

  async function create(key: string, bytes: Uint8Array | string): Promise<boolean> {
    const writer = randomUUID();
    for (let attempt = 1; ; attempt++) {
      try {
        await client.putObject({ ...at(key), Body: asBytes(bytes), IfNoneMatch: '*', Metadata: { writer } });
        return true;
      } catch (error) {
        // When a reply is lost, the SDK sends the write again and is refused because of our own first one.
        if (statusOf(error) === 412) return (await client.headObject(at(key))).Metadata?.writer === writer;
        // Another write of this key is under way, and may yet fail.
        if (statusOf(error) !== 409 || attempt === CONFLICT_ATTEMPTS) throw error;
        await delay(10 * 2 ** attempt);
      }
    }
  }

  async function list(folder: string): Promise<string[]> {
    const Prefix = `${at(folder).Key}/`;
    const names = new Set<string>();
    for await (const page of paginateListObjectsV2({ client }, { Bucket, Prefix, Delimiter: '/' })) {
      for (const { Key = '' } of page.Contents ?? []) names.add(Key.slice(Prefix.length));
      for (const { Prefix: inner = '' } of page.CommonPrefixes ?? []) names.add(inner.slice(Prefix.length, -1));
    }
    return [...names].filter(Boolean).sort();
  }

  async function remove(key: string): Promise<void> {
    for await (const page of paginateListObjectsV2({ client }, { Bucket, Prefix: `${at(key).Key}/` })) {
      const Objects = (page.Contents ?? []).map(({ Key }) => ({ Key }));
      if (Objects.length === 0) continue;
      const [failure] = (await client.deleteObjects({ Bucket, Delete: { Objects, Quiet: true } })).Errors ?? [];
      if (failure) throw new Error(`Cannot remove s3://${Bucket}/${failure.Key}: ${failure.Message}`);
    }
    await client.deleteObject(at(key));
  }

  try {
    await client.listObjectsV2({ Bucket, Prefix: at('runs').Key, MaxKeys: 1 });
  } catch (error) {
    throw new UsageError(
      `The store ${url} cannot be opened: ${messageOf(error) || String(error)}\n` +
        'Check the bucket, AWS_ACCESS_KEY_ID, AWS_SECRET_ACCESS_KEY, AWS_REGION and AWS_ENDPOINT_URL.',
    );
  }

  // A bare "socket hang up" in a log could be the model's, the host's or Temporal's.
  client.middlewareStack.add(
    (next) => (call) =>
      next(call).catch((error: unknown) => {
        if (error instanceof Error) error.message = `The store ${url}: ${error.message || error.name}`;
        throw error;
      }),
  );

  return {
    create,
    list,
    remove,
    locate: (key) => `s3://${Bucket}/${at(key).Key}`,
    stream,
    read: async (key) => {
      const body = await stream(key);
      return body && buffer(body);
    },
    write: async (key, bytes) => {
      await client.putObject({ ...at(key), Body: asBytes(bytes) });
    },
    upload: async (key, path) => {
      const { Upload } = await import('@aws-sdk/lib-storage');
      await new Upload({ client, params: { ...at(key), Body: createReadStream(path) } }).done();
    },
  };
}
