import type { Usage } from './step.js';

export const NO_USAGE: Usage = { modelCalls: 0, inputTokens: 0, outputTokens: 0, usd: 0 };

/** One unpriced call makes the whole sum unpriced. */
export function sumUsage(parts: Usage[]): Usage {
  return parts.reduce(
    (sum, part) => ({
      modelCalls: sum.modelCalls + part.modelCalls,
      inputTokens: sum.inputTokens + part.inputTokens,
      outputTokens: sum.outputTokens + part.outputTokens,
      usd: sum.usd === null || part.usd === null ? null : Math.round((sum.usd + part.usd) * 1e9) / 1e9,
    }),
    NO_USAGE,
  );
}
