import { Command, InvalidArgumentError, Option } from 'commander';
import { repeatable, wholeNumber, withDeviceFlags, withJobFlags } from '../job-flags.js';
import type { BatchFlags } from '../batch/start.js';

function dollars(text: string): number {
  if (!/^\d*\.?\d+$/.test(text) || Number(text) === 0)
    throw new InvalidArgumentError('Write an amount such as 20 or 0.50.');
  return Number(text);
}

const models = new Option(
  '--model <PROVIDER/NAME>',
  'by default, chosen from the keys that are set; several make a sweep',
);

export const batchCommand = withDeviceFlags(withJobFlags(new Command('batch'), models.argParser(repeatable)))
  .description('do a job once for each row of a CSV or JSON Lines file; called again, do what is left')
  .argument('<ROWS>')
  .option('--key <COLUMN>', "names each row; by default, the row's number")
  .option('--concurrency <N>', 'how many rows at once; 4 by default', wholeNumber)
  .option('--learn', 'have the model do the first row, and play its recipe for the rest')
  .option('--save-recipe <FILE>', 'save the recipe as it is at the end, repairs included')
  .option('--max-usd <DOLLARS>', 'the most that all rows together may cost', dollars)
  .option('--retry <STATUS>', 'redo the rows that ended so; repeatable', repeatable)
  .option('--repeat <N>', 'do each row this many times', wholeNumber)
  .option('-o, --out <FILE>', 'write the results to a .csv or .jsonl file')
  .option('--base-url <URL>', "the models' endpoint")
  .action(async (rows: string, flags: BatchFlags) => (await import('../batch/start.js')).startBatch(rows, flags));
