import type { Model } from '../contract/model.js';
import type { Usage } from '../contract/step.js';
import { PROVIDERS } from './providers.js';

export interface Tokens {
  /** Cached tokens included. */
  input: number;
  output: number;
  cacheRead: number;
  cacheWrite: number;
}

async function costOf({ price, provider, name }: Model, tokens: Tokens): Promise<number | null> {
  const { output, cacheRead, cacheWrite } = tokens;
  const fresh = Math.max(0, tokens.input - cacheRead - cacheWrite);
  if (price) {
    const cached = cacheRead * (price.cacheRead ?? price.input) + cacheWrite * (price.cacheWrite ?? price.input);
    return (fresh * price.input + cached + output * price.output) / 1e6;
  }
  const providerId = PROVIDERS[provider].pricedAs;
  if (!providerId) return null;
  const { calcPrice } = await import('@pydantic/genai-prices');
  const usage = {
    input_tokens: fresh + cacheRead + cacheWrite,
    output_tokens: output,
    cache_read_tokens: cacheRead,
    cache_write_tokens: cacheWrite,
  };
  return calcPrice(usage, name, { providerId })?.total_price ?? null;
}

export async function isPriced(model: Model): Promise<boolean> {
  return (await costOf(model, { input: 1, output: 1, cacheRead: 0, cacheWrite: 0 })) !== null;
}

/** A reply that reports no tokens has an unknown cost. */
export async function usageOf(model: Model, tokens: Tokens | undefined): Promise<Usage> {
  return {
    modelCalls: 1,
    inputTokens: tokens?.input ?? 0,
    outputTokens: tokens?.output ?? 0,
    usd: tokens ? await costOf(model, tokens) : null,
  };
}
