import { Command } from 'commander';
import { stepText } from '../format.js';
import { wholeNumber } from '../job-flags.js';
import { type JsonFlag, openClient, print } from '../output.js';

export const historyCommand = new Command('history')
  .description("show a run's steps")
  .argument('<ID>')
  .option('--from <N>', 'the first step to show', wholeNumber)
  .option('--limit <N>', 'how many to show', wholeNumber)
  .action(async (id: string, flags: JsonFlag & { from?: number; limit?: number }) => {
    const run = (await openClient()).run(id);
    const steps = await run.history(flags);
    const where = (blob: string | null): string | null => blob && run.locate(blob);
    const located = steps.map((step) => ({
      ...step,
      observation: where(step.observation),
      screenshot: where(step.screenshot),
      screenshotAfter: where(step.screenshotAfter),
      reply: where(step.reply),
      calls: step.calls.map((call) => ({ ...call, reply: where(call.reply) })),
    }));
    const none = steps.length === 0 && (await run.status()).pruned ? 'Its steps have been pruned.' : 'No steps.';
    print(flags, located, () => steps.map(stepText).join('\n') || none);
  });
