import { Command, Option } from 'commander';
import { type Status, statusSchema } from '../../contract/run.js';
import { cost, oneLine } from '../../contract/wording.js';
import { table } from '../format.js';
import { wholeNumber } from '../job-flags.js';
import { type JsonFlag, openClient, print, say } from '../output.js';

export const listCommand = new Command('list')
  .description('list runs, newest first')
  .addOption(new Option('--status <STATUS>', 'only runs in this status').choices(statusSchema.options))
  .option('--limit <N>', 'how many to show', wholeNumber, 100)
  .action(async ({ status, limit, ...flags }: JsonFlag & { status?: Status; limit: number }) => {
    const found = await (await openClient()).list({ status, limit: limit + 1 });
    const runs = found.slice(0, limit);
    const rows = runs.map((run) => [
      run.id,
      run.status,
      String(run.steps),
      cost(run.usage),
      run.createdAt.slice(0, 16).replace('T', ' '),
      oneLine(run.task, 60),
    ]);
    print(flags, runs, () =>
      runs.length > 0 ? table([['ID', 'STATUS', 'STEPS', 'COST', 'STARTED (UTC)', 'TASK'], ...rows]) : 'No runs.',
    );
    if (found.length > limit) say(`These are the newest ${limit}. Show more with --limit.`, 'dim');
  });
