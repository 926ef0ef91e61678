import { createHash } from 'node:crypto';
import type { Anthropic } from '@anthropic-ai/sdk';
import type { RequestOf, SeenRequest } from './model-server-request.js';

// Each rule yields the provider's complaints. They are stated apart from the product's own tables, to check those.

type Complaints = Generator<string>;

/** A signature that holds only for this system prompt, these tools and the first `count` messages. */
export function signPrefix({ system, tools, messages }: RequestOf<'anthropic'>['body'], count: number): string {
  const canonical = (key: string, value: unknown): unknown => {
    if (key === 'cache_control') return undefined;
    if (!(value instanceof Object) || Array.isArray(value)) return value;
    return Object.fromEntries(Object.entries(value).sort(([a], [b]) => a.localeCompare(b)));
  };
  return createHash('sha256')
    .update(JSON.stringify([system, tools, messages.slice(0, count)], canonical))
    .digest('base64');
}

function generationOf(model: string): number {
  const [, major = '9', minor = '0'] = /^claude-[a-z]+-(\d)(?:-(\d)(?!\d))?/.exec(model) ?? [];
  return Number(`${major}.${minor}`);
}

function blocksOf(message: Anthropic.Beta.BetaMessageParam | undefined): Anthropic.Beta.BetaContentBlockParam[] {
  const content = message?.content ?? [];
  return typeof content === 'string' ? [{ type: 'text', text: content }] : content;
}

function* claudeSettings({ body, model, headers }: RequestOf<'anthropic'>): Complaints {
  const generation = generationOf(model);
  for (const name of ['temperature', 'top_p', 'top_k']) if (name in body) yield `${name}: not supported`;
  if (!body.max_tokens) yield 'max_tokens: Field required';
  const { thinking } = body;
  if (thinking?.type === 'enabled' && (generation > 4.6 || thinking.budget_tokens >= body.max_tokens))
    yield 'thinking.type.enabled: not supported with this model or max_tokens';
  if (thinking?.type === 'adaptive' && generation < 4.6) yield 'thinking.type.adaptive: not supported with this model';
  for (const tool of body.tools ?? []) {
    const type = tool.type ?? '';
    const beta = type.replace(/computer_(\d{4})(\d\d)(\d\d)/, 'computer-use-$1-$2-$3');
    if (type.includes('toolset')) {
      if (generation < 4.8) yield `${model} does not support ${type}`;
      if ('name' in tool || 'display_width_px' in tool) yield `${type}: Extra inputs are not permitted`;
    } else if (generation >= 5.5) yield `${model} does not support ${type}`;
    else if (!headers['anthropic-beta']?.includes(beta)) yield `${type} needs the beta ${beta}`;
  }
}

function* claudeMessages({ body }: RequestOf<'anthropic'>): Complaints {
  const { messages } = body;
  if (messages.at(-1)?.role !== 'user') yield 'The conversation must end with a user message';
  if (messages.flatMap(blocksOf).filter((block) => 'cache_control' in block).length > 3)
    yield 'A maximum of 4 blocks with cache_control may be provided';
  for (const [index, message] of messages.entries()) {
    const blocks = blocksOf(message);
    if (blocks.length === 0 || blocks.some((block) => block.type === 'text' && !block.text.trim()))
      yield `messages.${index}: content must be non-empty`;
    if (blocks.at(-1)?.type === 'thinking') yield `messages.${index}: the final block cannot be thinking`;
    const asked = blocksOf(messages[index - 1]).filter((block) => block.type === 'tool_use');
    const results = blocks.filter((block) => block.type === 'tool_result');
    if (results.length !== asked.length || blocks.slice(0, asked.length).some((block) => block.type !== 'tool_result'))
      yield `messages.${index}: each tool_use needs one tool_result block immediately after`;
    for (const { id, toolset_name } of asked)
      if (!results.some((result) => result.tool_use_id === id && result.toolset_name === toolset_name))
        yield `messages.${index}: no tool_result with the id and toolset_name of ${id}`;
    for (const { is_error, content = '' } of results)
      if (is_error && typeof content !== 'string' && content.some((block) => block.type !== 'text'))
        yield `messages.${index}: all content must be text if is_error is true`;
  }
  // The latest signature covers all the earlier ones.
  const signed = messages.findLastIndex((message) => blocksOf(message).some((block) => block.type === 'thinking'));
  for (const block of blocksOf(messages[signed]))
    if (block.type === 'thinking' && block.signature !== signPrefix(body, signed))
      yield `messages.${signed}: Invalid signature in thinking block. The block is bound to a different conversation`;
}

function* claudeImages({ images, model, body }: RequestOf<'anthropic'>): Complaints {
  const [edge, tokens] = generationOf(model) >= 4.7 ? [2576, 4784] : [1568, 1568];
  if (images.length > 100) yield 'Too many images';
  for (const { width, height } of images) {
    const long = Math.max(width, height);
    const wouldShrink = long > edge || Math.ceil(width / 28) * Math.ceil(height / 28) > tokens;
    if (long > (images.length > 20 ? 2000 : 8000) || (wouldShrink && body.tools))
      yield `An image of ${width}x${height} exceeds the allowed size`;
  }
}

function reasonsByDefault(model: string): boolean {
  return /^gpt-(5\.[5-9]|[6-9])/.test(model);
}

function* chatRules({ body, model }: RequestOf<'chat'>): Complaints {
  if (reasonsByDefault(model) && 'max_tokens' in body)
    yield "Unsupported parameter: 'max_tokens' is not supported with this model.";
  if (reasonsByDefault(model) && 'temperature' in body && body.reasoning_effort !== 'none')
    yield "Unsupported parameter: 'temperature' is not supported with this model.";
  const isYutori = model.startsWith('n1');
  if (isYutori && (body.tools || body.messages[0]?.role === 'system')) yield 'Tools and the system prompt are built in';
  const open = new Set<string>();
  for (const message of body.messages) {
    if (message.role !== 'tool' && open.size > 0) break;
    const types: string[] = Array.isArray(message.content) ? message.content.map((part) => part.type) : [];
    if (types.includes('image')) yield "Unknown part type: 'image'";
    if (types.includes('image_url') && message.role !== 'user' && !isYutori) yield 'Only user messages can hold images';
    if (message.role === 'tool' && !open.delete(message.tool_call_id)) yield `No tool call ${message.tool_call_id}`;
    if (message.role === 'assistant') for (const { id } of message.tool_calls ?? []) open.add(id);
  }
  if (open.size > 0) yield `These tool_call_ids did not have response messages: ${[...open].join(', ')}`;
}

function* responsesRules({ body, model, images }: RequestOf<'responses'>): Complaints {
  if (reasonsByDefault(model) && 'temperature' in body && body.reasoning?.effort !== 'none')
    yield "Unsupported parameter: 'temperature' is not supported with this model.";
  if (body.previous_response_id) yield 'Previous response not found';
  if (images.some(({ width, height }) => Math.ceil(width / 32) * Math.ceil(height / 32) > 30_000))
    yield 'An image has too many patches';
  const items = Array.isArray(body.input) ? body.input : [];
  const calls = items.filter((item) => item.type === 'computer_call');
  const outputs = items.filter((item) => item.type === 'computer_call_output');
  for (const [index, item] of items.entries()) {
    if (item.type !== 'reasoning') continue;
    if (!item.encrypted_content) yield `Item '${item.id}' not found: items are not stored`;
    if (!('id' in (items[index + 1] ?? {})))
      yield `Item '${item.id}' of type 'reasoning' was provided without its required following item.`;
  }
  if (outputs.length > calls.length) yield 'No computer call found for a computer call output';
  for (const { call_id, pending_safety_checks } of calls) {
    const output = outputs.find((candidate) => candidate.call_id === call_id);
    if (!output?.output.image_url) yield `No tool output found for computer call ${call_id}`;
    else if ((output.acknowledged_safety_checks?.length ?? 0) !== (pending_safety_checks?.length ?? 0))
      yield `Computer tool has an unacknowledged safety check for ${call_id}`;
  }
}

function* complaints(request: SeenRequest): Complaints {
  if (request.api === 'chat') yield* chatRules(request);
  else if (request.api === 'responses') yield* responsesRules(request);
  else for (const rule of [claudeSettings, claudeMessages, claudeImages]) yield* rule(request);
}

/** The status and message with which the provider would turn the request down. */
export function objection(request: SeenRequest): [number, string] | undefined {
  const megabytes = request.api === 'anthropic' ? 32 : request.model.startsWith('n1') ? 10 : 50;
  if (request.bytes > megabytes * 1e6) return [413, 'Request exceeds the maximum allowed number of bytes'];
  const [complaint] = complaints(request);
  return complaint ? [400, complaint] : undefined;
}
