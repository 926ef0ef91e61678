import type { BatchRecord, Ledger } from '../../contract/batch.js';
import type { Usage } from '../../contract/step.js';

/** A row may cost this many times as much as the dearest so far before its share of the cap stops it. */
const HEADROOM = 3;

export interface Share {
  reserved: number;
  /** The run's own `limits.usd`. */
  limit: number;
}

export function noteCost(ledger: Ledger, { usd, modelCalls }: Usage): void {
  const { row = 0, call = 0 } = ledger.dearest ?? {};
  ledger.dearest = { row: Math.max(row, usd ?? 0), call: Math.max(call, (usd ?? 0) / (modelCalls || 1)) };
}

/**
 * The part of the cap that the next row may spend. It is set aside until the row ends, so rows that run side by side
 * cannot pass the cap together. There is none if what is left would not pay for the dearest row so far: a row that
 * was cut off would leave its form half done.
 */
export function shareOf(cap: number, { job }: BatchRecord, ledger: Ledger, places: number): Share | undefined {
  const left = cap - (ledger.usage.usd ?? 0) - ledger.open.reduce((sum, { reserved }) => sum + reserved, 0);
  const { row = 0, call = 0 } = ledger.dearest ?? {};
  if (left < row - 1e-9 || left < 1e-9) return undefined;
  const share = Math.min(left, Math.max(row * HEADROOM, left / (places + 1)));
  // A run checks its limit before each call, so the last call needs room of its own.
  const limit = Math.min(Math.max(share - call * 0.999, 1e-9), job.limits.usd ?? Infinity);
  return { limit, reserved: Math.min(share, limit + call) };
}
