import { execFile } from 'node:child_process';
import { join } from 'node:path';
import { promisify } from 'node:util';
import { expect, onTestFinished, test } from 'vitest';
import { startPortal } from '../../demo/portal.mjs';
import { packageFile } from '../../src/local/package.js';
import { useProduct } from '../support/product.js';

const product = useProduct();

// The variables that `npm test` sets would make npm take this checkout for the project.
const env = Object.fromEntries(
  Object.entries(process.env).filter(([name]) => !/^npm_(package|lifecycle|config_local)/.test(name)),
);
const run = async (program: string, args: string[], cwd = product.folder) =>
  (await promisify(execFile)(program, args, { cwd, env })).stdout;

const SCRIPT = `
import { connect, type RunResult, startWorkers } from 'steadyhand';

const client = await connect();
const workers = await startWorkers(client);
const job = { task: 'Look.', url: process.argv[2], check: { text: 'Welcome back' } };
const run = await client.start({ ...job, recipe: { version: 1, steps: [{ type: 'done' }] } });
const result: RunResult = await run.result();
console.log(result.status);
await workers.stop();
await client.close();
`;

test('installed from a tarball, the command does the demo job and the library works, with types', async () => {
  const [{ filename }] = JSON.parse(
    await run('npm', ['pack', '--json', '--pack-destination', product.folder], packageFile('')),
  );
  product.file('{ "private": true, "type": "module" }', 'package.json');
  await run('npm', ['install', '--prefer-offline', '--no-audit', '--no-fund', `./${filename}`]);

  const portal = await startPortal();
  onTestFinished(portal.close);
  const demo = (name: string) => packageFile(`demo/${name}.yaml`);
  const flags = [
    '-f',
    demo('job'),
    '--recipe',
    demo('recipe'),
    '--secrets',
    demo('secrets'),
    '--input',
    `portal=${portal.url}`,
  ];
  const result = JSON.parse(
    await run(join(product.folder, 'node_modules/.bin/steadyhand'), ['run', ...flags, '--json']),
  );
  expect(result).toMatchObject({ status: 'completed', files: [{ name: 'invoice-1042.pdf' }] });
  expect(portal.submissions(1042)).toEqual([{ order: 'PO-7731', centre: 'Operations' }]);

  const options = '--strict --skipLibCheck --module nodenext --target es2023 --types node'.split(' ');
  await run(packageFile('node_modules/.bin/tsc'), [...options, product.file(SCRIPT, 'script.ts')]);
  expect(await run(process.execPath, ['script.js', portal.url])).toBe('completed\n');
}, 600_000);
