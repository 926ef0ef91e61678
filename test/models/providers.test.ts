import { afterEach, describe, expect, test, vi } from 'vitest';
import type { Message, ModelRequest } from '../../src/contract/message.js';
import { modelSchema, PROVIDER_NAMES } from '../../src/contract/model.js';
import { isPriced } from '../../src/models/price.js';
import { HELLO, useModels } from './harness.js';

const models = useModels();
afterEach(() => vi.unstubAllEnvs());

const text = (words: string) => ({ type: 'text', text: words }) as const;

test.each(PROVIDER_NAMES)(
  '%s gets its own key, the text and the images, and none of the ambient settings',
  async (provider) => {
    vi.stubEnv('OPENAI_ORG_ID', 'ambient');
    vi.stubEnv('OPENAI_CUSTOM_HEADERS', 'x-gateway: ambient');
    vi.stubEnv('ANTHROPIC_CUSTOM_HEADERS', 'x-gateway: ambient');
    const images = [
      await models.image({ width: 64, height: 48 }),
      await models.image({ width: 32, height: 20 }, 'png'),
    ];
    const parts = [text('Größe'), ...images.map((image) => ({ type: 'image', image }) as const)];
    models.answer({ text: 'Hi', thinking: 'A greeting.' });

    const reply = await models.call(`${provider}/some-model`, {
      system: 'Be brief.',
      messages: [{ role: 'user', parts }],
    });

    expect(reply).toMatchObject({ message: { text: 'Hi' }, thinking: 'A greeting.', stop: 'end' });
    expect(reply.usage).toEqual({ modelCalls: 1, inputTokens: 1000, outputTokens: 50, usd: null });
    expect(models.sent).toMatchObject({
      system: 'Be brief.',
      lastUserText: 'Größe',
      images: [{ width: 64 }, { width: 32 }],
    });
    expect(models.sent.headers.authorization).toBe(`Bearer sk-scripted-${provider}`);
    expect(JSON.stringify(models.sent.headers)).not.toContain('ambient');
    expect(models.sent.body).not.toHaveProperty('temperature');
    expect(models.sent.body).not.toHaveProperty('stream');
  },
);

test.each([
  [
    { provider: 'openai', maxTokens: 9, temperature: 0, topP: 0.5 },
    { max_completion_tokens: 9, temperature: 0, top_p: 0.5 },
  ],
  [{ provider: 'openai', thinking: 'high' }, { reasoning_effort: 'high' }],
  [{ provider: 'vllm' }, { top_p: 0.8, repetition_penalty: 1.05, max_tokens: 512 }],
  [
    { provider: 'vllm', maxTokens: 9, extra: { repetition_penalty: 1 } },
    { max_tokens: 9, repetition_penalty: 1 },
  ],
  [{ provider: 'vllm', thinking: false }, { chat_template_kwargs: { enable_thinking: false } }],
  [{ provider: 'ollama', maxTokens: 9 }, { max_tokens: 9 }],
  [
    { provider: 'qwen', thinking: 2000 },
    { enable_thinking: true, thinking_budget: 2000 },
  ],
  [{ provider: 'gemini', thinking: 2000 }, { extra_body: { google: { thinking_config: { thinking_budget: 2000 } } } }],
  [{ provider: 'openrouter', thinking: 'low' }, { reasoning: { effort: 'low' } }],
  [{ provider: 'volcengine', thinking: true }, { thinking: { type: 'enabled' } }],
  [
    { provider: 'anthropic', thinking: 'max' },
    { thinking: { type: 'adaptive' }, output_config: { effort: 'max' } },
  ],
  [{ provider: 'anthropic', name: 'claude-sonnet-5-5', thinking: false }, { thinking: { type: 'between_tools' } }],
  [{ provider: 'anthropic', name: 'claude-haiku-5-5', thinking: false }, { thinking: { type: 'disabled' } }],
  [{ provider: 'anthropic', name: 'claude-haiku-4-5', thinking: 20_000 }, { thinking: { budget_tokens: 20_000 } }],
  [{ provider: 'anthropic', name: 'claude-sonnet-4-20250514', thinking: true }, { thinking: { type: 'enabled' } }],
  [{ provider: 'anthropic' }, { system: [{ cache_control: { type: 'ephemeral' } }] }],
  [{ provider: 'openrouter', name: 'anthropic/claude' }, { messages: [{ content: [{ cache_control: {} }] }, {}] }],
])('%j sends %j', async (settings, fields) => {
  await models.call({ name: 'some-model', ...settings });
  expect(models.sent.body).toMatchObject(fields);
});

test("a server that needs no key is not sent another provider's", async () => {
  vi.stubEnv('OPENAI_API_KEY', 'sk-scripted-ambient');
  await models.call('vllm/m', HELLO, { env: { ...models.server.env, VLLM_API_KEY: undefined } });
  expect(models.sent.headers.authorization).toBe('Bearer none');
});

test('textLast, imageDetail and maxImages shape the messages', async () => {
  const shot = async (width: number): Promise<Message> => ({
    role: 'user',
    parts: [text('Now'), { type: 'image', image: await models.image({ width, height: 10 }) }],
  });
  const messages: Message[] = [await shot(10), { role: 'assistant', text: 'Next' }, await shot(20)];
  await models.call({ provider: 'vllm', name: 'm', textLast: true, imageDetail: 'high', maxImages: 1 }, { messages });
  expect(models.sent.images).toMatchObject([{ width: 20 }]);
  expect(models.sent.body).toMatchObject({
    messages: [{}, {}, { content: [{ image_url: { detail: 'high' } }, text('Now')] }],
  });
});

test("a sliding history does not echo Claude's thinking, and leaves out an empty reply", async () => {
  models.answer({ text: 'One', thinking: 'Hm' });
  const { message } = await models.call('anthropic/claude-sonnet-5-5');
  const user: Message = { role: 'user', parts: [text('Other words'), text('')] };
  await models.call('anthropic/claude-sonnet-5-5', {
    messages: [user, message, user, { role: 'assistant', text: '' }, user],
  });
  expect(models.sent.text).toContain('One');
});

test.each([
  [{}, '/openai/v1/chat/completions', 'authorization'],
  [{ OPENAI_API_VERSION: '2025-04-01' }, '/openai/deployments/mine/chat/completions?api-version=2025-04-01', 'api-key'],
])('azure with %j goes to %s', async (version, path, header) => {
  const env = { AZURE_OPENAI_ENDPOINT: `${models.server.url}/`, AZURE_OPENAI_API_KEY: 'sk-scripted-azure', ...version };
  await models.call('azure/mine', HELLO, { env });
  expect(models.sent.path).toBe(path);
  expect(models.sent.headers[header]).toContain('sk-scripted-azure');
});

describe.each<[string, string, ModelRequest]>([
  ['Chat Completions', 'openai', HELLO],
  ['Responses', 'openai', { ...HELLO, computer: { type: 'computer' } }],
  [
    'Messages',
    'anthropic',
    { ...HELLO, computer: { type: 'computer_toolset_20260801', display: { width: 9, height: 9 } } },
  ],
])('%s', (_, provider, request) => {
  test.each([false, true])('reads calls, thinking and cached tokens with stream: %s', async (stream) => {
    const input = [{ type: 'wait' }];
    models.answer({
      thinking: 'Hm',
      calls: [{ name: 'computer', input }],
      usage: { input: 1000, cached: 800, output: 100 },
    });
    const price = { input: 10, output: 20, cacheRead: 1 };
    const reply = await models.call({ provider, name: 'm', price, extra: { stream } }, request);
    expect(reply).toMatchObject({ thinking: 'Hm', stop: 'end', message: { calls: [{ name: 'computer', input }] } });
    expect(reply.usage).toEqual({ modelCalls: 1, inputTokens: 1000, outputTokens: 100, usd: 0.0048 });
  });

  test.each(['cut-off', 'refusal'] as const)('reports a %s', async (stop) => {
    models.answer({ text: 'I', stop });
    expect(await models.call({ provider, name: 'm' }, request)).toMatchObject({ stop, message: { text: 'I' } });
  });
});

test('a time limit above that of the built-in fetch works', async () => {
  for (const provider of ['openai', 'anthropic'])
    expect((await models.call({ provider, name: 'm', retry: { timeoutSeconds: 900 } })).message.text).toBe('Hi');
});

test('the price library prices a known model, and a reply without usage costs an unknown sum', async () => {
  expect((await models.call('openai/gpt-6.1-sol')).usage.usd).toBeGreaterThan(0);
  expect(await isPriced(modelSchema.parse('vllm/gpt-6.1-sol'))).toBe(false);
  models.answer({ status: 200, body: { choices: [{ message: { content: 'Bare' } }] } });
  expect(await models.call('openai/gpt-6.1-sol')).toMatchObject({ message: { text: 'Bare' }, usage: { usd: null } });
});

test("Gemini's empty call ids, tagged thinking and hidden tokens are read", async () => {
  const message = {
    content: '<thought>Hm</thought>Go',
    tool_calls: [{ id: '', function: { name: 'f', arguments: '{' } }],
  };
  const usage = { prompt_tokens: 30, completion_tokens: 10, total_tokens: 100 };
  models.answer({ status: 200, body: { choices: [{ message }], usage } });
  expect(await models.call('gemini/m')).toMatchObject({
    message: { text: 'Go', calls: [{ id: 'call_1_0', input: '{' }] },
    thinking: 'Hm',
    usage: { outputTokens: 70 },
  });
});
