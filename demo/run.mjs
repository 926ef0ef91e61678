// What `npm start` does once the checkout is set up. Every flag but --crash goes to `steadyhand run`.
import { fork, spawn } from 'node:child_process';
import { randomBytes } from 'node:crypto';
import { once } from 'node:events';
import { existsSync } from 'node:fs';
import { parseArgs } from 'node:util';

const COMMAND = 'dist/cli/main.js';

// The portal has to look in the same home folder and store as the command does.
if (existsSync('.env')) process.loadEnvFile();
const { values } = parseArgs({ strict: false, options: { model: { type: 'string' }, id: { type: 'string' } } });
const newId = () => `demo-${randomBytes(3).toString('hex')}`;
const id = values.id ?? newId();

console.error(
  values.model
    ? `\nThe dom engine does demo/job.yaml on the bundled invoice portal, asking ${values.model} at each step.\n`
    : '\nPlaying the recipe demo/recipe.yaml on the bundled invoice portal. It needs no model and no key, and costs nothing.\n',
);

const portal = fork('demo/serve.mjs', [id], { detached: true, stdio: ['ignore', 'ignore', 'ignore', 'ipc'] });
const [url] = await once(portal, 'message');
const flags = [
  ['-f', 'demo/job.yaml', '--secrets', 'demo/secrets.yaml', '--input', `portal=${url}`],
  values.id ? [] : ['--id', id],
  values.model ? [] : ['--recipe', 'demo/recipe.yaml'],
  process.argv.slice(2).filter((flag) => flag !== '--crash'),
];
const command = spawn(process.execPath, [COMMAND, 'run', ...flags.flat()], { stdio: 'inherit' });
// Ctrl-C reaches the command too, which parks the run and says how to go on.
process.on('SIGINT', () => {});

let crashed = false;
portal.on('message', () => {
  if (values.crash) crashed = command.kill('SIGKILL');
  portal.send('go on');
});
const [code] = await once(command, 'exit');
if (portal.connected) portal.disconnect();
portal.unref();

if (crashed) {
  console.error(`
Killed the command with kill -9: the approval had reached the portal, and no reply had come back.
Resume the run. It completes only if the portal says "approved once":

  node ${COMMAND} resume ${id}
`);
} else if (code === 0) {
  const next = newId();
  console.error(`
Now try a crash. The first command plays the recipe and is killed (kill -9) in the middle of the click on
"Approve invoice". The second finishes that run, and the portal still gets the approval once:

  npm start -- --crash --id ${next}
  node ${COMMAND} resume ${next}
`);
  if (!values.model) console.error('To have a model do the job: npm start -- --model PROVIDER/NAME\n');
}
if (!crashed && (code === 0 || code === 1)) {
  const [{ connect }, { homePath }] = await Promise.all([
    import('../dist/client/client.js'),
    import('../dist/local/home.js'),
  ]);
  const run = (await connect()).run(id);
  if (await run.exists()) {
    const report = await run.export('html', homePath('reports', `${id}.html`));
    console.error(`To see each step, open this report in a browser:\n${report}`);
  }
}
process.exitCode = crashed ? 0 : (code ?? 1);
