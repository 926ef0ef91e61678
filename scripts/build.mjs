// Compiles the source, then runs every bundling step in scripts/bundles.
import { spawnSync } from 'node:child_process';
import { readdirSync, rmSync } from 'node:fs';
import { fileURLToPath } from 'node:url';

process.chdir(fileURLToPath(new URL('..', import.meta.url)));
rmSync('dist', { recursive: true, force: true });
const compiled = spawnSync(process.execPath, ['node_modules/typescript/bin/tsc', '--noCheck'], { stdio: 'inherit' });
if (compiled.status !== 0) process.exit(1);
await Promise.all(readdirSync('scripts/bundles').map((step) => import(`./bundles/${step}`)));
