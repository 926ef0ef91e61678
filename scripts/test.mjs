// `npm test`: sets the checkout up, then runs vitest with any arguments given.
import { spawnSync } from 'node:child_process';
import { readFileSync } from 'node:fs';
import { delimiter, dirname, join } from 'node:path';
import { ensureBuild, ensureDependencies, fail, root, say } from './setup/checkout.mjs';

ensureDependencies();
ensureBuild();
const { installChromium, installDebianPackages, installSeaweed } = await import('./setup/programs.mjs');
const { ensureTemporalCli } = await import('../dist/temporal/binary.js');

const list = readFileSync(join(root, '.ci', 'debian-packages.txt'), 'utf8');
const absent = installDebianPackages(list.replaceAll(/#.*/g, '').split(/\s+/).filter(Boolean));
const missing = [];
if (absent.length > 0) missing.push(`Some tests need these Debian packages, or their equivalents: ${absent.join(' ')}`);

await installChromium().catch((error) => fail(error.message));
const temporal = await ensureTemporalCli(say).catch((error) => fail(error.message));
await installSeaweed().catch((error) => missing.push(error.message));
missing.forEach(say);

const { status } = spawnSync(process.execPath, ['node_modules/vitest/vitest.mjs', 'run', ...process.argv.slice(2)], {
  cwd: root,
  stdio: 'inherit',
  env: { ...process.env, PATH: [process.env.PATH, dirname(temporal)].join(delimiter) },
});
if (status !== 0) missing.forEach(say);
process.exit(status ?? 1);
