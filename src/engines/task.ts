import type { Job } from '../contract/job.js';
import { secretsNamed } from '../contract/placeholders.js';

/** The task as every engine states it, with what the rest of the job adds. A subtask has no output of its own. */
export function taskText(job: Job, subtask?: string): string {
  return [
    subtask ?? job.task,
    secretsNamed(job).length > 0 &&
      'Type a {{secret:name}} placeholder exactly as it is written: the real value is filled in as you type, and shows as [secret:name] afterwards.',
    job.files.length > 0 &&
      `Files that you may upload: ${job.files.map(({ name }) => JSON.stringify(name)).join(', ')}.`,
    job.allow && `You may visit only these sites: ${job.allow.join(', ')}.`,
    !subtask && job.output && `The final output must be JSON that fits this schema: ${JSON.stringify(job.output)}`,
  ]
    .filter(Boolean)
    .join('\n');
}
