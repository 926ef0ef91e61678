import { Command } from 'commander';
import type { Client } from '../../client/client.js';
import { UsageError } from '../../contract/errors.js';
import { privateQueue } from '../../contract/queues.js';
import type { RunResult } from '../../contract/run.js';
import { conclude } from '../follow.js';
import {
  type DeviceFlags,
  deviceOptions,
  type JobFlags,
  jobFrom,
  withDeviceFlags,
  withJobFlags,
} from '../job-flags.js';
import { isTerminal, type JsonFlag, openClient, say } from '../output.js';

type Flags = JobFlags & DeviceFlags & JsonFlag & { baseUrl?: string };

async function runOne(client: Client, task: string | undefined, flags: Flags): Promise<RunResult> {
  const [{ prepareJob }, { goOn, runHere }] = await Promise.all([
    import('../../client/prepare.js'),
    import('../go-on.js'),
  ]);
  const prepared = await prepareJob(await jobFrom(task, flags));
  const { id } = prepared.job;
  if (!id || !(await client.run(id).exists()))
    return runHere(client, prepared, { ...deviceOptions(flags), baseUrl: flags.baseUrl });
  const run = await client.submit(prepared, privateQueue(id));
  say(`The run ${id} exists, and is not done a second time.`, 'yellow');
  return goOn(client, run);
}

export const runCommand = withDeviceFlags(withJobFlags(new Command('run')))
  .description('do a job in this process, showing each step')
  .argument('[TASK]', 'what to do, in plain words')
  .option('--base-url <URL>', "the model's endpoint")
  .action(async (task: string | undefined, flags: Flags) => {
    const client = await openClient();
    if (task !== undefined || flags.file || flags.recipe) return conclude(flags, await runOne(client, task, flags));
    if (!isTerminal() || flags.json || flags.id) throw new UsageError('Give a task, or a job file with -f.');
    const { askForTask } = await import('../prompts.js');
    for (let next: string; (next = (await askForTask()).trim()); ) conclude(flags, await runOne(client, next, flags));
  });
