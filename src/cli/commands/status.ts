import { Command } from 'commander';
import { printBatch } from '../batch/summary.js';
import { resultText } from '../format.js';
import { type JsonFlag, openClient, print } from '../output.js';

export const statusCommand = new Command('status')
  .description('show where a run or a batch stands, or its result')
  .argument('<ID>')
  .action(async (id: string, flags: JsonFlag) => {
    const client = await openClient();
    const batch = client.batch(id);
    if (await batch.exists()) return printBatch(flags, batch);
    const run = client.run(id);
    const status = await run.diagnose();
    const screenshot = status.waiting?.screenshot;
    print(flags, status, () => resultText(status) + (screenshot ? `\nScreenshot: ${run.locate(screenshot)}` : ''));
  });
