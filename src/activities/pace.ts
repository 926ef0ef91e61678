import { Context } from '@temporalio/activity';
import type { Model } from '../contract/model.js';
import { endpointOf } from '../models/access.js';
import type { RateLimit } from '../store/rate-limit.js';
import { digest } from '../store/stored.js';
import type { AgentContext } from './context.js';

/** A limit can be lifted early, as by a top-up. After this long the others find out for themselves. */
const LONGEST_HOLD_MS = 60_000;

/** Providers count by model and account. Too little of the hash is kept for it to confirm a guess at the key. */
function limitOf({ store, env }: AgentContext, model: Model): RateLimit {
  const { url, key = '' } = endpointOf(model, env);
  return store.rateLimit(digest(JSON.stringify([url, model.name, digest(key).slice(0, 4)])));
}

/** Passes a provider's Retry-After on to every run that calls the model, on any worker. */
export function holdOthers(context: AgentContext, model: Model, waitMs: number): Promise<void> {
  return limitOf(context, model).hold(Date.now() + Math.min(waitMs, LONGEST_HOLD_MS));
}

/** Waits until the model may be called, and returns how long that took. */
export async function awaitTurn(context: AgentContext, model: Model): Promise<number> {
  const limit = limitOf(context, model);
  let waitedMs = 0;
  async function waitUntil(time: number): Promise<boolean> {
    const ms = Math.ceil(time - Date.now());
    if (ms <= 0) return false;
    waitedMs += ms;
    await Context.current().sleep(ms);
    return true;
  }
  async function sitOutHold(): Promise<boolean> {
    const until = await limit.heldUntil();
    // A job that would not wait so long asks the provider, whose own refusal sends it to its fallback.
    return until - Date.now() <= model.retry.maxWaitSeconds * 1000 && waitUntil(until);
  }
  for (;;) {
    if (await sitOutHold()) continue;
    const hasWaited = model.requestsPerMinute && (await waitUntil(await limit.takeSlot(model.requestsPerMinute)));
    // A hold that came meanwhile voids the slot, or all who waited would call at once when it ends.
    if (!hasWaited || !(await sitOutHold())) return waitedMs;
  }
}
