import { Command, Option } from 'commander';
import { UsageError } from '../../contract/errors.js';
import { SHARED_QUEUE } from '../../contract/queues.js';
import { conclude, follow } from '../follow.js';
import { type JobFlags, jobFrom, withJobFlags } from '../job-flags.js';
import { type JsonFlag, openClient, print, say } from '../output.js';

export const startCommand = withJobFlags(new Command('start'))
  .description('submit a job to the shared queues and print its id')
  .argument('[TASK]', 'what to do, in plain words')
  .option('--wait', 'follow the run to its end')
  .action(async (task: string | undefined, flags: JobFlags & JsonFlag & { wait?: boolean }) => {
    const [client, { prepareJob }, { checkForAnyWorker }] = await Promise.all([
      openClient(),
      import('../../client/prepare.js'),
      import('../../workers/preflight.js'),
    ]);
    const prepared = await prepareJob(await jobFrom(task, flags));
    await checkForAnyWorker(prepared.job);
    const run = await client.submit(prepared, SHARED_QUEUE);
    if (!flags.wait) return print(flags, await run.status(), () => run.id);
    say(`Run ${run.id}`, 'bold');
    conclude(flags, await follow(run, { showQueue: true }));
  });

const WORKERS_OWN = {
  'base-url': 'Set <PROVIDER>_BASE_URL where `steadyhand worker` runs',
  secrets: 'Give it to `steadyhand worker`',
  device: 'Give it to `steadyhand worker`',
  headed: 'Give it to `steadyhand worker`',
};
for (const [flag, advice] of Object.entries(WORKERS_OWN)) {
  startCommand.addOption(new Option(`--${flag} [VALUE]`).hideHelp()).on(`option:${flag}`, () => {
    throw new UsageError(
      `--${flag} is for the worker to decide, not for a job on the shared queues. ${advice}, or use \`steadyhand run\`.`,
    );
  });
}
