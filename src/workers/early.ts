import type { Job } from '../contract/job.js';
import { LOCAL_HOST } from '../host/process.js';
import { startEmbeddedEarly } from '../temporal/embedded.js';
import type { DeviceOptions } from './options.js';
import { warmPlatform } from './warm.js';

/** Starts the server and the browser, so that they come up while this process loads Temporal's SDK. */
export async function startEarly(job: Job, options: DeviceOptions, say: (message: string) => void): Promise<void> {
  await Promise.all([startEmbeddedEarly(), warmPlatform(LOCAL_HOST, job.platform.name, options, say)]);
}
