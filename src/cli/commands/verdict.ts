import { Command } from 'commander';
import { wholeNumber } from '../job-flags.js';
import { type JsonFlag, openClient, print } from '../output.js';

function verdictCommand(verdict: 'approve' | 'deny', description: string): Command {
  return new Command(verdict)
    .description(description)
    .argument('<ID>')
    .argument('[REASON]', 'the model is told')
    .option('--step <N>', 'only if the request is of this step', wholeNumber)
    .action(async (id: string, reason: string | undefined, flags: JsonFlag & { step?: number }) => {
      const run = (await openClient()).run(id);
      const { waiting } = await run.status();
      // No request has an empty id, so one that comes only now is not released.
      await run[verdict]({ step: flags.step, request: waiting?.id ?? '', reason });
      print(
        flags,
        { id, verdict, request: waiting },
        () => `${verdict === 'approve' ? 'Approved' : 'Denied'} at step ${waiting?.step}. ${waiting?.message}`,
      );
    });
}

export const approveCommand = verdictCommand('approve', 'say yes to the request that a run is waiting on');
export const denyCommand = verdictCommand('deny', 'say no to the request that a run is waiting on');
