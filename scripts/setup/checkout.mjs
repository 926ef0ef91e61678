// Brings a checkout up to date. It runs before anything is installed, so it imports only Node's own modules.
import { spawnSync } from 'node:child_process';
import { createHash } from 'node:crypto';
import { existsSync, lstatSync, readdirSync, readFileSync, statSync } from 'node:fs';
import { join } from 'node:path';
import { fileURLToPath } from 'node:url';

export const root = fileURLToPath(new URL('../..', import.meta.url));
export const manifest = readJson('package.json');
export const BUILD_STAMP = join(root, 'dist', '.source-digest');

function readJson(path) {
  return existsSync(join(root, path)) ? JSON.parse(readFileSync(join(root, path), 'utf8')) : undefined;
}

export function say(message) {
  console.error(message);
}

export function fail(message) {
  say(message);
  process.exit(1);
}

/** Says whether the program succeeded. Its output goes to standard error, as all progress does. */
export function run(program, args, env = {}) {
  return spawnSync(program, args, { cwd: root, stdio: ['ignore', 2, 2], env: { ...process.env, ...env } }).status === 0;
}

export function sourceDigest() {
  const inside = (folder) => readdirSync(join(root, folder), { recursive: true }).map((name) => join(folder, name));
  const paths = [...inside('src'), ...inside('scripts'), 'package.json', 'package-lock.json', 'tsconfig.json'].sort();
  const hash = createHash('sha256');
  for (const path of paths) {
    const file = join(root, path);
    if (statSync(file, { throwIfNoEntry: false })?.isFile()) hash.update(path).update(readFileSync(file));
  }
  return hash.digest('hex');
}

export function ensureBuild() {
  if (existsSync(BUILD_STAMP) && readFileSync(BUILD_STAMP, 'utf8') === sourceDigest()) return;
  say('Building Steadyhand.');
  if (!run(process.execPath, ['scripts/build.mjs'])) fail('The build failed.');
}

export function ensureDependencies() {
  const [major, minor] = process.versions.node.split('.').map(Number);
  if (major < 20 || (major === 20 && minor < 20)) {
    fail(`Steadyhand needs Node ${manifest.engines.node}, and this is ${process.version}.`);
  }
  // A linked node_modules belongs to another checkout, and `npm ci` would empty it.
  if (lstatSync(join(root, 'node_modules'), { throwIfNoEntry: false })?.isSymbolicLink()) return;
  const locked = readJson('package-lock.json').packages;
  // npm writes this file last, so an install that was cut short has none.
  const installed = readJson('node_modules/.package-lock.json')?.packages ?? {};
  const paths = Object.keys({ ...manifest.dependencies, ...manifest.devDependencies }).map(
    (name) => `node_modules/${name}`,
  );
  if (paths.every((path) => installed[path]?.version === locked[path]?.version)) return;
  say('Installing npm packages.');
  const flags = ['--include=dev', '--ignore-scripts', '--no-audit', '--no-fund', '--loglevel=error'];
  if (!run('npm', ['ci', ...flags])) fail('`npm ci` failed.');
}
