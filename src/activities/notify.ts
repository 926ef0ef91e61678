import { createHmac } from 'node:crypto';
import { ApplicationFailure, Context } from '@temporalio/activity';
import type { RunResult } from '../contract/run.js';
import type { AgentContext } from './context.js';
import { webhookOf } from './webhook.js';

const TIMEOUT_MS = 15_000;

/** Posts a run that waits or has ended, signed as the Standard Webhooks specification says. */
export async function notify({ env }: AgentContext, run: RunResult): Promise<void> {
  const webhook = webhookOf(env);
  if (!webhook) return;
  const body = JSON.stringify({ type: run.waiting ? 'run.waiting' : 'run.ended', data: run });
  const id = Buffer.from(run.waiting?.id ?? run.id).toString('base64url');
  const timestamp = String(Math.floor(Date.now() / 1000));
  const signature = createHmac('sha256', webhook.key).update(`${id}.${timestamp}.${body}`).digest('base64');
  const response = await fetch(webhook.url, {
    method: 'POST',
    body,
    headers: {
      'content-type': 'application/json',
      'webhook-id': id,
      'webhook-timestamp': timestamp,
      'webhook-signature': `v1,${signature}`,
    },
    redirect: 'manual',
    signal: AbortSignal.any([Context.current().cancellationSignal, AbortSignal.timeout(TIMEOUT_MS)]),
  });
  await response.body?.cancel();
  if (!response.ok) throw ApplicationFailure.retryable(`The webhook answered ${response.status}.`);
}
