import type { RunHandle } from '../client/run-handle.js';
import { messageOf } from '../contract/errors.js';
import type { PersonRequest, RunResult } from '../contract/run.js';
import { howToReply, resultText, stepText } from './format.js';
import { isTerminal, type JsonFlag, print, say } from './output.js';

function showRequest(run: RunHandle, request: PersonRequest, withdrawn: AbortSignal): void {
  say(`Step ${request.step} waits for a person. ${request.message}`, 'yellow');
  if (request.url) say(`Page: ${request.url}`);
  if (request.screenshot) say(`Screenshot: ${run.locate(request.screenshot)}`);
  say(howToReply(run.id, request), 'dim');
  if (!isTerminal()) return;
  import('./prompts.js')
    .then(({ askInPlace }) => askInPlace(run, request, withdrawn))
    .catch((error: unknown) => say(messageOf(error), 'red'));
}

/** Shows each step and each wait as it happens, and returns the result. */
export async function follow(run: RunHandle, { from = 1, showQueue = false } = {}): Promise<RunResult> {
  let shown: string | undefined;
  let prompt = new AbortController();
  for await (const event of run.events({ from })) {
    if ('step' in event) {
      say(stepText(event.step));
      continue;
    }
    const { status, waiting, reason } = event.status;
    const now = waiting?.id ?? (status === 'queued' ? `${status} ${reason}` : status);
    if (now === shown) continue;
    shown = now;
    prompt.abort();
    prompt = new AbortController();
    if (waiting) showRequest(run, waiting, prompt.signal);
    else if (status === 'paused') say(`Paused. Go on with: steadyhand resume ${run.id}`, 'yellow');
    else if (status === 'queued' && showQueue)
      say(reason ?? 'Waiting for an agent worker. If none is running: steadyhand worker', 'dim');
  }
  return run.result();
}

export function conclude(flags: JsonFlag, result: RunResult): void {
  print(flags, result, () => resultText(result));
  process.exitCode = result.status === 'completed' ? 0 : 1;
}
