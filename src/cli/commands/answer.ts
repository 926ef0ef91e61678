import { text as readAll } from 'node:stream/consumers';
import { Command } from 'commander';
import { wholeNumber } from '../job-flags.js';
import { type JsonFlag, openClient, print } from '../output.js';

export const answerCommand = new Command('answer')
  .description("answer an agent's question")
  .argument('<ID>')
  .argument('<TEXT>', 'the answer, or - to read it from standard input')
  .option('--secret', 'keep it from the model and the history: the agent types a placeholder')
  .option('--step <N>', 'only if the question is of this step', wholeNumber)
  .action(async (id: string, text: string, flags: JsonFlag & { step?: number; secret?: boolean }) => {
    const run = (await openClient()).run(id);
    const { waiting } = await run.status();
    const answer = text === '-' ? (await readAll(process.stdin)).replace(/\r?\n$/, '') : text;
    // No question has an empty id, so one that came while the answer was being read does not get it.
    await run.answer(answer, { step: flags.step, request: waiting?.id ?? '', secret: flags.secret });
    print(flags, { id, request: waiting }, () => `Answered at step ${waiting?.step}. ${waiting?.message}`);
  });
