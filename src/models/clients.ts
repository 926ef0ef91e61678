import type { Model } from '../contract/model.js';
import type { Endpoint, Env } from './access.js';

interface ClientOptions {
  baseURL: string;
  apiKey: string;
  maxRetries: 0;
  timeout: number;
  fetch?: typeof fetch;
}

/** Node's own fetch gives up when it has had no headers for this long. */
const FETCH_PATIENCE_SECONDS = 300;
/** Above any `retry.timeoutSeconds`, which ends a call through its signal. */
const SDK_TIMEOUT_MS = 3_600_000;

async function patientFetch(): Promise<typeof fetch> {
  const undici = await import('undici');
  const dispatcher = new undici.Agent({ headersTimeout: 0, bodyTimeout: 0 });
  // undici declares its own copies of the DOM's request and response types.
  const send = undici.fetch as unknown as (input: unknown, init: object) => Promise<Response>;
  return (input, init) => send(input, { ...init, dispatcher });
}

/** The SDKs' constructors read keys and headers from `process.env`, and would send them to any host. */
function seeingOnly<Result>(env: Env, construct: () => Result): Result {
  const real = process.env;
  process.env = env;
  try {
    return construct();
  } finally {
    process.env = real;
  }
}

/** Makes one client for each endpoint and keeps it. */
export function clientPool<Client>(
  construct: (options: ClientOptions, endpoint: Endpoint) => Client,
): (model: Model, endpoint: Endpoint) => Promise<Client> {
  const clients = new Map<string, Client>();
  return async (model, endpoint) => {
    const patient = model.retry.timeoutSeconds > FETCH_PATIENCE_SECONDS;
    const id = JSON.stringify([endpoint, patient]);
    const known = clients.get(id);
    if (known) return known;
    const options: ClientOptions = {
      baseURL: endpoint.url,
      apiKey: endpoint.key ?? 'none',
      maxRetries: 0,
      timeout: SDK_TIMEOUT_MS,
      fetch: patient ? await patientFetch() : undefined,
    };
    const client = seeingOnly(endpoint.sdkEnv, () => construct(options, endpoint));
    clients.set(id, client);
    return client;
  };
}
