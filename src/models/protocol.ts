import { z } from 'zod';
import type { ImageFormat, ImageRef } from '../contract/blob.js';
import type { ModelReply, ModelRequest } from '../contract/message.js';
import type { Model } from '../contract/model.js';
import type { Endpoint } from './access.js';
import type { Tokens } from './price.js';
import type { Fields } from './providers.js';

export interface EncodedImage {
  mediaType: `image/${ImageFormat}`;
  base64: string;
}

export interface Call {
  model: Model;
  request: ModelRequest;
  endpoint: Endpoint;
  /** The engine's and the model's extra body fields. `stream: true` among them asks for a streamed reply. */
  extra: Fields;
  image: (ref: ImageRef) => EncodedImage;
  signal: AbortSignal;
}

export interface Reading extends Omit<ModelReply, 'usage' | 'raw'> {
  tokens?: Tokens;
}

/** One wire format. */
export interface Protocol {
  /** Resolves to the response body. */
  send(call: Call): Promise<unknown>;
  read(body: unknown, request: ModelRequest): Reading;
}

export function dataUrl({ mediaType, base64 }: EncodedImage): string {
  return `data:${mediaType};base64,${base64}`;
}

/** Servers leave out the counts that they do not keep, or send null. */
export const tokenCount = z.number().min(0).catch(0);

export const cacheDetailsSchema = z
  .object({ cached_tokens: tokenCount, cache_write_tokens: tokenCount })
  .catch({ cached_tokens: 0, cache_write_tokens: 0 });
