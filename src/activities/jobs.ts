import { UsageError } from '../contract/errors.js';
import type { Job } from '../contract/job.js';
import { fillInputs, secretsNamed } from '../contract/placeholders.js';
import type { StoredRun } from '../store/stored-run.js';

const REMEMBERED_JOBS = 200;

export interface LoadedJob {
  /** With its inputs filled in. */
  job: Job;
  secrets: string[];
}

const loaded = new Map<string, LoadedJob>();

export const STORES_DIFFER = 'Workers and clients must share one store: give them all the same STEADYHAND_STORE.';

/** A run's job. Activities read it from the store, so that it is not in every payload. */
export async function loadJob(run: StoredRun): Promise<LoadedJob> {
  const known = loaded.get(run.location);
  if (known) return known;
  const record = await run.record();
  if (!record) throw new UsageError(`This worker has no record of the run at ${run.location}. ${STORES_DIFFER}`);
  const job = { job: fillInputs(record.job), secrets: secretsNamed(record.job) };
  const [oldest] = loaded.keys();
  if (oldest && loaded.size >= REMEMBERED_JOBS) loaded.delete(oldest);
  loaded.set(run.location, job);
  return job;
}
