import type { RunResult } from './run.js';
import { NO_USAGE } from './usage.js';

/** A run that has done nothing yet. */
export function blankResult(id: string): RunResult {
  return {
    id,
    status: 'queued',
    reason: null,
    answer: null,
    output: null,
    steps: 0,
    files: [],
    usage: NO_USAGE,
    models: {},
    activeMs: 0,
  };
}
