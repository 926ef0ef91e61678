import {
  type Chain,
  callSite,
  cause,
  hold,
  isLive,
  isLoading,
  lastChange,
  now,
  resume,
  resumeAction,
} from './causes.js';
import { endpointOf } from './endpoint.js';
import { watchInstances, wrap } from './wrap.js';

/** How long an answer may take to be pushed. */
const PUSH_MS = 2000;
/** How libraries name their long polls. */
const LONG_POLL = /transport=(long)?polling|long[-_]?poll|\/cometd\b/i;
/** Paths that mostly name a long poll. One that a click asks is still given the time of a push. */
const LIKELY_POLL = /\/(poll|subscribe|listen|watch|wait|comet)$/i;
/** A request that the server holds this long is taken for a long poll. */
const HELD_MS = 500;
const MAX_REMEMBERED = 200;

const longPolls = new Map<string, Set<() => void>>();
const ignored = new Set<string>();
/** Kinds of message after which nothing was pushed, and kinds that are pushed unasked. */
const unanswered = new Set<string>();
const unasked = new Set<string>();
/** Open sockets, event streams and background requests, each with the time from which it could bring a push. */
const channels = new Map<object, number>();
let expected: { kind: string; until: number; release: () => void } | undefined;
let inFlight = 0;
let lastPush = Number.NEGATIVE_INFINITY;

function remember(kinds: Set<string>, kind: string): void {
  if (kinds.size < MAX_REMEMBERED) kinds.add(kind);
}

function kindOf(data: unknown): string {
  return typeof data === 'string' ? data.slice(0, 60).replaceAll(/[\d.]+/g, '0') : 'binary';
}

function expectPush(kind: string): void {
  if (expected && expected.until < now()) remember(unanswered, expected.kind);
  expected?.release();
  expected = unanswered.has(kind) ? undefined : { kind, until: now() + PUSH_MS, release: hold(PUSH_MS) };
}

function pushed(kind?: string): void {
  const routine = kind !== undefined && kind !== 'binary' && unasked.has(kind);
  if (!routine) lastPush = now();
  if (!expected || expected.until < now() || routine) {
    if (kind !== undefined && inFlight === 0) remember(unasked, kind);
    resume();
    return;
  }
  expected.release();
  expected = undefined;
  resumeAction();
}

export function ignoreEndpoint(endpoint: string): void {
  ignored.add(endpoint);
  for (const release of longPolls.get(endpoint) ?? []) release();
}

/** Starts following a request. The result is called just before the page hears of its end. */
function request(method: string, address: string): (status: number) => Chain | undefined {
  const url = URL.canParse(address, document.baseURI) ? new URL(address, document.baseURI).href : address;
  const endpoint = endpointOf(method, url);
  const reads = endpoint.startsWith('GET ');
  const parent = cause();
  const stack = isLive(parent) ? callSite() : '';
  const step = `${url} ${stack}`;
  const likely = reads && (LIKELY_POLL.test(endpoint) || ignored.has(endpoint));
  const named = LONG_POLL.test(url) || (likely && isLoading());
  const started = now();
  if (!isLive(parent) || named || (reads && parent.steps.includes(step))) {
    const token = {};
    channels.set(token, named || likely ? 0 : started + HELD_MS);
    // Where messages come by long polls, they go out as posts.
    if (!reads && isLive(parent) && !isLoading()) expectPush(kindOf(endpoint));
    return () => {
      if (reads && (channels.get(token) ?? 0) < now()) pushed();
      else resume();
      channels.delete(token);
      return cause();
    };
  }
  // An endpoint that once outlasted the cap may only be slow, so a click that asks it gets the whole wait.
  const release = hold(likely && !ignored.has(endpoint) ? PUSH_MS : undefined);
  if (reads && isLoading()) longPolls.set(endpoint, (longPolls.get(endpoint) ?? new Set()).add(release));
  inFlight++;
  return (status) => {
    inFlight--;
    release();
    longPolls.get(endpoint)?.delete(release);
    // Reading again after a write is no poll.
    const steps = reads ? [...parent.steps, step] : parent.steps.filter((other) => !other.startsWith('http'));
    const chain = { ...parent, steps, stack };
    resume(chain);
    const couldPush = [...channels.values()].some((from) => from < now());
    if (!reads && couldPush && isLive(chain) && !isLoading() && status < 300)
      awaitEffect(kindOf(endpoint), started, status);
    return chain;
  };
}

const later = setTimeout.bind(globalThis);

/** A post whose reply changes nothing on the page is probably answered by a push. */
function awaitEffect(endpoint: string, started: number, status: number): void {
  const replied = now();
  const release = hold(500);
  later(() => {
    if (lastPush < started && (status === 202 || lastChange() < replied)) expectPush(endpoint);
    release();
  }, 20);
}

function trackFetch(): void {
  const chains = new WeakMap<object, Chain | undefined>();
  const Native = Promise;
  // The page gets a promise of its own, so that a rejection which it ignores is still reported as unhandled.
  const after = (result: unknown, ended: (value?: unknown) => void): unknown =>
    result instanceof Native
      ? result.then(
          (value: unknown) => {
            ended(value);
            return value;
          },
          (error: unknown) => {
            ended();
            throw error;
          },
        )
      : result;
  wrap(globalThis, 'fetch', (call, [input, init]) => {
    const given = input instanceof Request ? input : { method: 'GET', url: String(input) };
    const ended = request(String(Object(init).method ?? given.method), given.url);
    return after(call(), (response) => {
      const chain = ended(response instanceof Response ? response.status : 500);
      if (response instanceof Response) chains.set(response, chain);
    });
  });
  const trackRead = (owner: object, name: string, chainOf: (self: object) => Chain | undefined, ms?: number): void =>
    wrap(owner, name, (call, _args, self) => {
      const chain = chainOf(Object(self));
      const release = chain && isLive(chain) ? hold(ms) : undefined;
      return after(call(), () => {
        release?.();
        resume(chain);
      });
    });
  for (const name of ['json', 'text', 'blob', 'arrayBuffer', 'bytes', 'formData']) {
    trackRead(Response.prototype, name, (response) => chains.get(response) ?? cause());
  }
  // A stream may never end, so only a short pause in it is waited out.
  trackRead(ReadableStreamDefaultReader.prototype, 'read', cause, 300);
}

function trackXhr(): void {
  const opened = new WeakMap<object, [string, string]>();
  const endings = new WeakMap<object, (status: number) => void>();
  // Listening from the start puts this ahead of the page's own handlers.
  watchInstances(XMLHttpRequest, (xhr) =>
    xhr.addEventListener('readystatechange', () => {
      if (xhr.readyState !== 4) return;
      endings.get(xhr)?.(xhr.status || 500);
      endings.delete(xhr);
    }),
  );
  wrap(XMLHttpRequest.prototype, 'open', (call, [method, url], xhr) => {
    endings.get(Object(xhr))?.(500);
    endings.delete(Object(xhr));
    opened.set(Object(xhr), [String(method), String(url)]);
    return call();
  });
  wrap(XMLHttpRequest.prototype, 'send', (call, _args, xhr) => {
    const target = opened.get(Object(xhr));
    opened.delete(Object(xhr));
    if (target) endings.set(Object(xhr), request(...target));
    return call();
  });
}

function trackSockets(): void {
  const watch = (channel: EventTarget): void => {
    const release = isLive(cause()) ? hold(1000) : undefined;
    const chain = cause();
    channel.addEventListener('open', () => {
      channels.set(channel, 0);
      // A stream that a click opens is opened for its first message.
      if (channel instanceof EventSource && isLive(chain) && !isLoading()) expectPush(kindOf(channel.url));
      release?.();
      resume(chain);
    });
    for (const type of ['close', 'error']) {
      channel.addEventListener(type, () => {
        channels.delete(channel);
        release?.();
        resume();
      });
    }
    channel.addEventListener('message', (event) => pushed(kindOf(Reflect.get(event, 'data'))));
  };
  watchInstances(WebSocket, watch);
  watchInstances(EventSource, watch);
  wrap(EventSource.prototype, 'addEventListener', (call, [type], source) => {
    if (source instanceof EventSource && !['open', 'close', 'error', 'message'].includes(String(type))) {
      EventTarget.prototype.addEventListener.call(source, String(type), namedEvent);
    }
    return call();
  });
  wrap(WebSocket.prototype, 'send', (call, [data]) => {
    const result = call();
    if (isLive(cause())) expectPush(kindOf(data));
    return result;
  });
}

function namedEvent(event: Event): void {
  pushed(event.type + kindOf(Reflect.get(event, 'data')));
}

export function trackNetwork(): void {
  trackFetch();
  trackXhr();
  trackSockets();
}
