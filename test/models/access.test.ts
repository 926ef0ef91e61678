import { expect, test } from 'vitest';
import { modelSchema } from '../../src/contract/model.js';
import { accessProblem, DEFAULT_KEY_VARIABLES, defaultModel } from '../../src/models/access.js';
import { isPriced } from '../../src/models/price.js';
import { chargesForCaching, PROVIDERS } from '../../src/models/providers.js';

const own = 'https://gateway.example/v1';
const claude = { provider: 'anthropic', name: 'claude-opus-5-5' };
const claudeKey = { ANTHROPIC_API_KEY: 'k' };

test.each([...DEFAULT_KEY_VARIABLES, 'GOOGLE_API_KEY'])(
  '%s alone gives a default model that works and has a price',
  async (variable) => {
    const env = { [variable]: 'k' };
    const model = defaultModel(env)!;
    expect(accessProblem(model, env, false)).toBeUndefined();
    expect(await isPriced(model)).toBe(true);
  },
);

test("cache marks go to OpenAI's own endpoint alone, and to the models that know them", () => {
  const marked = (name, url = PROVIDERS.openai.baseUrl!) => chargesForCaching(modelSchema.parse(`openai/${name}`), url);
  const names = ['gpt-4o', 'gpt-5.5', 'gpt-5.6-sol', 'gpt-6-luna', 'o3'];
  expect(names.filter((name) => marked(name))).toEqual(['gpt-5.6-sol', 'gpt-6-luna']);
  expect(marked('gpt-6-luna', own)).toBe(false);
});

test('a blank key is no key', () => {
  expect(defaultModel({ OPENAI_API_KEY: ' ' })).toBeUndefined();
});

test.each([
  ['openai/m', { OPENAI_BASE_URL: own }],
  ['vllm/m', { VLLM_BASE_URL: own }],
  ['ollama/m', {}],
  ['gemini/m', { GOOGLE_API_KEY: 'k\r\n' }],
  [{ provider: 'openai', name: 'm', baseUrl: `${own}/` }, { OPENAI_BASE_URL: own }],
])('%j is usable with %j', (model, env) => {
  expect(accessProblem(modelSchema.parse(model), env, false)).toBeUndefined();
});

test.each([
  ['openai/m', { OPENAI_BASE_URL: 'https://api.openai.com/v1/' }, 'Set OPENAI_API_KEY'],
  ['qwen/m', { OPENAI_API_KEY: 'k' }, 'Set DASHSCOPE_API_KEY'],
  ['openai/m', { OPENAI_API_KEY: 'sk-a\nb' }, 'line break'],
  ['vllm/m', {}, 'Set VLLM_BASE_URL'],
  ['vllm/m', { VLLM_BASE_URL: 'gpu.example:8000' }, 'Correct VLLM_BASE_URL'],
  ['azure/m', { AZURE_OPENAI_API_KEY: 'k' }, 'Set AZURE_BASE_URL'],
  [{ provider: 'vllm', name: 'm', baseUrl: own }, {}, 'shared queue'],
  [{ ...claude, temperature: 0 }, claudeKey, 'temperature'],
  [{ ...claude, thinking: false }, claudeKey, 'thinking: false'],
  [{ ...claude, thinking: 2000 }, claudeKey, 'thinking: 2000'],
  [{ ...claude, name: 'claude-haiku-4-5', thinking: 2000, maxTokens: 100 }, claudeKey, 'maxTokens'],
])('%j with %j is refused: %s', (model, env, words) => {
  expect(accessProblem(modelSchema.parse(model), env, false)).toContain(words);
});
