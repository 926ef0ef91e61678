import { once } from 'node:events';
import { createInterface } from 'node:readline';
import { Command } from 'commander';
import { newId } from '../../client/client.js';
import type { RunHandle } from '../../client/run-handle.js';
import { type JsonFlag, openClient, print, say } from '../output.js';

/** Ends the run, and so saves the login, when the person says that they have signed in. */
async function waitForPerson(run: RunHandle, headed: boolean): Promise<void> {
  for await (const event of run.events()) {
    if (!('status' in event) || !event.status.waiting) continue;
    say(
      `Sign in ${headed ? 'in the browser window' : `on the page of ${run.id} in \`steadyhand serve\``}, then press Enter here.`,
      'bold',
    );
    const lines = createInterface({ input: process.stdin });
    // With no terminal, the answer comes from the viewer or from `steadyhand answer`.
    await Promise.race([once(lines, 'line'), run.result()]);
    lines.close();
    if ((await run.status()).waiting) await run.answer('Signed in.');
  }
}

export const loginCommand = new Command('login')
  .description('sign in to a site by hand, and keep the login as a profile for later runs')
  .argument('<PROFILE>')
  .requiredOption('--url <URL>', 'the page to sign in on')
  .option('--headless', 'open no window: take the screen over in the viewer')
  .action(async (profile: string, { url, headless, ...flags }: JsonFlag & { url: string; headless?: boolean }) => {
    const [client, { prepareJob }, { runHere }] = await Promise.all([
      openClient(),
      import('../../client/prepare.js'),
      import('../go-on.js'),
    ]);
    const recipe = { version: 1, steps: [{ type: 'ask', question: 'Sign in, then give any answer.' }] };
    const prepared = await prepareJob({
      id: newId('login'),
      task: `Sign in by hand for the profile ${profile}.`,
      url,
      profile,
      recipe,
    });
    const { id, status, reason } = await runHere(client, prepared, { headed: !headless }, (run) =>
      waitForPerson(run, !headless),
    );
    if (status !== 'completed') throw new Error(`The login was not saved: ${reason ?? status}`);
    print(flags, { id, profile }, () => `Saved. Use it with this line in a job: profile: ${profile}`);
  });
