import { expect, test } from 'vitest';
import type { Part } from '../../src/contract/message.js';
import { startModelServer } from '../support/model-server.js';
import { HELLO, useModels } from './harness.js';

const models = useModels();
const failure = (...args: Parameters<typeof models.call>) =>
  models.call(...args).then(
    () => expect.unreachable(),
    (error) => error,
  );

const window = "This model's maximum context length is 32768 tokens. However, you requested more.";

test.each([
  ['openai/m', 429, { code: 'rate_limit_exceeded', message: 'Slow down' }, 'retry', 'Slow down'],
  ['openai/m', 429, { code: 'insufficient_quota', message: 'No quota' }, 'fatal', 'credit'],
  ['openai/m', 429, { code: 'project_spend_limit_exceeded', message: 'Spent' }, 'fatal', 'spending'],
  ['openai/m', 503, { message: 'Busy' }, 'retry', '503'],
  [
    'openai/m',
    404,
    { code: 'model_not_found', message: 'No such model' },
    'fatal',
    "No such model. Check the model's name",
  ],
  ['openai/m', 400, { code: 'context_length_exceeded', message: 'Too much' }, 'overflow', 'Too much'],
  ['openai/m', 400, { message: "Unsupported parameter: 'temperature'" }, 'fatal', "Remove the model's temperature"],
  ['openai/m', 200, { code: 'misalignment_policy_violation', message: 'Stopped' }, 'fatal', 'Stopped'],
  ['openai/m', 200, { code: 'server_error', message: 'Oops' }, 'retry', 'Oops'],
  ['openrouter/m', 200, { code: 429, message: 'Upstream', metadata: { raw: 'Limited' } }, 'retry', 'Upstream: Limited'],
  ['openrouter/m', 200, { code: 402, message: 'Pay' }, 'fatal', 'credit'],
  ['ollama/m', 500, 'The runner stopped', 'retry', 'The runner stopped'],
  ['vllm/m', 400, { message: 'At most 1 image(s) may be provided in one request.' }, 'fatal', 'maxImages'],
  ['vllm/m', 400, { message: window }, 'overflow', '32768'],
  [{ provider: 'vllm', name: 'm', maxTokens: 65535 }, 400, { message: window }, 'fatal', "Lower the model's maxTokens"],
  ['anthropic/m', 529, { type: 'overloaded_error', message: 'Overloaded' }, 'retry', 'Overloaded'],
  [
    'anthropic/m',
    429,
    { message: 'Cap', details: { error_code: 'enforced_spend_limit_reached' } },
    'fatal',
    'spending',
  ],
  ['anthropic/m', 413, { type: 'request_too_large', message: 'Big' }, 'overflow', 'Big'],
  ['anthropic/m', 400, { message: 'prompt is too long: 9 tokens > 8 maximum' }, 'overflow', 'too long'],
])('%j answering %i %j is %s', async (model, status, error, kind, words) => {
  models.answer({ status, body: { error } });
  expect(await failure(model)).toMatchObject({ name: 'ModelError', kind, message: expect.stringContaining(words) });
  expect(models.server.requests).toHaveLength(1);
});

test.each(['openai/m', 'anthropic/m'])('%s passes on each form of Retry-After', async (model) => {
  const wait = async (headers) => {
    models.answer({ status: 429, headers });
    return (await failure(model)).retryAfterMs;
  };
  expect(await wait({ 'retry-after': '3600' })).toBe(3_600_000);
  expect(await wait({ 'retry-after-ms': '250', 'retry-after': '1' })).toBe(250);
  expect(await wait({ 'retry-after': new Date(Date.now() + 7_200_000).toUTCString() })).toBeGreaterThan(3_600_000);
  expect(await wait({})).toBeUndefined();
});

test.each([
  ['openai', 'OPENAI_API_KEY'],
  ['anthropic', 'ANTHROPIC_API_KEY'],
])('a bad %s key is named but not shown', async (provider, variable) => {
  const error = await failure(`${provider}/m`, HELLO, { env: { ...models.server.env, [variable]: 'sk-wrong-secret' } });
  expect(error).toMatchObject({ kind: 'fatal', message: expect.stringContaining(`[key]. Check ${variable}`) });
  expect(error.cause).toBeUndefined();
});

test("Gemini's error is read out of its array", async () => {
  models.answer({ status: 400, body: [{ error: { code: 400, message: 'Unknown name' } }] });
  expect((await failure('gemini/m')).message).toBe('gemini/m answered 400: Unknown name.');
});

test('a key that a server echoes is kept out of the raw reply', async () => {
  models.answer(({ headers }) => ({ status: 200, body: { choices: [{ message: { content: 'Hi' } }], headers } }));
  expect((await models.call('openai/m')).raw).toMatchObject({ headers: { authorization: 'Bearer [key]' } });
});

test.each([
  [{ status: 200, headers: { 'content-type': 'text/html' }, body: '<html>Sign in</html>' }, 'OPENAI_BASE_URL'],
  [{ status: 200, body: { choices: [] } }, "provider's format"],
  [{ status: 200, body: '{"choices": [' }, 'no whole reply'],
  [{ status: 502, headers: { 'content-type': 'text/html' }, body: 'x'.repeat(5000) }, '502'],
])('a broken reply is tried again (%#)', async (reply, words) => {
  models.answer(reply);
  const { kind, message } = await failure('openai/m');
  expect([kind, message]).toEqual(['retry', expect.stringContaining(words)]);
  expect(message.length).toBeLessThan(800);
});

test('a server that is down is named with its variable', async () => {
  const gone = await startModelServer(() => '');
  await gone.close();
  const error = await failure('vllm/m', HELLO, { env: gone.env });
  expect(error).toMatchObject({ kind: 'retry', message: expect.stringMatching(/VLLM_BASE_URL.*ECONNREFUSED/) });
});

test.each(['openai', 'anthropic'])(
  'a silent %s server times out, and a cancelled call is no model error',
  async (provider) => {
    models.answer(() => new Promise(() => {}));
    const error = await failure({ provider, name: 'm', retry: { timeoutSeconds: 0.05 } });
    expect(error).toMatchObject({ kind: 'retry', message: expect.stringContaining('retry.timeoutSeconds') });

    const controller = new AbortController();
    models.answer(() => new Promise(() => controller.abort('cancelled')));
    expect(await failure(`${provider}/m`, HELLO, { signal: controller.signal })).toBe('cancelled');
  },
);

test('a request over the size cap is an overflow before anything is sent', async () => {
  const part: Part = { type: 'image', image: await models.image({ width: 8, height: 8 }) };
  const request = { messages: [{ role: 'user' as const, parts: Array(24).fill(part) }] };
  expect(await failure('anthropic/m', request, { readBlob: async () => Buffer.alloc(1e6) })).toMatchObject({
    kind: 'overflow',
  });
  expect([models.server.requests, models.server.rejections]).toEqual([[], []]);
});

test("a job from a shared queue cannot send the worker's key to its own endpoint", async () => {
  const other = await startModelServer(() => 'Hi');
  const model = { provider: 'openai', name: 'm', baseUrl: `${other.url}/v1` };
  const error = await failure(model, HELLO, { trusted: false });
  await other.close();
  expect(error).toMatchObject({ kind: 'fatal', message: expect.stringContaining('OPENAI_BASE_URL') });
  expect([other.requests, other.rejections]).toEqual([[], []]);
});
