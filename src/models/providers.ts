import { claudeGeneration } from '../contract/claude.js';
import type { Model, ProviderName } from '../contract/model.js';

export type Fields = Record<string, unknown>;
type Thinking = NonNullable<Model['thinking']>;

interface Provider {
  /** The first one that is set counts. Messages name the first. */
  keyVariables: [string, ...string[]];
  /** Without one, the user has to give an endpoint. */
  baseUrl?: string;
  /** Read after `<PROVIDER>_BASE_URL`. */
  otherUrlVariable?: string;
  /** Where a request may go without a key. */
  keyless?: 'always' | 'own-endpoint';
  /** Variables that its SDK may see. They go wherever the key goes. */
  sdkVariables?: string[];
  /** Its name in the price library. */
  pricedAs?: string;
  /** The name of the output limit, where it is not `max_tokens`. */
  maxTokensField?: string;
  /** The most base64 that a request's images may take: its size limit, less room for text. */
  maxImageBytes?: number;
  /** Request fields that the model's settings override. */
  defaults?: Fields;
  /** The request fields for the `thinking` setting; undefined for a value that the provider cannot express. */
  thinking(value: Thinking, name: string): Fields | undefined;
}

export function effortOf(value: Exclude<Thinking, number>): Exclude<Thinking, number | boolean> | 'none' {
  if (typeof value === 'string') return value;
  return value ? 'medium' : 'none';
}

function reasoningEffort(value: Thinking): Fields | undefined {
  return typeof value === 'number' ? undefined : { reasoning_effort: effortOf(value) };
}

function claudeWithoutThinking(name: string): Fields | undefined {
  const isRecent = claudeGeneration(name) >= 5.5;
  if (/fable|mythos/.test(name) || (isRecent && name.includes('opus'))) return undefined;
  // The least that Sonnet offers from 5.5 on.
  return { thinking: { type: isRecent && name.includes('sonnet') ? 'between_tools' : 'disabled' } };
}

function claudeThinking(value: Thinking, name: string): Fields | undefined {
  if (value === false) return claudeWithoutThinking(name);
  const generation = claudeGeneration(name);
  if (typeof value === 'number')
    return generation <= 4.6 ? { thinking: { type: 'enabled', budget_tokens: value } } : undefined;
  if (generation < 4.6) return value === true ? claudeThinking(2048, name) : undefined;
  // Newer models send their thinking as an empty text unless asked for a summary.
  const thinking = { type: 'adaptive', display: 'summarized' };
  return value === true ? { thinking } : { thinking, output_config: { effort: value === 'minimal' ? 'low' : value } };
}

function geminiThinking(value: Thinking): Fields | undefined {
  if (value === false || typeof value === 'string') return reasoningEffort(value);
  const budget = value === true ? undefined : value;
  return { extra_body: { google: { thinking_config: { include_thoughts: true, thinking_budget: budget } } } };
}

/** Every provider but `anthropic` speaks OpenAI's protocol. */
export const PROVIDERS: Record<ProviderName, Provider> = {
  openai: {
    keyVariables: ['OPENAI_API_KEY'],
    baseUrl: 'https://api.openai.com/v1',
    keyless: 'own-endpoint',
    sdkVariables: ['OPENAI_ORG_ID', 'OPENAI_PROJECT_ID', 'OPENAI_CUSTOM_HEADERS'],
    pricedAs: 'openai',
    maxImageBytes: 45e6,
    maxTokensField: 'max_completion_tokens',
    thinking: reasoningEffort,
  },
  anthropic: {
    keyVariables: ['ANTHROPIC_API_KEY'],
    baseUrl: 'https://api.anthropic.com',
    sdkVariables: ['ANTHROPIC_CUSTOM_HEADERS'],
    pricedAs: 'anthropic',
    maxImageBytes: 28e6,
    thinking: claudeThinking,
  },
  azure: {
    keyVariables: ['AZURE_OPENAI_API_KEY', 'AZURE_API_KEY'],
    otherUrlVariable: 'AZURE_OPENAI_ENDPOINT',
    pricedAs: 'azure',
    maxImageBytes: 45e6,
    maxTokensField: 'max_completion_tokens',
    thinking: reasoningEffort,
  },
  vllm: {
    keyVariables: ['VLLM_API_KEY'],
    keyless: 'always',
    defaults: { top_p: 0.8, repetition_penalty: 1.05, max_tokens: 512 },
    thinking: (value) =>
      typeof value === 'boolean' ? { chat_template_kwargs: { enable_thinking: value } } : reasoningEffort(value),
  },
  huggingface: {
    keyVariables: ['HF_TOKEN', 'HUGGINGFACE_API_KEY'],
    baseUrl: 'https://router.huggingface.co/v1',
    keyless: 'own-endpoint',
    thinking: reasoningEffort,
  },
  ollama: {
    keyVariables: ['OLLAMA_API_KEY'],
    baseUrl: 'http://localhost:11434/v1',
    keyless: 'always',
    thinking: reasoningEffort,
  },
  gemini: {
    keyVariables: ['GEMINI_API_KEY', 'GOOGLE_API_KEY'],
    baseUrl: 'https://generativelanguage.googleapis.com/v1beta/openai',
    pricedAs: 'google',
    thinking: geminiThinking,
  },
  qwen: {
    keyVariables: ['DASHSCOPE_API_KEY', 'QWEN_API_KEY'],
    baseUrl: 'https://dashscope-intl.aliyuncs.com/compatible-mode/v1',
    // Otherwise the server shrinks large screenshots, and pixel coordinates are off.
    defaults: { vl_high_resolution_images: true },
    thinking: (value) => {
      if (typeof value === 'string') return undefined;
      return typeof value === 'number' ? { enable_thinking: true, thinking_budget: value } : { enable_thinking: value };
    },
  },
  openrouter: {
    keyVariables: ['OPENROUTER_API_KEY'],
    baseUrl: 'https://openrouter.ai/api/v1',
    pricedAs: 'openrouter',
    thinking: (value) => {
      if (typeof value === 'boolean') return { reasoning: { enabled: value } };
      return { reasoning: typeof value === 'number' ? { max_tokens: value } : { effort: value } };
    },
  },
  volcengine: {
    keyVariables: ['ARK_API_KEY', 'VOLCENGINE_API_KEY'],
    baseUrl: 'https://ark.cn-beijing.volces.com/api/v3',
    thinking: (value) =>
      typeof value === 'boolean' ? { thinking: { type: value ? 'enabled' : 'disabled' } } : reasoningEffort(value),
  },
  yutori: {
    keyVariables: ['YUTORI_API_KEY'],
    baseUrl: 'https://api.yutori.com/v1',
    maxImageBytes: 9e6,
    maxTokensField: 'max_completion_tokens',
    thinking: () => undefined,
  },
};

/** From GPT-5.6 on, OpenAI charges extra to cache each whole request, unless it is told what to cache. */
export function chargesForCaching({ provider, name }: Model, url: string): boolean {
  const generation = Number(/^gpt-(\d+(?:\.\d+)?)/.exec(name)?.[1]);
  return provider === 'openai' && url === PROVIDERS.openai.baseUrl && generation >= 5.6;
}

export function thinkingFields({ provider, name, thinking }: Model): Fields | undefined {
  return thinking === undefined ? {} : PROVIDERS[provider].thinking(thinking, name);
}
