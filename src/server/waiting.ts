import type { RunHandle } from '../client/run-handle.js';
import type { RunResult, RunSummary } from '../contract/run.js';
import type { Step } from '../contract/step.js';

interface Wait {
  ms: number;
  /** By default, until the run needs somebody. Its end always ends the wait. */
  until?(this: void, result: RunResult): boolean;
  signal?: AbortSignal;
  onStep?(this: void, step: Step): Promise<void>;
}

function needsSomebody({ status }: RunResult): boolean {
  return status === 'waiting' || status === 'paused';
}

/** Waits for at most `ms`, and says where the run then stands. */
export async function waitFor(
  run: RunHandle,
  { ms, until = needsSomebody, signal, onStep }: Wait,
): Promise<RunSummary> {
  const now = await run.status();
  if (ms === 0 || until(now)) return now;
  const over = new AbortController();
  const timer = setTimeout(() => over.abort(), ms);
  signal?.addEventListener('abort', () => over.abort());
  try {
    for await (const event of run.events({ from: onStep ? now.steps + 1 : Infinity, signal: over.signal })) {
      if ('step' in event) await onStep?.(event.step);
      else if (until(event.status)) break;
    }
  } finally {
    clearTimeout(timer);
  }
  return run.status();
}
