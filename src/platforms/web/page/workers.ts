import { type Chain, cause, hold, isLive, now, resume } from './causes.js';
import { watchInstances, wrap } from './wrap.js';

/** A message with an id is a call, which gets a reply. Another may not. */
const CALL_MS = 5000;
const MESSAGE_MS = 1000;
/** More exchanges of one kind in a row are a loop. */
const MAX_ROUNDS = 12;
const MAX_OPEN = 200;
const LABELS = ['type', 'name', 'method', 'cmd', 'action'];

interface Question {
  id: unknown;
  kind: string;
  chain: Chain;
  until: number;
  release?: () => void;
}

/** Runs none of the page's getters. */
function field(data: unknown, name: string): unknown {
  return Object.getOwnPropertyDescriptor(Object(data), name)?.value;
}

function kindOf(data: unknown): string {
  const labels = LABELS.map((name) => field(data, name)).filter((label) => typeof label === 'string');
  return `worker ${labels.join(' ').slice(0, 100)}`;
}

/** The messages to one worker that it has not answered yet. */
class Exchange {
  private readonly open: Question[] = [];

  asked(data: unknown): void {
    const [id, kind, chain] = [field(data, 'id'), kindOf(data), cause()];
    const ms = id === undefined ? MESSAGE_MS : CALL_MS;
    const isIgnored = this.open.some((other) => other.kind === kind && other.until < now());
    const waits = isLive(chain) && !isIgnored && chain.steps.filter((step) => step === kind).length < MAX_ROUNDS;
    this.open.push({ id, kind, chain, until: now() + ms, release: waits ? hold(ms) : undefined });
    if (this.open.length > MAX_OPEN) this.open.shift();
  }

  answered(data: unknown): void {
    const id = field(data, 'id');
    const waiting = this.open.filter(({ until }) => until >= now());
    const question = [...waiting, ...this.open].find((other) => other.id === id);
    if (question) this.open.splice(this.open.indexOf(question), 1);
    question?.release?.();
    // What a worker says in the middle of a call, such as that data has changed, is part of that call.
    const { chain, kind, release } = question ?? waiting.findLast((other) => other.release) ?? {};
    resume(chain && kind && release ? { ...chain, steps: [...chain.steps, kind] } : undefined);
  }
}

/** Applications that keep their data in the browser ask a worker where others ask a server. */
export function trackWorkers(): void {
  const exchanges = new WeakMap<object, Exchange>();
  const watch = (end: EventTarget): void => {
    const exchange = new Exchange();
    exchanges.set(end, exchange);
    end.addEventListener('message', (event) => exchange.answered(Reflect.get(event, 'data')));
  };
  watchInstances(Worker, watch);
  if ('SharedWorker' in globalThis) watchInstances(SharedWorker, ({ port }) => watch(port));
  for (const { prototype } of [Worker, MessagePort]) {
    wrap(prototype, 'postMessage', (call, [data], end) => {
      const result = call();
      exchanges.get(Object(end))?.asked(data);
      return result;
    });
  }
}
