import { Command } from 'commander';
import { resultText } from '../format.js';
import { type JsonFlag, openClient, print } from '../output.js';

export const statusCommand = new Command('status')
  .description('show where a run stands, or its result')
  .argument('<ID>')
  .action(async (id: string, flags: JsonFlag) => {
    const run = (await openClient()).run(id);
    const status = await run.status();
    const screenshot = status.waiting?.screenshot;
    print(flags, status, () => resultText(status) + (screenshot ? `\nScreenshot: ${run.locate(screenshot)}` : ''));
  });
