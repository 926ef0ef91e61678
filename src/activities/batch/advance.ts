import { isDeepStrictEqual } from 'node:util';
import { Context } from '@temporalio/activity';
import { type WorkflowHandle, WorkflowNotFoundError } from '@temporalio/client';
import type { Ledger } from '../../contract/batch.js';
import { modelsOf, NO_TALLY, runCount } from '../../contract/batch-runs.js';
import { UsageError } from '../../contract/errors.js';
import { PAUSE, RESUME } from '../../contract/steering.js';
import { NO_USAGE } from '../../contract/usage.js';
import type { AgentContext } from '../context.js';
import { STORES_DIFFER } from '../jobs.js';
import type { Pass } from './context.js';
import { startingRecipe } from './learn.js';
import { isHeld, openRows } from './open.js';
import { count, isClosed, settleRows } from './settle.js';

const POLL_MS = { least: 25, most: 100, idle: 500 };
const ASK_TEMPORAL_MS = 5000;
/** Well within the activity's time-out. */
const LONGEST_WATCH_MS = 20 * 60_000;

interface Advance {
  id: string;
  /** Absent when the workflow is new. */
  ledger?: Ledger;
  cancelled: boolean;
}

function blankLedger(): Ledger {
  const empty = { open: [], closing: [], tallies: [], usage: NO_USAGE };
  return {
    version: 1,
    updatedAt: new Date().toISOString(),
    round: 0,
    status: 'queued',
    reason: null,
    next: 1,
    ...empty,
  };
}

/** The batch has been called again, perhaps with more rows or some to redo, so every row is considered afresh. */
async function beginRound(pass: Pass): Promise<void> {
  const { batch, record, ledger } = pass;
  const tallies = modelsOf(record).map(() => NO_TALLY);
  Object.assign(ledger, { round: record.round, next: 1, tallies, recipe: await startingRecipe(pass) });
  for await (const result of batch.results()) {
    if (!ledger.open.some(({ index }) => index === result.index)) count(pass, result, 1);
  }
}

async function steerRows({ context, ledger }: Pass, send: (row: WorkflowHandle) => Promise<unknown>): Promise<void> {
  await Promise.all(
    ledger.open
      .filter(({ problem }) => !problem)
      .map(({ id }) =>
        send(context.client.workflow.getHandle(id)).catch((error: unknown) => {
          if (!(error instanceof WorkflowNotFoundError)) throw error;
        }),
      ),
  );
}

/** Whoever pauses or resumes the batch tells its rows, but misses those that are just being started. */
async function passOnPause(pass: Pass): Promise<void> {
  const { context, record, ledger } = pass;
  if (Boolean(record.paused) === Boolean(ledger.paused)) return;
  await steerRows(pass, async (row) => {
    if (record.paused) await row.signal(PAUSE, {});
    // A row that has been paused on its own since stays paused.
    else if (!(await context.store.run(row.workflowId).pausedAt())) await row.signal(RESUME, {});
  });
  ledger.paused = Boolean(record.paused);
}

function standing({ record, ledger }: Pass, cancelled: boolean, capped: boolean): Pick<Ledger, 'status' | 'reason'> {
  const { open, closing, tallies } = ledger;
  if (open.length > 0 && open.every(isHeld)) return { status: 'waiting', reason: 'Every open row waits for a person.' };
  if (open.length > 0 || closing.length > 0) return { status: 'running', reason: null };
  const total = runCount(record);
  const completed = tallies.reduce((sum, { counts }) => sum + (counts.completed ?? 0), 0);
  if (completed === total) return { status: 'completed', reason: null };
  if (cancelled) return { status: 'cancelled', reason: null };
  if (record.paused && ledger.next <= total) return { status: 'waiting', reason: null };
  if (capped)
    return {
      status: 'exhausted',
      reason: `What is left of ${record.maxUsd} US dollars would not pay for another row.`,
    };
  return { status: 'failed', reason: `${total - completed} of ${total} did not complete.` };
}

/**
 * Waits until something has changed among a batch's rows, and returns the new ledger. It watches the store, not the
 * child workflows, so the batch can continue as new whatever its rows are waiting for.
 * A row is opened in one call and closed in a later one, which makes a call safe to repeat.
 */
export async function advanceBatch(context: AgentContext, input: Advance): Promise<Ledger> {
  const batch = context.store.batch(input.id);
  const given = input.ledger ?? (await batch.ledger()) ?? blankLedger();
  const ledger = structuredClone(given);
  const until = Date.now() + LONGEST_WATCH_MS;
  let askedAt = Date.now();
  let hasCancelled = false;
  for (
    let pause = POLL_MS.least;
    ;
    pause = Math.min(pause * 1.2, ledger.status === 'waiting' ? POLL_MS.idle : POLL_MS.most)
  ) {
    const record = await batch.record();
    if (!record) throw new UsageError(`This worker has no record of the batch ${input.id}. ${STORES_DIFFER}`);
    const pass = { context, batch, record, ledger };
    const cancelled = input.cancelled || record.cancelled === true;
    if (ledger.round !== record.round) await beginRound(pass);
    if (cancelled && !hasCancelled) await steerRows(pass, (row) => row.cancel());
    hasCancelled = cancelled;

    // Neither applies to a new workflow, which has yet to start the rows that an earlier one left open.
    if (input.ledger && !cancelled) await passOnPause(pass);
    const thorough = input.ledger !== undefined && Date.now() - askedAt > ASK_TEMPORAL_MS;
    if (thorough) askedAt = Date.now();
    const { closing } = ledger;
    // While other rows keep the batch going, those that are closing can wait for the next change.
    if (pause === POLL_MS.least || ledger.open.length === 0) {
      const closed = await Promise.all(closing.map((id) => isClosed(pass, id)));
      ledger.closing = closing.filter((_, index) => !closed[index]);
    }
    await settleRows(pass, thorough);
    const capped = !cancelled && !record.paused && (await openRows(pass)) === 'capped';
    Object.assign(ledger, standing(pass, cancelled, capped));

    const hasChanged = !isDeepStrictEqual({ ...ledger, closing: [] }, { ...given, closing: [] });
    if (hasChanged || !input.ledger || Date.now() > until) break;
    await Context.current().sleep(pause);
  }
  Object.assign(ledger, { updatedAt: new Date().toISOString(), pass: (given.pass ?? 0) + 1 });
  await batch.saveLedger(ledger);
  return ledger;
}
