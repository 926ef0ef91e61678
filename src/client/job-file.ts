import { dirname, resolve } from 'node:path';
import { z } from 'zod';
import { type JobFile, jobFileSchema } from '../contract/job.js';
import { valueAt } from '../contract/mistakes.js';
import { YamlFile } from '../local/yaml-file.js';
import { fromForeignFormat } from './foreign-jobs.js';
import { mapPaths } from './prepare.js';

/** The task may come from the command line, or from a batch's rows. */
const draftSchema = jobFileSchema.extend({ task: jobFileSchema.shape.task.optional() });
export type JobDraft = Omit<JobFile, 'task'> & { task?: string };

/** Reads a job of ours, a ScaleCUA agent file or an OSWorld task. Its paths count from the file's own folder. */
export async function readJobFile(path: string): Promise<JobDraft> {
  const file = await YamlFile.read(path, 'job file');
  const inputs = z.record(z.string(), z.unknown()).safeParse(valueAt(file.value(), ['inputs']));
  for (const name of Object.keys(inputs.data ?? {})) file.keepAsText(['inputs', name]);
  const draft = file.parse(draftSchema, (value) => fromForeignFormat(value) ?? value);
  return mapPaths(draft, (relative) => resolve(dirname(path), relative));
}
