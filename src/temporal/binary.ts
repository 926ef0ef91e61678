import { createHash } from 'node:crypto';
import { writeFile } from 'node:fs/promises';
import { dirname, join } from 'node:path';
import { messageOf, UsageError } from '../contract/errors.js';
import { findConda, installFromConda, installProgram } from '../local/conda.js';
import { cachePath } from '../local/home.js';
import { withLock } from '../local/lock.js';
import { findOnPath, isProgram, programFromSetting, runQuietly } from '../local/programs.js';

const VERSION = '1.7.0';
const RELEASE = `https://github.com/temporalio/cli/releases/download/v${VERSION}`;
const DOWNLOAD_LIMIT_MS = 10 * 60_000;

function cachedCli(): string {
  return cachePath(`temporal-${VERSION}`, 'temporal');
}

/** Only looks: in the setting, on PATH, then among earlier downloads. */
export function findTemporalCli(): string | undefined {
  return programFromSetting('STEADYHAND_TEMPORAL_CLI') ?? findOnPath('temporal') ?? [cachedCli()].find(isProgram);
}

/** Finds Temporal's CLI, which holds the server, or else installs it from conda-forge or the official release. */
export async function ensureTemporalCli(say: (message: string) => void, release = RELEASE): Promise<string> {
  const path = cachedCli();
  return findTemporalCli() ?? withLock(dirname(path), () => (isProgram(path) ? path : install(path, say, release)));
}

async function install(path: string, say: (message: string) => void, release: string): Promise<string> {
  const conda = findConda();
  const sources = new Map<string, () => Promise<void>>();
  if (conda) sources.set('conda-forge', () => installFromConda(conda, `temporalio-cli=${VERSION}`, path));
  sources.set(release, () => installProgram(path, (scratch) => unpackRelease(release, scratch)));
  const failures: string[] = [];
  for (const [source, fetchCli] of sources) {
    say(`Installing Temporal ${VERSION} from ${source}; this happens once.`);
    try {
      await fetchCli();
      return path;
    } catch (error) {
      failures.push(`  ${source}: ${messageOf(error)}`);
    }
  }
  throw new UsageError(
    `Temporal's CLI could not be installed.\n${failures.join('\n')}\n` +
      'Put `temporal` on PATH, set STEADYHAND_TEMPORAL_CLI to its path, or set TEMPORAL_ADDRESS to use a cluster.',
  );
}

async function unpackRelease(release: string, scratch: string): Promise<string> {
  const name = `temporal_cli_${VERSION}_${process.platform}_${process.arch === 'x64' ? 'amd64' : process.arch}.tar.gz`;
  const checksums = (await download(`${release}/checksums.txt`)).toString().split('\n');
  const expected = checksums.map((line) => line.trim().split(/\s+/)).find(([, file]) => file === name)?.[0];
  if (!expected) throw new Error(`the release has no checksum for ${name}`);
  const archive = await download(`${release}/${name}`);
  if (createHash('sha256').update(archive).digest('hex') !== expected) {
    throw new Error(`${name} does not match its checksum`);
  }
  await writeFile(join(scratch, name), archive);
  await runQuietly('tar', ['-xzf', join(scratch, name), '-C', scratch, 'temporal']);
  return join(scratch, 'temporal');
}

async function download(url: string): Promise<Buffer> {
  const { EnvHttpProxyAgent, fetch } = await import('undici');
  const proxied = process.env.HTTPS_PROXY || process.env.https_proxy;
  const response = await fetch(url, {
    signal: AbortSignal.timeout(DOWNLOAD_LIMIT_MS),
    dispatcher: proxied && url.startsWith('https:') ? new EnvHttpProxyAgent() : undefined,
  }).catch((error: Error) => {
    throw new Error(messageOf(error.cause ?? error));
  });
  if (!response.ok) throw new Error(`${url} answered ${response.status}`);
  return Buffer.from(await response.arrayBuffer());
}
