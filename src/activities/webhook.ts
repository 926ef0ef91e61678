import { UsageError } from '../contract/errors.js';
import type { ModelAccess } from './context.js';

/** Only the worker's own settings say where a notification goes, never a job. */
export function webhookOf(env: ModelAccess['env']): { url: string; key: Buffer } | undefined {
  const { STEADYHAND_WEBHOOK_URL: url, STEADYHAND_WEBHOOK_SECRET: secret } = env;
  if (!url) return undefined;
  if (!/^https?:/.test(url) || !URL.canParse(url))
    throw new UsageError('STEADYHAND_WEBHOOK_URL is not an http or https URL.');
  // fetch would refuse it with an error that quotes the password.
  if (new URL(url).username || new URL(url).password)
    throw new UsageError('STEADYHAND_WEBHOOK_URL may hold no user or password: calls are signed.');
  if (!secret)
    throw new UsageError('STEADYHAND_WEBHOOK_URL needs STEADYHAND_WEBHOOK_SECRET, with which each call is signed.');
  return {
    url,
    key: secret.startsWith('whsec_') ? Buffer.from(secret.slice('whsec_'.length), 'base64') : Buffer.from(secret),
  };
}
