// Work counts as the action's unless it descends from a callback that is known to be background.

/** A line of callbacks, each scheduled by the one before. */
export interface Chain {
  action: number;
  /** Milliseconds spent on timers. */
  waited: number;
  /** The timers and requests on the way here. One that comes round again is a loop. */
  steps: readonly string[];
  /** Where the latest request was made. */
  stack?: string;
}

export const now = performance.now.bind(performance);
const post = MessagePort.prototype.postMessage.bind(restorer());
const pending = new Map<object, number>();
const BACKGROUND: Chain = { action: -1, waited: 0, steps: [] };
/** After this long nobody is waiting for the action, and following it would only cost time. */
const ACTION_LIFE_MS = 35_000;

/** Action 0 is the loading of the page. */
let root: Chain = { action: 0, waited: 0, steps: [] };
let current = root;
let restoring = false;
let began = now();
let changed = Number.NEGATIVE_INFINITY;

function restorer(): MessagePort {
  const { port1, port2 } = new MessageChannel();
  port1.onmessage = () => {
    restoring = false;
    current = root;
  };
  return port2;
}

const changes = new MutationObserver(() => {
  if (isLive(current)) changed = now();
});

export function begin(): void {
  root = { action: root.action + 1, waited: 0, steps: [] };
  current = root;
  began = now();
  pending.clear();
  changes.observe(document, { subtree: true, childList: true, attributes: true, characterData: true });
}

export function renew(): void {
  began = now();
  current = root;
}

export function isLive(chain: Chain): boolean {
  return chain.action === root.action && age() < ACTION_LIFE_MS;
}

export function isLoading(): boolean {
  return root.action === 0;
}

export function age(): number {
  return now() - began;
}

/** When the action's own callbacks last changed the document. */
export function lastChange(): number {
  return changed;
}

export function cause(): Chain {
  return current;
}

/** Makes a chain current for this task and its promise callbacks. Without one, what follows is background. */
export function resume(chain: Chain = BACKGROUND): void {
  current = chain;
  if (restoring || chain === root) return;
  restoring = true;
  post(0);
}

export function resumeAction(): void {
  current = root;
}

/** Keeps the action open until the returned function is called, or for `ms` at most. */
export function hold(ms = Number.POSITIVE_INFINITY): () => void {
  const token = {};
  pending.set(token, now() + ms);
  return () => void pending.delete(token);
}

export function isBusy(): boolean {
  for (const [token, deadline] of pending) if (deadline < now()) pending.delete(token);
  return pending.size > 0;
}

export function abandon(): void {
  pending.clear();
}

export function callSite(): string {
  return String(new Error().stack).slice(0, 1000);
}
