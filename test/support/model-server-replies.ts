import type { Anthropic } from '@anthropic-ai/sdk';
import type { OpenAI } from 'openai';
import type { RequestOf, SeenRequest } from './model-server-request.js';
import { signPrefix } from './model-server-rules.js';

/**
 * For Anthropic, `name` is the action, and is written as the declared tool version has it.
 * For Responses, `input` is the list of actions.
 */
export interface ScriptedCall {
  name: string;
  input: unknown;
  safetyChecks?: OpenAI.Responses.ResponseComputerToolCall.PendingSafetyCheck[];
}

export interface ScriptedReply {
  text?: string;
  thinking?: string;
  calls?: ScriptedCall[];
  /** `input` includes `cached`. By default 1,000 in and 50 out. */
  usage?: { input: number; output: number; cached?: number };
  stop?: 'end' | 'cut-off' | 'refusal';
}

type Filled = Required<Omit<ScriptedReply, 'usage'>> & { usage: Required<NonNullable<ScriptedReply['usage']>> };

/** The same reply as one body and as server-sent events. */
interface Wire {
  body: unknown;
  events: object[];
}

function chatReply({ model, index }: RequestOf<'chat'>, { text, thinking, calls, usage, stop }: Filled): Wire {
  const tool_calls = calls.map(({ name, input }, position) => ({
    index: position,
    id: `call_${index}_${position}`,
    type: 'function' as const,
    function: { name, arguments: typeof input === 'string' ? input : JSON.stringify(input) },
  }));
  const message = {
    role: 'assistant' as const,
    content: stop === 'refusal' ? null : text,
    refusal: stop === 'refusal' ? text || 'I cannot help with that.' : null,
    ...(calls.length > 0 && { tool_calls }),
    ...(thinking && { reasoning_content: thinking }),
  };
  const finish_reason = stop === 'cut-off' ? 'length' : calls.length > 0 ? 'tool_calls' : 'stop';
  const body: OpenAI.ChatCompletion = {
    id: `chatcmpl-${index}`,
    object: 'chat.completion',
    created: 0,
    model,
    choices: [{ index: 0, message, finish_reason, logprobs: null }],
    usage: {
      prompt_tokens: usage.input,
      completion_tokens: usage.output,
      total_tokens: usage.input + usage.output,
      prompt_tokens_details: { cached_tokens: usage.cached },
    },
  };
  const head = { id: body.id, object: 'chat.completion.chunk', created: 0, model } as const;
  const events: OpenAI.ChatCompletionChunk[] = [
    { ...head, choices: [{ index: 0, delta: message, finish_reason: null }] },
    { ...head, choices: [{ index: 0, delta: {}, finish_reason }] },
    { ...head, choices: [], usage: body.usage },
  ];
  return { body, events };
}

function responsesReply(
  { model, index }: RequestOf<'responses'>,
  { text, thinking, calls, usage, stop }: Filled,
): Wire {
  const output: OpenAI.Responses.ResponseOutputItem[] = [];
  if (thinking)
    output.push({
      type: 'reasoning',
      id: `rs_${index}`,
      summary: [{ type: 'summary_text', text: thinking }],
      encrypted_content: `sealed-${index}`,
    });
  if (text || stop === 'refusal')
    output.push({
      type: 'message',
      id: `msg_${index}`,
      role: 'assistant',
      status: 'completed',
      phase: calls.length > 0 ? 'commentary' : 'final_answer',
      content: [
        stop === 'refusal' ? { type: 'refusal', refusal: text } : { type: 'output_text', text, annotations: [] },
      ],
    });
  for (const [position, { input, safetyChecks = [] }] of calls.entries())
    output.push({
      type: 'computer_call',
      id: `cu_${index}_${position}`,
      call_id: `call_${index}_${position}`,
      status: 'completed',
      actions: input as OpenAI.Responses.ComputerActionList,
      pending_safety_checks: safetyChecks,
    });
  const body: OpenAI.Responses.Response = {
    id: `resp_${index}`,
    object: 'response',
    created_at: 0,
    model,
    status: stop === 'cut-off' ? 'incomplete' : 'completed',
    incomplete_details: stop === 'cut-off' ? { reason: 'max_output_tokens' } : null,
    output,
    output_text: text,
    access_programs: null,
    error: null,
    instructions: null,
    metadata: null,
    parallel_tool_calls: true,
    temperature: null,
    top_p: null,
    tool_choice: 'auto',
    tools: [{ type: 'computer' }],
    usage: {
      input_tokens: usage.input,
      input_tokens_details: { cached_tokens: usage.cached, cache_write_tokens: 0 },
      output_tokens: usage.output,
      output_tokens_details: { reasoning_tokens: 0 },
      total_tokens: usage.input + usage.output,
    },
  };
  const events: OpenAI.Responses.ResponseStreamEvent[] = [
    { type: 'response.created', sequence_number: 0, response: { ...body, status: 'in_progress', output: [] } },
    { type: stop === 'cut-off' ? 'response.incomplete' : 'response.completed', sequence_number: 1, response: body },
  ];
  return { body, events };
}

function blockEvents(block: Anthropic.ContentBlock, index: number): Anthropic.RawMessageStreamEvent[] {
  const [content_block, delta]: [Anthropic.ContentBlock, Anthropic.RawContentBlockDelta?] =
    block.type === 'tool_use'
      ? [
          { ...block, input: {} },
          { type: 'input_json_delta', partial_json: JSON.stringify(block.input) },
        ]
      : block.type === 'text'
        ? [
            { ...block, text: '' },
            { type: 'text_delta', text: block.text },
          ]
        : [block];
  return [
    { type: 'content_block_start', index, content_block },
    ...(delta ? [{ type: 'content_block_delta', index, delta } as const] : []),
    { type: 'content_block_stop', index },
  ];
}

function anthropicReply(request: RequestOf<'anthropic'>, { text, thinking, calls, usage, stop }: Filled): Wire {
  const { model, index, body: asked } = request;
  const isToolset = asked.tools?.some((tool) => tool.type === 'computer_toolset_20260801');
  const content: Anthropic.ContentBlock[] = [];
  if (thinking) content.push({ type: 'thinking', thinking, signature: signPrefix(asked, asked.messages.length) });
  if (text) content.push({ type: 'text', text, citations: null });
  for (const [position, { name, input }] of calls.entries())
    content.push({
      type: 'tool_use',
      id: `toolu_${index}_${position}`,
      caller: { type: 'direct' },
      ...(isToolset
        ? { name, input, toolset_name: 'computer' }
        : { name: 'computer', input: Object.assign({ action: name }, input) }),
    });
  const ending = {
    stop_reason: (
      { end: calls.length > 0 ? 'tool_use' : 'end_turn', 'cut-off': 'max_tokens', refusal: 'refusal' } as const
    )[stop],
    stop_sequence: null,
    stop_details: null,
    container: null,
  };
  const body: Anthropic.Message = {
    id: `msg_${index}`,
    type: 'message',
    role: 'assistant',
    model,
    content,
    diagnostics: null,
    ...ending,
    usage: {
      input_tokens: usage.input - usage.cached,
      output_tokens: usage.output,
      cache_read_input_tokens: usage.cached,
      cache_creation_input_tokens: 0,
      cache_creation: null,
      inference_geo: null,
      output_tokens_details: null,
      server_tool_use: null,
      service_tier: null,
      speed: null,
    },
  };
  const events: Anthropic.RawMessageStreamEvent[] = [
    { type: 'message_start', message: { ...body, content: [], stop_reason: null } },
    ...content.flatMap(blockEvents),
    { type: 'message_delta', delta: ending, usage: body.usage },
    { type: 'message_stop' },
  ];
  return { body, events };
}

export function toWire(request: SeenRequest, reply: ScriptedReply): Wire {
  const { text = '', thinking = '', calls = [], stop = 'end' } = reply;
  const filled = { text, thinking, calls, stop, usage: { input: 1000, output: 50, cached: 0, ...reply.usage } };
  if (request.api === 'chat') return chatReply(request, filled);
  return request.api === 'responses' ? responsesReply(request, filled) : anthropicReply(request, filled);
}
