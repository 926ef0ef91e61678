import { type BlobId, type ImageRef, imageFormatSchema } from '../contract/blob.js';
import {
  imagesOf,
  type Message,
  type ModelReply,
  type ModelRequest,
  type Part,
  withLatestImages,
} from '../contract/message.js';
import { type Model, modelLabel } from '../contract/model.js';
import { accessProblem, type Env, endpointOf } from './access.js';
import { classify, ErrorInReply, hideKey, ModelError } from './errors.js';
import { usageOf } from './price.js';
import type { Call, EncodedImage, Protocol } from './protocol.js';
import { PROVIDERS } from './providers.js';

export interface Access {
  /** The only source of keys and endpoints. */
  env: Env;
  /** False for a job from a shared queue, which may not choose where a key goes. */
  trusted: boolean;
  readBlob(id: BlobId): Promise<Uint8Array>;
  signal: AbortSignal;
  /** Settles when the request may be sent. It runs while the request is put together. */
  turn?(): Promise<void>;
}

async function protocolOf(model: Model, request?: ModelRequest): Promise<Protocol> {
  if (model.provider === 'anthropic') return (await import('./anthropic.js')).anthropic;
  return request?.computer ? (await import('./responses.js')).responses : (await import('./chat.js')).chat;
}

/** Loads the SDK, so that the first call does not wait for it. */
export async function warmProvider(model: Model): Promise<void> {
  await protocolOf(model);
}

function arrange(parts: Part[], { textLast }: Model): Part[] {
  const kept = parts.filter((part) => part.type === 'image' || part.text.trim());
  if (textLast === undefined) return kept;
  const isLast = (part: Part): number => Number((part.type === 'text') === textLast);
  return kept.toSorted((a, b) => isLast(a) - isLast(b));
}

function messagesFor(model: Model, { messages, computer }: ModelRequest): Message[] {
  // An append-only transcript cannot lose an image here; its engine keeps to the limit.
  const limited = model.maxImages && !computer ? withLatestImages(messages, model.maxImages) : messages;
  return limited.map((message) =>
    message.role === 'assistant' ? message : { ...message, parts: arrange(message.parts, model) },
  );
}

async function loadImages(messages: Message[], access: Access): Promise<(ref: ImageRef) => EncodedImage> {
  const ids = [...new Set(imagesOf(messages).map((image) => image.blob))];
  const encode = async (id: BlobId): Promise<[BlobId, string]> => [
    id,
    Buffer.from(await access.readBlob(id)).toString('base64'),
  ];
  const encoded = new Map(await Promise.all(ids.map(encode)));
  return ({ blob }) => ({
    mediaType: `image/${imageFormatSchema.parse(blob.split('.')[1])}`,
    base64: encoded.get(blob) ?? '',
  });
}

/** Spares uploading tens of megabytes only to have them refused. */
function checkSize(model: Model, images: EncodedImage[]): void {
  const { maxImageBytes = Number.POSITIVE_INFINITY } = PROVIDERS[model.provider];
  if (images.reduce((sum, image) => sum + image.base64.length, 0) > maxImageBytes)
    throw new ModelError(
      'overflow',
      `${modelLabel(model)} takes at most ${maxImageBytes / 1e6} MB of images in a request. Lower the model's maxImages.`,
    );
}

async function exchange(protocol: Protocol, call: Call): Promise<ModelReply> {
  const body = await protocol.send(call);
  if (body instanceof Object && 'error' in body && body.error) throw new ErrorInReply(body.error);
  const { tokens, ...reading } = protocol.read(body, call.request);
  const raw: unknown = JSON.parse(JSON.stringify(body), (_, value: unknown) =>
    typeof value === 'string' ? hideKey(value, call.endpoint.key) : value,
  );
  return { ...reading, usage: await usageOf(call.model, tokens), raw };
}

/** One attempt. Throws `ModelError`, or the signal's reason once that is aborted. */
export async function callModel(model: Model, request: ModelRequest, access: Access): Promise<ModelReply> {
  const problem = accessProblem(model, access.env, access.trusted);
  if (problem) throw new ModelError('fatal', problem);
  const endpoint = endpointOf(model, access.env);
  const messages = messagesFor(model, request);
  const [protocol, image] = await Promise.all([
    protocolOf(model, request),
    loadImages(messages, access),
    access.turn?.(),
  ]);
  checkSize(model, imagesOf(messages).map(image));

  access.signal.throwIfAborted();
  const { timeoutSeconds } = model.retry;
  const attempt = new AbortController();
  const abort = (): void => attempt.abort();
  const timer = setTimeout(abort, timeoutSeconds * 1000);
  access.signal.addEventListener('abort', abort);
  try {
    const extra = { ...request.extra, ...model.extra };
    return await exchange(protocol, {
      model,
      request: { ...request, messages },
      endpoint,
      extra,
      image,
      signal: attempt.signal,
    });
  } catch (error) {
    access.signal.throwIfAborted();
    if (!attempt.signal.aborted) throw classify(error, model, endpoint);
    throw new ModelError(
      'retry',
      `${modelLabel(model)} gave no reply in ${timeoutSeconds} s. If it needs longer, raise retry.timeoutSeconds.`,
    );
  } finally {
    clearTimeout(timer);
    access.signal.removeEventListener('abort', abort);
  }
}
