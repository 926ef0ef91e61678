import { Anthropic } from '@anthropic-ai/sdk';
import { z } from 'zod';
import type { AssistantMessage, ComputerTool, Message, Part } from '../contract/message.js';
import { paragraphs } from '../contract/wording.js';
import { clientPool } from './clients.js';
import { type Call, type Protocol, type Reading, tokenCount } from './protocol.js';
import { type Fields, thinkingFields } from './providers.js';

type Block = Anthropic.ContentBlockParam;
type UserBlock = Anthropic.TextBlockParam | Anthropic.ImageBlockParam | Anthropic.ToolResultBlockParam;
type Entry = { role: 'user'; content: UserBlock[] } | { role: 'assistant'; content: Block[] };

/** The API has no default, and thinking counts towards the limit. */
const MAX_TOKENS = 16_000;
const CACHED = { type: 'ephemeral' } as const;

const anthropicClient = clientPool((options) => new Anthropic({ ...options, openTelemetry: false }));

const nativeSchema = z.object({ content: z.array(z.custom<Block>()) });

const replySchema = z.object({
  content: z.array(
    z.object({
      type: z.string(),
      text: z.string().optional(),
      thinking: z.string().optional(),
      id: z.string().default(''),
      name: z.string().default(''),
      input: z.unknown().optional(),
    }),
  ),
  stop_reason: z.string().nullish(),
  stop_details: z.object({ explanation: z.string().nullish() }).nullish(),
  usage: z
    .object({
      input_tokens: tokenCount,
      output_tokens: tokenCount,
      cache_read_input_tokens: tokenCount,
      cache_creation_input_tokens: tokenCount,
    })
    .nullish(),
});

function blockOf(part: Part, { request, image }: Call): Anthropic.TextBlockParam | Anthropic.ImageBlockParam {
  if (part.type === 'text') return { type: 'text', text: part.text };
  const { mediaType, base64 } = image(part.image);
  return {
    type: 'image',
    source: { type: 'base64', media_type: mediaType, data: base64 },
    // A screenshot that was shrunk without a word would put every click off.
    transformations: request.computer && { oversized_image: 'error' },
  };
}

/** A thinking block is valid only while all before it is unchanged, so only an append-only transcript echoes it. */
function assistantBlocks({ text, native }: AssistantMessage, { request }: Call): Block[] {
  const all: Block[] = request.computer ? nativeSchema.parse(native).content : [{ type: 'text', text }];
  const blocks = all.filter((block) => block.type !== 'text' || block.text.trim());
  // The API refuses a message that says nothing, as after a refusal or a cut in mid-thought.
  return blocks.slice(0, blocks.findLastIndex((block) => !block.type.endsWith('thinking')) + 1);
}

function userBlocks(message: Exclude<Message, AssistantMessage>, asked: Block[], call: Call): UserBlock[] {
  const content = message.parts.map((part) => blockOf(part, call));
  if (message.role === 'user') return content;
  const use = asked.filter((block) => block.type === 'tool_use').find((block) => block.id === message.callId);
  const toolset_name = use?.toolset_name ?? undefined;
  return [{ type: 'tool_result', tool_use_id: message.callId, toolset_name, content, is_error: message.isError }];
}

/** Results and the text after them form one user message. */
function entriesOf(call: Call): Entry[] {
  const entries: Entry[] = [];
  let asked: Block[] = [];
  for (const message of call.request.messages) {
    const last = entries.at(-1);
    if (message.role === 'assistant') {
      asked = assistantBlocks(message, call);
      if (asked.length > 0) entries.push({ role: 'assistant', content: asked });
    } else if (last?.role === 'user') last.content.push(...userBlocks(message, asked, call));
    else entries.push({ role: 'user', content: userBlocks(message, asked, call) });
  }
  return entries;
}

/** The earlier mark finds the last request's entry, even behind a batch longer than the cache looks back. */
function markForCache(entries: Entry[]): void {
  for (const { content } of entries.filter((entry) => entry.role === 'user').slice(-2)) {
    const last = content.at(-1);
    if (last) last.cache_control = CACHED;
  }
}

function declare(computer: ComputerTool | undefined): { tool?: Anthropic.Beta.BetaToolUnion; beta?: string } {
  if (!computer || computer.type === 'computer') return {};
  const { type, display } = computer;
  if (type === 'computer_toolset_20260801') return { tool: { type } };
  const sized = { name: 'computer', display_width_px: display.width, display_height_px: display.height } as const;
  return type === 'computer_20251124'
    ? { tool: { type, ...sized, enable_zoom: true }, beta: 'computer-use-2025-11-24' }
    : { tool: { type, ...sized }, beta: 'computer-use-2025-01-24' };
}

function paramsOf(call: Call, fields: Fields): Omit<Anthropic.MessageCreateParams, 'stream'> {
  const { model, request } = call;
  const messages = entriesOf(call);
  // Writing to the cache costs extra, and pays only where the next request starts with this one.
  if (request.computer) markForCache(messages);
  return {
    model: model.name,
    max_tokens: model.maxTokens ?? MAX_TOKENS + (typeof model.thinking === 'number' ? model.thinking : 0),
    system: request.system ? [{ type: 'text', text: request.system, cache_control: CACHED }] : undefined,
    messages,
    ...thinkingFields(model),
    ...fields,
  };
}

function stopOf(reason: string | null | undefined): Reading['stop'] {
  if (reason === 'refusal') return 'refusal';
  return !reason || ['end_turn', 'tool_use', 'stop_sequence'].includes(reason) ? 'end' : 'cut-off';
}

/** Anthropic's Messages API. */
export const anthropic: Protocol = {
  async send(call) {
    const client = await anthropicClient(call.model, call.endpoint);
    const { tool, beta } = declare(call.request.computer);
    const { betas, ...extra } = call.extra;
    const params = paramsOf(call, { tools: tool && [tool], ...extra });
    const headers = { 'anthropic-beta': [beta, betas].flat().filter(Boolean).join(',') || undefined };
    const options = { signal: call.signal, headers };
    if (extra.stream) return client.messages.stream(params, options).finalMessage();
    // `messages.create` would print its notice about an ageing model on every step.
    return client.post('/v1/messages', { ...options, body: params });
  },

  read(body, request) {
    const { content, stop_reason, stop_details, usage } = replySchema.parse(body);
    return {
      message: {
        role: 'assistant',
        text: paragraphs(...content.map((block) => block.text), stop_details?.explanation),
        calls: content.filter((block) => block.type === 'tool_use').map(({ id, name, input }) => ({ id, name, input })),
        native: request.computer && nativeSchema.parse(body),
      },
      thinking: paragraphs(...content.map((block) => block.thinking)) || undefined,
      stop: stopOf(stop_reason),
      tokens: usage
        ? {
            input: usage.input_tokens + usage.cache_read_input_tokens + usage.cache_creation_input_tokens,
            output: usage.output_tokens,
            cacheRead: usage.cache_read_input_tokens,
            cacheWrite: usage.cache_creation_input_tokens,
          }
        : undefined,
    };
  },
};
