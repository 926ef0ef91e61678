import { Command, InvalidArgumentError } from 'commander';
import { count } from '../../contract/wording.js';
import { type JsonFlag, openClient, print } from '../output.js';

const UNIT_MS: Record<string, number> = { s: 1000, m: 60_000, h: 3_600_000, d: 86_400_000, '': 86_400_000 };

function age(text: string): number {
  const [, number, unit = ''] = /^(\d+(?:\.\d+)?)([smhd]?)$/.exec(text) ?? [];
  if (number === undefined) throw new InvalidArgumentError('Write an age such as 30d, 12h or 90m.');
  return Number(number) * (UNIT_MS[unit] ?? 0);
}

export const pruneCommand = new Command('prune')
  .description(
    'delete the steps, screenshots and files of ended runs, and the rows of ended batches; their ids stay claimed',
  )
  .requiredOption('--older-than <AGE>', 'how long ago a run must have ended, such as 30d or 12h', age)
  .action(async (flags: JsonFlag & { olderThan: number }) => {
    const pruned = await (await openClient()).prune(new Date(Date.now() - flags.olderThan));
    const { length } = pruned.batches;
    const batches = length > 0 ? ` and ${length} ${length === 1 ? 'batch' : 'batches'}` : '';
    print(flags, pruned, () => `Pruned ${count(pruned.runs.length, 'run')}${batches}.`);
  });
