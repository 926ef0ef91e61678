import { ownEngine } from '../contract/job.js';
import { modelLabel } from '../contract/model.js';
import { shownTask } from '../contract/placeholders.js';
import { isPrivateQueue } from '../contract/queues.js';
import { blankResult } from '../contract/result.js';
import { hasEnded, type RunRecord, type RunResult, type RunState, type RunSummary } from '../contract/run.js';
import type { StoredRun } from '../store/stored-run.js';

/** The state is written when the status changes, so the latest step and a pause that no worker has seen are added. */
export async function currentResult(run: StoredRun, state: RunState | undefined): Promise<RunResult> {
  const result = state?.result ?? blankResult(run.id);
  if (hasEnded(result.status)) return result;
  const [steps, pausedAt] = await Promise.all([run.stepCount(), run.pausedAt()]);
  const latest = steps > result.steps ? await run.step(steps) : undefined;
  const isPausing = result.status !== 'waiting' && pausedAt !== undefined && pausedAt > (state?.updatedAt ?? '');
  return {
    ...result,
    ...(latest && { steps, usage: latest.total }),
    ...(isPausing && { status: 'paused', reason: null }),
  };
}

/** What a run waits for before any worker has reported on it. */
function awaited({ id, queue, batch }: RunRecord): string {
  return isPrivateQueue(queue)
    ? `Waiting for the command that started it. If that has ended: steadyhand resume ${batch ?? id}`
    : 'Waiting for an agent worker. If none is running: steadyhand worker';
}

/** Undefined if there is no such run. */
export async function summarize(run: StoredRun): Promise<RunSummary | undefined> {
  const state = await run.state();
  const result = await currentResult(run, state);
  const record = await run.record();
  if (!record) return undefined;
  const { job, createdAt, batch } = record;
  return {
    ...result,
    reason: result.reason ?? (result.status === 'queued' ? awaited(record) : null),
    task: shownTask(job),
    platform: job.platform.name,
    engine: job.recipe ? 'recipe' : ownEngine(job).name,
    model: state?.model ?? (job.model ? modelLabel(job.model) : null),
    createdAt,
    updatedAt: state?.updatedAt ?? createdAt,
    batch,
    pruned: state?.pruned,
  };
}
