import type { Readable } from 'node:stream';
import type { PerformedAction } from '../../contract/action.js';
import type { BlobId } from '../../contract/blob.js';
import { UsageError } from '../../contract/errors.js';
import type { Job } from '../../contract/job.js';
import type { RunFile, RunRecord, RunSummary } from '../../contract/run.js';
import type { Step } from '../../contract/step.js';

/** Enough to keep sharp's threads busy, and few enough to hold decoded. */
export const IMAGES_AT_ONCE = 8;

/** What exports need of a run's handle. */
export interface ReadableRun {
  status(): Promise<RunSummary>;
  record(): Promise<RunRecord>;
  history(): Promise<Step[]>;
  blob(blob: BlobId): Promise<Uint8Array>;
  openFile(file: RunFile): Promise<Readable>;
}

/** A run as it stood when its export began. */
export interface Source {
  run: ReadableRun;
  summary: RunSummary;
  job: Job;
  steps: Step[];
}

export async function readSource(run: ReadableRun): Promise<Source> {
  const summary = await run.status();
  if (summary.pruned) throw new UsageError(`The run ${summary.id} has been pruned, so it has nothing to export.`);
  const [{ job }, steps] = await Promise.all([run.record(), run.history()]);
  return { run, summary, job, steps };
}

/** Those that reached the screen, or may have. A data set must not hold the others as if they had been done. */
export function actionsTaken({ actions }: Step): PerformedAction[] {
  return actions.filter(({ outcome }) => outcome === 'ok' || outcome === 'unknown');
}

/** One for each session that the run had. */
export function recordingsOf({ job, summary }: Source): RunFile[] {
  return job.record ? summary.files.filter(({ name }) => name === 'recording.mp4') : [];
}
