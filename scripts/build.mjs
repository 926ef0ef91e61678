// Compiles the source, then runs every bundling step in scripts/bundles.
import { spawnSync } from 'node:child_process';
import { chmodSync, existsSync, readdirSync, rmSync, writeFileSync } from 'node:fs';
import { createRequire } from 'node:module';
import { dirname, join } from 'node:path';
import { BUILD_STAMP, manifest, root, sourceDigest } from './setup/checkout.mjs';

process.chdir(root);
// On Node 24, Temporal's workflow bundler prints a deprecation notice that a user can do nothing about.
process.noDeprecation = true;
const digest = sourceDigest();
rmSync('dist', { recursive: true, force: true });
const tsc = join(dirname(createRequire(import.meta.url).resolve('typescript/package.json')), 'bin', 'tsc');
const compiled = spawnSync(process.execPath, [tsc, '--noCheck'], { stdio: 'inherit' });
if (compiled.status !== 0) process.exit(1);
await Promise.all(readdirSync('scripts/bundles').map((step) => import(`./bundles/${step}`)));
for (const command of Object.values(manifest.bin).filter(existsSync)) chmodSync(command, 0o755);
writeFileSync(BUILD_STAMP, digest);
