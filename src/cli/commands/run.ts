import { Command } from 'commander';
import { type Client, newId } from '../../client/client.js';
import { UsageError } from '../../contract/errors.js';
import { modelLabel } from '../../contract/model.js';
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
  const [{ prepareJob }, { asOwnWorker, getReady, rememberSettings }, { followToClose, goOn }] = await Promise.all([
    import('../../client/prepare.js'),
    import('../own-worker.js'),
    import('../go-on.js'),
  ]);
  const written = await jobFrom(task, flags);
  // A recipe says what to do, so it needs no words for it.
  const prepared = await prepareJob({
    ...written,
    task: written.task ?? (written.recipe ? 'Play the recipe.' : undefined),
  });
  const id = prepared.job.id ?? newId();
  const queue = privateQueue(id);
  if (await client.run(id).exists()) {
    const run = await client.submit(prepared, queue);
    say(`The run ${id} exists, and is not done a second time.`, 'yellow');
    return goOn(client, run);
  }
  const options = deviceOptions(flags);
  const job = await getReady({ ...prepared.job, id }, options, flags.baseUrl);
  const agent = job.recipe ? 'playing a recipe' : `${job.engine.name} engine`;
  say(`Run ${id}: ${agent}, ${job.model ? modelLabel(job.model) : 'no model'}`, 'bold');
  await rememberSettings(queue, job, options);
  const before = (): Promise<unknown> => client.submit({ ...prepared, job }, queue);
  return asOwnWorker(client, { id, queue, job, options, isResumed: false, before }, () =>
    followToClose(client.run(id)),
  );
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
