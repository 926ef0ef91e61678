// The programs that a checkout needs besides npm packages. Import this after the build.
import { spawnSync } from 'node:child_process';
import { ensureChromium, findChromium } from '../../dist/local/chromium.js';
import { findConda, installFromConda } from '../../dist/local/conda.js';
import { cachePath } from '../../dist/local/home.js';
import { findOnPath, isProgram } from '../../dist/local/programs.js';
import { run, say } from './checkout.mjs';

const SEAWEEDFS = '4.18';

function missingFrom(packages) {
  const status = (name) => spawnSync('dpkg-query', ['-W', '-f=${Status}', name], { encoding: 'utf8' }).stdout ?? '';
  return packages.filter((name) => !status(name).includes('ok installed'));
}

/** Installs Debian packages when run as root, and returns those that are still missing. */
export function installDebianPackages(packages) {
  const missing = missingFrom(packages);
  if (missing.length === 0 || process.getuid?.() !== 0 || !findOnPath('apt-get')) return missing;
  say(`Installing Debian packages: ${missing.join(' ')}`);
  const env = { DEBIAN_FRONTEND: 'noninteractive' };
  run('apt-get', ['update', '-qq'], env);
  run('apt-get', ['install', '-y', '-qq', '--no-install-recommends', '-o', 'DPkg::Lock::Timeout=300', ...missing], env);
  return missingFrom(missing);
}

export async function installChromium() {
  await findChromium().catch(() => process.env.STEADYHAND_CHROMIUM || installDebianPackages(['chromium']));
  return ensureChromium(say);
}

/** The path of `weed`, the S3 server that the store's tests run against. */
export async function installSeaweed() {
  const cached = cachePath(`seaweedfs-${SEAWEEDFS}`, 'weed');
  const found = findOnPath('weed') ?? [cached].find(isProgram);
  if (found) return found;
  const conda = findConda();
  if (!conda) throw new Error('The S3 tests need `weed` (SeaweedFS) on PATH, or micromamba or conda to install it.');
  say(`Installing SeaweedFS ${SEAWEEDFS} from conda-forge; this happens once.`);
  await installFromConda(conda, `seaweedfs=${SEAWEEDFS}`, cached);
  return cached;
}
