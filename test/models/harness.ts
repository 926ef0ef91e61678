import { createHash } from 'node:crypto';
import sharp from 'sharp';
import { afterAll, beforeAll, beforeEach } from 'vitest';
import type { ImageFormat, ImageRef } from '../../src/contract/blob.js';
import type { Size } from '../../src/contract/geometry.js';
import type { ModelRequest } from '../../src/contract/message.js';
import { modelSchema } from '../../src/contract/model.js';
import { type Access, callModel } from '../../src/models/call.js';
import { type ModelServer, type Script, type Scripted, startModelServer } from '../support/model-server.js';

export const HELLO: ModelRequest = {
  system: 'Be brief.',
  messages: [{ role: 'user', parts: [{ type: 'text', text: 'Hello' }] }],
};

/** One model server for a test file, and a blob store in memory. */
export function useModels() {
  let server: ModelServer;
  let script: Script;
  const blobs = new Map<string, Uint8Array>();

  beforeAll(async () => {
    server = await startModelServer((request) => script(request));
  });
  beforeEach(() => {
    script = () => 'Hi';
    server.requests.length = 0;
    server.rejections.length = 0;
  });
  afterAll(() => server.close());

  return {
    get server() {
      return server;
    },
    /** The latest request that the server accepted. */
    get sent() {
      return server.requests.at(-1)!;
    },
    answer(reply: Scripted | Script) {
      script = typeof reply === 'function' ? reply : () => reply;
    },
    async image(size: Size, format: ImageFormat = 'jpeg'): Promise<ImageRef> {
      const bytes = await sharp({ create: { ...size, channels: 3, background: 'teal' } })
        .toFormat(format)
        .toBuffer();
      const blob = `${createHash('md5').update(bytes).digest('hex')}.${format}`;
      blobs.set(blob, bytes);
      return { ...size, blob };
    },
    call(model: unknown, request = HELLO, access: Partial<Access> = {}) {
      return callModel(modelSchema.parse(model), request, {
        env: server.env,
        trusted: true,
        readBlob: async (id) => blobs.get(id)!,
        signal: new AbortController().signal,
        ...access,
      });
    },
  };
}
