import { ApplicationFailure, Context } from '@temporalio/activity';
import { z } from 'zod';
import { MODEL_FAILED } from '../contract/loop.js';
import { assistantMessageSchema, type ModelReply, type ModelRequest } from '../contract/message.js';
import { type Model, modelLabel } from '../contract/model.js';
import { type ModelCall, usageSchema } from '../contract/step.js';
import { UnusableReply } from '../engines/engine.js';
import { callModel } from '../models/call.js';
import { ModelError } from '../models/errors.js';
import type { StoredRun } from '../store/stored-run.js';
import type { AgentContext } from './context.js';
import { awaitTurn, holdOthers } from './pace.js';

const savedReplySchema = z.object({
  version: z.literal(1),
  message: assistantMessageSchema,
  thinking: z.string().optional(),
  stop: z.enum(['end', 'cut-off', 'refusal']),
  usage: usageSchema,
  raw: z.unknown(),
});

const failuresSchema = z.object({ version: z.literal(1), failures: z.number() });

const ASKS = 3;

export interface Consultation {
  run: StoredRun;
  /** Names this call within the run. */
  key: string;
  purpose: ModelCall['purpose'];
  model: Model;
}

export function isOverflow(error: unknown): boolean {
  return error instanceof ApplicationFailure && error.details?.[0] === 'overflow';
}

/** Temporal does the waiting and the retrying. This only says whether to, and for how long. */
function toFailure(error: ModelError, model: Model, attempt: number): ApplicationFailure {
  const wait = error.retryAfterMs;
  const message = error.message.includes(model.name) ? error.message : `${modelLabel(model)}: ${error.message}`;
  const waitNote = wait ? ` (told to wait ${Math.ceil(wait / 1000)} s)` : '';
  if (error.kind === 'retry' && attempt < model.retry.attempts && (wait ?? 0) <= model.retry.maxWaitSeconds * 1000) {
    return ApplicationFailure.create({
      message: message + waitNote,
      type: 'ModelBusy',
      nextRetryDelay: wait || undefined,
    });
  }
  const tries = error.kind === 'retry' ? `${waitNote} (gave up at attempt ${attempt})` : '';
  return ApplicationFailure.nonRetryable(message + tries, MODEL_FAILED, error.kind);
}

/** Counted apart from Temporal's attempts, which a killed worker or a store's outage uses up as well. */
async function countFailure(run: StoredRun, key: string): Promise<number> {
  const name = `${key}/failures`;
  const failures = ((await run.findJson(run.replyId(name), failuresSchema))?.failures ?? 0) + 1;
  await run.saveReply(name, { version: 1, failures });
  return failures;
}

/** One model call. Its reply is stored first, so a retry after a lost acknowledgement does not pay twice. */
export async function consult(
  context: AgentContext,
  { run, key, purpose, model }: Consultation,
  request: ModelRequest,
): Promise<{ reply: ModelReply; call: ModelCall }> {
  const { info, cancellationSignal: signal } = Context.current();
  const startedAt = performance.now();
  let waitedMs = 0;
  let reply: ModelReply | undefined =
    info.attempt > 1 ? await run.findJson(run.replyId(key), savedReplySchema) : undefined;
  if (!reply) {
    const { env, trusted } = context;
    const turn = async (): Promise<void> => {
      waitedMs = await awaitTurn(context, model);
    };
    reply = await callModel(model, request, { env, trusted, signal, turn, readBlob: (blob) => run.blob(blob) }).catch(
      async (error: unknown) => {
        if (!(error instanceof ModelError) || signal.aborted) throw error;
        if (error.kind === 'retry' && error.retryAfterMs) await holdOthers(context, model, error.retryAfterMs);
        throw toFailure(error, model, await countFailure(run, `${key}/${modelLabel(model)}`));
      },
    );
    await run.saveReply(key, { ...reply, version: 1 });
  }
  // Waiting for a rate limit is no active time.
  const ms = Math.max(0, Math.round(performance.now() - startedAt - waitedMs));
  return {
    reply,
    call: {
      purpose,
      model: modelLabel(model),
      usage: reply.usage,
      ms,
      attempts: info.attempt,
      reply: run.replyId(key),
    },
  };
}

/** What `read` makes of a whole reply, or why nothing can be made of it. */
export function understand<Meaning>(
  reply: ModelReply,
  read: (reply: ModelReply) => Meaning,
): { meaning: Meaning } | { problem: string } {
  if (reply.stop === 'cut-off')
    return { problem: 'It was cut off at the limit of output tokens (maxTokens). Keep it shorter.' };
  if (reply.stop === 'refusal') return { problem: `It was a refusal. ${reply.message.text.slice(0, 300)}`.trim() };
  try {
    return { meaning: read(reply) };
  } catch (error) {
    if (error instanceof UnusableReply) return { problem: error.message };
    throw error;
  }
}

/** Asks a single question, again if the reply cannot be used. Each call made is added to `calls`. */
export async function inquire<Meaning>(
  context: AgentContext,
  consultation: Consultation,
  question: { request(problem?: string): ModelRequest; read(reply: ModelReply): Meaning },
  calls: ModelCall[],
): Promise<{ meaning: Meaning } | { problem: string }> {
  let problem: string | undefined;
  for (let ask = 1; ; ask++) {
    const key = `${consultation.key}/${consultation.purpose}/${ask}`;
    const { reply, call } = await consult(context, { ...consultation, key }, question.request(problem));
    const understood = understand(reply, (whole) => question.read(whole));
    problem = 'problem' in understood ? understood.problem : undefined;
    calls.push({ ...call, problem });
    if (problem === undefined || ask === ASKS) return understood;
  }
}
