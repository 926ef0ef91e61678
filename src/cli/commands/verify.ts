import { Command } from 'commander';
import { count } from '../../contract/wording.js';
import { type JsonFlag, openClient, print } from '../output.js';

export const verifyCommand = new Command('verify')
  .description("replay a run's Temporal history against this build's workflows")
  .argument('<ID>')
  .action(async (id: string, flags: JsonFlag) => {
    const client = await openClient();
    await client.run(id).record();
    const { executions, events, problems } = await (await import('../../workers/replay.js')).replayRun(client, id);
    const ok = problems.length === 0;
    print(flags, { id, ok, executions, events, problems }, () =>
      ok
        ? `${id} replays: ${count(events, 'event')} in ${count(executions, 'execution')}.`
        : `${id} does not replay.\n${problems.join('\n')}`,
    );
    process.exitCode = ok ? 0 : 1;
  });
