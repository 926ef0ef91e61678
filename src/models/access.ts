import { type Model, modelLabel, modelSchema, type ProviderName } from '../contract/model.js';
import { PROVIDERS, thinkingFields } from './providers.js';

export type Env = Record<string, string | undefined>;

/** Where a model's requests go, and what goes with them. */
export interface Endpoint {
  url: string;
  key?: string;
  /** Set for Azure's dated API. */
  apiVersion?: string;
  /** All of the environment that the SDK gets to see. */
  sdkEnv: Env;
}

const DEFAULT_MODELS = [
  'anthropic/claude-sonnet-5-5',
  'openai/gpt-6.1-sol',
  'gemini/gemini-flash-latest',
  'openrouter/anthropic/claude-sonnet-5.5',
].map((label) => modelSchema.parse(label));

export function keyVariable(provider: ProviderName): string {
  return PROVIDERS[provider].keyVariables[0];
}

export function baseUrlVariable(provider: ProviderName): string {
  return `${provider.toUpperCase()}_BASE_URL`;
}

const AZURE_VERSION_VARIABLES = ['AZURE_OPENAI_API_VERSION', 'OPENAI_API_VERSION'];

/** All that decide where a provider's requests go. */
export function addressVariables(provider: ProviderName): string[] {
  const { otherUrlVariable } = PROVIDERS[provider];
  return [
    baseUrlVariable(provider),
    ...(otherUrlVariable ? [otherUrlVariable] : []),
    ...(provider === 'azure' ? AZURE_VERSION_VARIABLES : []),
  ];
}

export const DEFAULT_KEY_VARIABLES: string[] = DEFAULT_MODELS.map((model) => keyVariable(model.provider));

function firstSet(env: Env, names: (string | undefined)[]): string | undefined {
  return names.map((name) => name && env[name]?.trim()).find(Boolean);
}

function withoutEndSlash(url: string | undefined): string | undefined {
  return url?.replace(/(?<!\/)\/+$/, '');
}

/** The endpoint that the worker's user set, or else the provider's. */
function workerUrl(provider: ProviderName, env: Env): string | undefined {
  const { otherUrlVariable, baseUrl } = PROVIDERS[provider];
  return withoutEndSlash(firstSet(env, [baseUrlVariable(provider), otherUrlVariable]) ?? baseUrl);
}

/** Azure's portal shows a bare host. An API version selects the dated API, unless the address says v1. */
function azureAddress(url: string, env: Env): Pick<Endpoint, 'url' | 'apiVersion'> {
  if (url.endsWith('/v1')) return { url };
  const apiVersion = firstSet(env, AZURE_VERSION_VARIABLES);
  const root = url.replace(/\/openai$/, '');
  return { url: apiVersion ? `${root}/openai` : `${root}/openai/v1`, apiVersion };
}

/** The URL is empty if there is none. `accessProblem` says whether the endpoint may be used. */
export function endpointOf({ provider, baseUrl }: Model, env: Env): Endpoint {
  const { keyVariables, sdkVariables = [] } = PROVIDERS[provider];
  const url = withoutEndSlash(baseUrl) ?? workerUrl(provider, env) ?? '';
  return {
    ...(provider === 'azure' && url ? azureAddress(url, env) : { url }),
    key: firstSet(env, keyVariables),
    sdkEnv: Object.fromEntries(sdkVariables.map((name) => [name, env[name]])),
  };
}

export function defaultModel(env: Env): Model | undefined {
  return DEFAULT_MODELS.find((model) => firstSet(env, PROVIDERS[model.provider].keyVariables));
}

/** The name of the variable that has to be set first. */
export function missingKey(model: Model, env: Env): string | undefined {
  const { keyless, baseUrl } = PROVIDERS[model.provider];
  const { key, url } = endpointOf(model, env);
  if (key || keyless === 'always' || (keyless === 'own-endpoint' && url !== baseUrl)) return undefined;
  return keyVariable(model.provider);
}

function endpointProblem(model: Model, env: Env, trusted: boolean): string | undefined {
  const variable = baseUrlVariable(model.provider);
  if (!trusted && model.baseUrl && withoutEndSlash(model.baseUrl) !== workerUrl(model.provider, env))
    return `has a baseUrl that is not this worker's. A job from a shared queue cannot choose the endpoint: set ${variable} on the worker.`;
  const { url } = endpointOf(model, env);
  if (!url) return `needs the address of its server. Set ${variable}.`;
  if (!/^https?:\/\/[^/@]+(\/|$)/i.test(url) || !URL.canParse(url))
    return `needs an address that starts with http:// or https:// and holds no password. Correct ${model.baseUrl ? 'baseUrl' : variable}.`;
  return undefined;
}

function keyProblem(model: Model, env: Env): string | undefined {
  const variable = keyVariable(model.provider);
  if (missingKey(model, env)) return `needs a key. Set ${variable} in the environment or in .env.`;
  if (/[^ -~]/.test(endpointOf(model, env).key ?? ''))
    return `cannot use ${variable}: it holds a line break or another character that no key has.`;
  return undefined;
}

function settingProblem(model: Model): string | undefined {
  if (!thinkingFields(model))
    return `does not take thinking: ${model.thinking}. Remove it, or see docs/models.md for the values.`;
  if (model.provider !== 'anthropic') return undefined;
  const refused = (['temperature', 'topP', 'imageDetail'] as const).find((name) => model[name] !== undefined);
  if (refused) return `does not take ${refused}. Remove it from the model's settings.`;
  if (typeof model.thinking === 'number' && model.maxTokens !== undefined && model.maxTokens <= model.thinking)
    return 'needs a maxTokens above its thinking budget.';
  return undefined;
}

/** Why a call could not work. A job is `trusted` if the worker's own user gave it. */
export function accessProblem(model: Model, env: Env, trusted: boolean): string | undefined {
  const problem = endpointProblem(model, env, trusted) ?? keyProblem(model, env) ?? settingProblem(model);
  return problem && `${modelLabel(model)} ${problem}`;
}
