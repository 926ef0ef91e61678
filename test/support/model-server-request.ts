import type { IncomingHttpHeaders } from 'node:http';
import type { Anthropic } from '@anthropic-ai/sdk';
import type { OpenAI } from 'openai';
import sharp from 'sharp';

export type Api = 'chat' | 'responses' | 'anthropic';

export interface SeenImage {
  bytes: Buffer;
  width: number;
  height: number;
}

interface Bodies {
  chat: OpenAI.ChatCompletionCreateParams;
  responses: OpenAI.Responses.ResponseCreateParams;
  anthropic: Anthropic.Beta.MessageCreateParams;
}

interface Digest {
  model: string;
  /** Counts from 0, over the requests that reached the script. */
  index: number;
  path: string;
  headers: IncomingHttpHeaders;
  system: string;
  /** All the text after the last reply of the model, tool results included. */
  lastUserText: string;
  /** All the text of the request, the system prompt included. */
  text: string;
  images: SeenImage[];
  /** The length of the body. */
  bytes: number;
}

export type RequestOf<A extends Api> = Digest & { api: A; body: Bodies[A] };
export type SeenRequest = { [A in Api]: RequestOf<A> }[Api];

interface Node {
  role?: string;
  type?: string;
  text?: string;
  content?: Content;
  output?: Content;
  image_url?: string | { url: string };
  source?: { data: string };
}
type Content = string | Node | Content[] | null | undefined;

function leaves(content: Content): Node[] {
  if (!content) return [];
  if (typeof content === 'string') return [{ text: content }];
  if (Array.isArray(content)) return content.flatMap(leaves);
  return [content, ...leaves(content.content ?? content.output)];
}

function textOf(content: Content): string {
  return leaves(content)
    .flatMap((node) => node.text ?? [])
    .join('\n');
}

async function imageOf({ image_url, source }: Node): Promise<SeenImage> {
  const url = typeof image_url === 'string' ? image_url : image_url?.url;
  const bytes = Buffer.from(source?.data ?? url?.split(';base64,')[1] ?? '', 'base64');
  const { width, height } = await sharp(bytes).metadata();
  return { bytes, width, height };
}

/** Rejects if the body is no JSON, or an image is not one. */
export async function digest(api: Api, path: string, headers: IncomingHttpHeaders, raw: Buffer): Promise<SeenRequest> {
  const body = JSON.parse(raw.toString());
  const all: Node[] = body.messages ?? body.input;
  const system = textOf([body.system, body.instructions, all.filter((node) => node.role === 'system')]);
  const turns = all.filter((node) => node.role !== 'system');
  const lastReply = turns.findLastIndex((node) => node.role === 'assistant' || node.type === 'computer_call');
  const images = leaves(turns).filter((node) => node.image_url ?? node.source);
  return {
    api,
    body,
    model: body.model,
    index: 0,
    path,
    headers,
    system,
    lastUserText: textOf(turns.slice(lastReply + 1)),
    text: textOf([system, turns]),
    images: await Promise.all(images.map(imageOf)),
    bytes: raw.length,
  };
}
