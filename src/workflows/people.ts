import { allHandlersFinished, CancellationScope, condition } from '@temporalio/workflow';
import type { PersonRequest } from '../contract/run.js';
import type { Reply } from '../contract/steering.js';
import { notify, type Run, report } from './context.js';
import { type Ending, nextKey, tell } from './state.js';

/** Waits while the run is paused, or until `leave`. After any pause the agent looks afresh, and is told why. */
export async function sitOutPause(run: Run, leave = (): boolean => false): Promise<void> {
  const { state, steering } = run;
  if (!steering.interrupted) return;
  while (!steering.cancelled && (steering.paused || state.result.status === 'paused')) {
    if (steering.paused) await report(run, 'paused');
    await condition(() => !steering.paused || steering.cancelled || leave());
    if (steering.paused) return;
    await condition(allHandlersFinished);
    await report(run, state.session ? 'running' : 'queued');
  }
  steering.interrupted = false;
  state.screen = undefined;
  if (state.session)
    tell(state, 'The run was paused, and a person may have used the screen. Go on from what it shows now.');
}

/** The one way to wait for a person. Silence ends the run: it never means yes. */
export async function askPerson(
  run: Run,
  request: Pick<PersonRequest, 'kind' | 'message' | 'action' | 'element'>,
): Promise<{ reply: Reply; screenWasUsed: boolean } | { ending: Ending }> {
  const { state, steering } = run;
  const { result, screen } = state;
  const { waitMinutes } = state.rules.limits;
  const waitMs = Math.ceil(waitMinutes * 60_000);
  const awaited: NonNullable<typeof steering.awaited> = { id: `${result.id}/${nextKey(state)}` };
  steering.awaited = awaited;
  result.waiting = {
    ...request,
    id: awaited.id,
    step: result.steps,
    url: screen?.url,
    screenshot: screen?.screenshot ?? undefined,
    size: screen?.size,
    expiresAt: new Date(Date.now() + waitMs).toISOString(),
  };
  const answered = condition(() => awaited.reply !== undefined || steering.cancelled, waitMs);
  await report(run, 'waiting', request.message);
  const notification = new CancellationScope();
  void notification.run(async () => notify(run));
  await answered;
  // It is out of date now, and its retries would hold up the run.
  notification.cancel();
  steering.awaited = result.waiting = state.screen = undefined;
  if (steering.cancelled) return { ending: { status: 'cancelled' } };
  if (!awaited.reply) {
    return {
      ending: { status: 'exhausted', reason: `Nobody answered within ${waitMinutes} minutes: ${request.message}` },
    };
  }
  await report(run, 'running');
  await condition(allHandlersFinished);
  const screenWasUsed = steering.interrupted;
  await sitOutPause(run);
  return steering.cancelled ? { ending: { status: 'cancelled' } } : { reply: awaited.reply, screenWasUsed };
}

export function denial(reply: Reply): string {
  return `A person denied this${reply.text ? `: ${reply.text}` : '.'}`;
}
