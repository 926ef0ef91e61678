import type { OpenAI } from 'openai';
import { z } from 'zod';
import type { AssistantMessage, Message, Part, ToolCall } from '../contract/message.js';
import { paragraphs } from '../contract/wording.js';
import { ErrorInReply } from './errors.js';
import { openaiClient } from './openai-client.js';
import { type Call, cacheDetailsSchema, dataUrl, type Protocol, type Reading, tokenCount } from './protocol.js';
import { chargesForCaching, PROVIDERS, thinkingFields } from './providers.js';

type Params = Omit<OpenAI.ChatCompletionCreateParams, 'stream'>;

const optionalText = z.string().nullish().catch(undefined);
const reasoningSchema = z.object({ reasoning: optionalText, reasoning_content: optionalText });
const textPartsSchema = z
  .array(z.object({ text: optionalText }))
  .transform((parts) => parts.map((part) => part.text ?? '').join(''));

const choiceSchema = z.object({
  finish_reason: optionalText,
  error: z.unknown().optional(),
  message: reasoningSchema.extend({
    content: z.union([z.string(), textPartsSchema]).nullish(),
    refusal: optionalText,
    tool_calls: z
      .array(
        z.object({ id: optionalText, function: z.object({ name: z.string(), arguments: z.unknown().optional() }) }),
      )
      .nullish(),
  }),
});

const completionSchema = z.object({
  choices: z.tuple([choiceSchema], z.unknown()),
  usage: z
    .object({
      prompt_tokens: tokenCount,
      completion_tokens: tokenCount,
      total_tokens: tokenCount,
      prompt_tokens_details: cacheDetailsSchema,
    })
    .nullish(),
});

function contentOf(parts: Part[], { model, image }: Call): string | OpenAI.ChatCompletionContentPart[] {
  // Plain text is the one form that every compatible server takes.
  if (parts.every((part) => part.type === 'text')) return paragraphs(...parts.map((part) => part.text));
  return parts.map((part) =>
    part.type === 'text'
      ? part
      : { type: 'image_url', image_url: { url: dataUrl(image(part.image)), detail: model.imageDetail } },
  );
}

function assistantParam({ text, calls }: AssistantMessage): OpenAI.ChatCompletionAssistantMessageParam {
  if (!calls?.length) return { role: 'assistant', content: text || '(no reply)' };
  return {
    role: 'assistant',
    content: text || null,
    tool_calls: calls.map(({ id, name, input }) => ({
      id,
      type: 'function',
      function: { name, arguments: JSON.stringify(input) },
    })),
  };
}

function messageParam(message: Message, call: Call): OpenAI.ChatCompletionMessageParam {
  if (message.role === 'assistant') return assistantParam(message);
  const content = contentOf(message.parts, call);
  if (message.role === 'user') return { role: 'user', content };
  // Yutori takes images in a tool's result, which OpenAI's types rule out.
  return { role: 'tool', tool_call_id: message.callId, content: content as string };
}

function systemParams({ model, endpoint, request: { system } }: Call): OpenAI.ChatCompletionMessageParam[] {
  if (!system) return [];
  if (chargesForCaching(model, endpoint.url))
    return [
      { role: 'system', content: [{ type: 'text', text: system, prompt_cache_breakpoint: { mode: 'explicit' } }] },
    ];
  // Claude caches only what is marked, and OpenRouter passes the mark on.
  const marked = { type: 'text', text: system, cache_control: { type: 'ephemeral' } } as const;
  const isClaude = model.provider === 'openrouter' && model.name.startsWith('anthropic/');
  return [{ role: 'system', content: isClaude ? [marked] : system }];
}

function paramsOf(call: Call): Params {
  const { model, request } = call;
  const { defaults, maxTokensField = 'max_tokens' } = PROVIDERS[model.provider];
  const settings = { temperature: model.temperature, top_p: model.topP, [maxTokensField]: model.maxTokens };
  return {
    model: model.name,
    messages: [...systemParams(call), ...request.messages.map((message) => messageParam(message, call))],
    // Only the system prompt comes again in the next request.
    prompt_cache_options: chargesForCaching(model, call.endpoint.url) ? { mode: 'explicit' } : undefined,
    ...defaults,
    ...Object.fromEntries(Object.entries(settings).filter(([, value]) => value !== undefined)),
    ...thinkingFields(model),
    ...call.extra,
  };
}

function reasoningOf(fields: z.infer<typeof reasoningSchema>): string {
  return fields.reasoning_content ?? fields.reasoning ?? '';
}

async function stream(client: OpenAI, params: Params, signal: AbortSignal): Promise<unknown> {
  // The SDK joins the pieces of OpenAI's own fields only.
  let reasoning = '';
  const completion = await client.chat.completions
    .stream({ stream_options: { include_usage: true }, ...params }, { signal })
    .on('chunk', (chunk) => {
      reasoning += reasoningOf(reasoningSchema.parse(chunk.choices[0]?.delta ?? {}));
    })
    .finalChatCompletion();
  for (const { message } of completion.choices) Object.assign(message, { reasoning_content: reasoning });
  return completion;
}

/** Arguments that are no JSON stay text, so that the engine can tell the model. */
function inputOf(value: unknown): unknown {
  if (typeof value !== 'string') return value ?? {};
  try {
    return JSON.parse(value || '{}');
  } catch {
    return value;
  }
}

function stopOf({ finish_reason, message }: z.infer<typeof choiceSchema>): Reading['stop'] {
  if (message.refusal || finish_reason === 'content_filter') return 'refusal';
  return finish_reason === 'length' ? 'cut-off' : 'end';
}

/** Chat Completions, as OpenAI and every compatible server speak it. */
export const chat: Protocol = {
  async send(call) {
    const client = await openaiClient(call.model, call.endpoint);
    if (call.extra.stream) return stream(client, paramsOf(call), call.signal);
    return client.chat.completions.create(paramsOf(call), { signal: call.signal });
  },

  read(body, request) {
    const { choices, usage } = completionSchema.parse(body);
    const [choice] = choices;
    if (choice.error || choice.finish_reason === 'error') throw new ErrorInReply(choice.error ?? 'The reply broke off');
    const { content, refusal, tool_calls } = choice.message;
    const calls = tool_calls?.map(
      (call, index): ToolCall => ({
        // Gemini can leave the id empty.
        id: call.id || `call_${request.messages.length}_${index}`,
        name: call.function.name,
        input: inputOf(call.function.arguments),
      }),
    );
    // Gemini puts its thinking in front of the text.
    const [tagged = '', thought] = /^<thought>(.*?)<\/thought>\s*/s.exec(content ?? '') ?? [];
    return {
      message: { role: 'assistant', text: content?.slice(tagged.length) || (refusal ?? ''), calls },
      thinking: (thought ?? reasoningOf(choice.message)).trim() || undefined,
      stop: stopOf(choice),
      tokens: usage
        ? {
            input: usage.prompt_tokens,
            // Gemini counts thinking in the total alone.
            output: Math.max(usage.completion_tokens, usage.total_tokens - usage.prompt_tokens),
            cacheRead: usage.prompt_tokens_details.cached_tokens,
            cacheWrite: usage.prompt_tokens_details.cache_write_tokens,
          }
        : undefined,
    };
  },
};
