import { toResponseInputItems } from 'openai/lib/responses/ResponseInputItems';
import type {
  ImageDetail,
  ResponseCreateParamsBase,
  ResponseInputContent,
  ResponseInputItem,
  ResponseOutputItem,
} from 'openai/resources/responses/responses';
import { z } from 'zod';
import type { ImageRef } from '../contract/blob.js';
import { imagesOf, type Message, type Part, safetyCheckSchema, type ToolCall } from '../contract/message.js';
import { paragraphs } from '../contract/wording.js';
import { openaiClient } from './openai-client.js';
import { type Call, cacheDetailsSchema, dataUrl, type Protocol, type Reading, tokenCount } from './protocol.js';
import { effortOf } from './providers.js';

/** What is sent back on later turns, as it came. */
const nativeSchema = z.object({
  output: z.array(z.custom<ResponseOutputItem>()),
  image: z
    .object({ context_compression: z.enum(['enabled', 'disabled']) })
    .optional()
    .catch(undefined),
});

const textsSchema = z.array(z.object({ text: z.string().optional(), refusal: z.string().optional() })).catch([]);

const itemSchema = z.object({
  type: z.string(),
  phase: z.string().nullish(),
  content: textsSchema,
  summary: textsSchema,
  call_id: z.string().default(''),
  action: z.unknown().optional(),
  actions: z.array(z.unknown()).nullish(),
  pending_safety_checks: z.array(safetyCheckSchema).nullish(),
});
type Item = z.infer<typeof itemSchema>;

const responseSchema = z.object({
  status: z.string().default('completed'),
  incomplete_details: z.object({ reason: z.string().optional() }).nullish(),
  output: z.array(itemSchema),
  usage: z
    .object({ input_tokens: tokenCount, output_tokens: tokenCount, input_tokens_details: cacheDetailsSchema })
    .nullish(),
});

function imageFields(ref: ImageRef, { model, image }: Call): { image_url: string; detail: ImageDetail } {
  // At any other detail the server may shrink the image without a word.
  return { image_url: dataUrl(image(ref)), detail: model.imageDetail ?? 'original' };
}

function contentOf(part: Part, call: Call): ResponseInputContent {
  return part.type === 'text'
    ? { type: 'input_text', text: part.text }
    : { type: 'input_image', ...imageFields(part.image, call) };
}

function itemsOf(message: Message, call: Call): ResponseInputItem[] {
  if (message.role === 'user') return [{ role: 'user', content: message.parts.map((part) => contentOf(part, call)) }];
  if (message.role === 'assistant') {
    const { output } = nativeSchema.parse(message.native);
    // A reply that was cut off can end in reasoning, which is refused without the item that follows it.
    return toResponseInputItems(output.slice(0, output.findLastIndex((item) => item.type !== 'reasoning') + 1));
  }
  return imagesOf([message]).map((screenshot) => ({
    type: 'computer_call_output',
    call_id: message.callId,
    output: { type: 'computer_screenshot', ...imageFields(screenshot, call) },
    acknowledged_safety_checks: message.acknowledged,
  }));
}

function paramsOf(call: Call): Omit<ResponseCreateParamsBase, 'stream'> {
  const { model, request } = call;
  const effort =
    model.thinking === undefined || typeof model.thinking === 'number' ? undefined : effortOf(model.thinking);
  const lastReply = request.messages.findLast((message) => message.role === 'assistant');
  return {
    model: model.name,
    instructions: request.system,
    input: request.messages.flatMap((message) => itemsOf(message, call)),
    tools: [{ type: 'computer' }],
    store: false,
    include: ['reasoning.encrypted_content'],
    // Some accounts may not have summaries, so they are asked for only along with `thinking`.
    reasoning: effort && { effort, summary: effort === 'none' ? undefined : 'auto' },
    image: lastReply && nativeSchema.parse(lastReply.native).image,
    temperature: model.temperature,
    top_p: model.topP,
    max_output_tokens: model.maxTokens,
    ...call.extra,
  };
}

function callOf(item: Item): ToolCall {
  return {
    id: item.call_id,
    name: 'computer',
    input: item.actions?.length ? item.actions : [item.action].filter(Boolean),
    safetyChecks: item.pending_safety_checks?.length ? item.pending_safety_checks : undefined,
  };
}

function stopOf({ status, incomplete_details, output }: z.infer<typeof responseSchema>): Reading['stop'] {
  const refused = output.some((item) => item.content.some((part) => part.refusal !== undefined));
  if (refused || incomplete_details?.reason === 'content_filter') return 'refusal';
  return status === 'completed' ? 'end' : 'cut-off';
}

function textOf(items: Item[]): string {
  return paragraphs(
    ...items.flatMap((item) => [...item.summary, ...item.content]).map((part) => part.text ?? part.refusal),
  );
}

/** The Responses API, which has OpenAI's computer tool. The provider stores nothing: each request replays the items. */
export const responses: Protocol = {
  async send(call) {
    const client = await openaiClient(call.model, call.endpoint);
    const options = { signal: call.signal };
    if (call.extra.stream) return client.responses.stream(paramsOf(call), options).finalResponse();
    return client.responses.create(paramsOf(call), options);
  },

  read(body) {
    const response = responseSchema.parse(body);
    const { output, usage } = response;
    const isAside = (item: Item): boolean => item.type === 'reasoning' || item.phase === 'commentary';
    return {
      message: {
        role: 'assistant',
        text: textOf(output.filter((item) => item.type === 'message' && !isAside(item))),
        calls: output.filter((item) => item.type === 'computer_call').map(callOf),
        native: nativeSchema.parse(body),
      },
      thinking: textOf(output.filter(isAside)) || undefined,
      stop: stopOf(response),
      tokens: usage
        ? {
            input: usage.input_tokens,
            output: usage.output_tokens,
            cacheRead: usage.input_tokens_details.cached_tokens,
            cacheWrite: usage.input_tokens_details.cache_write_tokens,
          }
        : undefined,
    };
  },
};
