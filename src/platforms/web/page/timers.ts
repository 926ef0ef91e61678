import { age, type Chain, callSite, cause, hold, isLive, isLoading, lastChange, now, resume } from './causes.js';
import { watchInstances, wrap } from './wrap.js';

/** What one chain may spend on timers. Beyond it they are the page's own business, such as hiding a toast. */
const TIMER_BUDGET_MS = 1000;
const LOAD_TIMER_BUDGET_MS = 500;
/** A fast loop that keeps changing the document is a scripted animation, and is followed this long. */
const ANIMATION_MS = 700;
const FAST_MS = 50;
const FRAME_MS = 16;
const MAX_STEPS = 200;

function isAnimating(chain: Chain, delay: number): boolean {
  return delay <= FAST_MS && !isLoading() && chain.waited < ANIMATION_MS && now() - lastChange() < FAST_MS * 2;
}

/** The chain that a timer's callback continues, or nothing if the timer is background. */
function follow(callback: { name: string }, delay: number, repeats: boolean): Chain | undefined {
  const chain = cause();
  if (!isLive(chain) || chain.steps.length > MAX_STEPS) return undefined;
  const waited = chain.waited + delay;
  if (waited > (isLoading() ? LOAD_TIMER_BUDGET_MS : TIMER_BUDGET_MS)) return undefined;
  // Some debouncers use the first tick of an interval, but a page that loads sets them only to poll.
  if (repeats && (isLoading() || delay >= TIMER_BUDGET_MS)) return undefined;
  const step = `${delay} ${callSite()}`;
  // The function that made the last request is scheduling itself.
  const polls = delay > FAST_MS && callback.name.length > 3 && chain.stack?.includes(`at ${callback.name} (`);
  const rounds = chain.steps.filter((other) => other === step).length;
  // Waiting two or three frames through one helper is common, and is no loop.
  if (polls || (rounds > (delay <= FRAME_MS ? 2 : 0) && !isAnimating(chain, delay))) return undefined;
  return { ...chain, waited, steps: [...chain.steps, step] };
}

function track(
  start: string,
  stop: string,
  delayOf: (args: unknown[]) => number,
  releases: Map<unknown, () => void>,
): void {
  const repeats = start === 'setInterval';
  wrap(globalThis, start, (call, args) => {
    const [callback] = args;
    if (typeof callback !== 'function') return call();
    const delay = delayOf(args);
    let chain = follow(callback, delay, repeats);
    args[0] = function (this: unknown, ...given: unknown[]): unknown {
      releases.get(id)?.();
      releases.delete(id);
      resume(chain);
      if (repeats) {
        chain =
          chain && isLive(chain) && isAnimating(chain, delay)
            ? { ...chain, waited: chain.waited + Math.max(delay, 4) }
            : undefined;
        if (chain) releases.set(id, hold(delay + 500));
      }
      return callback.apply(this, given);
    };
    const id = call();
    // The limit is for frames out of sight, whose callbacks the browser holds back.
    if (chain) releases.set(id, hold(delay + 500));
    return id;
  });
  wrap(globalThis, stop, (call, [id]) => {
    releases.get(id)?.();
    releases.delete(id);
    return call();
  });
}

/** React schedules its rendering through a message channel. */
function trackChannels(): void {
  const queues = new WeakMap<object, { chain: Chain; release?: () => void }[]>();
  const link = (from: MessagePort, to: MessagePort): void => {
    queues.set(from, []);
    to.addEventListener('message', () => {
      const sent = queues.get(from)?.shift();
      sent?.release?.();
      if (sent) resume(sent.chain);
    });
  };
  watchInstances(MessageChannel, ({ port1, port2 }) => {
    link(port1, port2);
    link(port2, port1);
  });
  wrap(MessagePort.prototype, 'postMessage', (call, _args, port) => {
    const queue = port instanceof MessagePort ? queues.get(port) : undefined;
    const chain = cause();
    // A port that was handed to a worker never reports back.
    if (queue && queue.length < 20)
      queue.push({ chain, release: isLive(chain) && queue.length < 3 && age() < 3000 ? hold(100) : undefined });
    return call();
  });
}

export function trackTimers(): void {
  const timers = new Map<unknown, () => void>();
  const delayOf = (args: unknown[]): number => Math.max(0, Number(args[1]) || 0);
  track('setTimeout', 'clearTimeout', delayOf, timers);
  track('setInterval', 'clearInterval', delayOf, timers);
  track('requestAnimationFrame', 'cancelAnimationFrame', () => FRAME_MS, new Map());
  trackChannels();
}
