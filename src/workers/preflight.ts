import { admit } from '../activities/admit.js';
import { webhookOf } from '../activities/webhook.js';
import type { Job } from '../contract/job.js';
import { secretsNamed } from '../contract/placeholders.js';
import { seatsFor } from './devices.js';
import type { DeviceOptions } from './options.js';
import { readSecretsFile } from './secrets-file.js';

export { endpointVariables, keysMissing, withModel } from '../activities/admit.js';

/** Throws `UsageError` for a job that no worker could do. */
export async function checkForAnyWorker(job: Job): Promise<void> {
  await admit(job);
}

/** Throws `UsageError` for a job that this process could not do as its own worker. */
export async function checkForThisWorker(job: Job, options: DeviceOptions): Promise<void> {
  await admit(job, { env: process.env, trusted: true });
  await (await readSecretsFile(options.secrets))(secretsNamed(job));
  seatsFor([job.platform.name], 1, options);
  webhookOf(process.env);
}
