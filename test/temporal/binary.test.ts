import { execFileSync } from 'node:child_process';
import { createHash } from 'node:crypto';
import { once } from 'node:events';
import { readFileSync, symlinkSync, writeFileSync } from 'node:fs';
import { createServer } from 'node:http';
import type { AddressInfo } from 'node:net';
import { join } from 'node:path';
import { expect, onTestFinished, test } from 'vitest';
import { privateFolder } from '../../src/local/home.js';
import { findOnPath } from '../../src/local/programs.js';
import { ensureTemporalCli, findTemporalCli } from '../../src/temporal/binary.js';
import { scratchFolder, setEnv } from '../support/scratch.js';

const PLATFORMS = ['darwin_amd64', 'darwin_arm64', 'linux_amd64', 'linux_arm64'];
const quiet = () => {};

/** A machine with no Temporal and no conda, and a loopback server laid out as the official release is. */
async function bareMachine({ corrupt = false } = {}) {
  const folder = scratchFolder();
  const bin = privateFolder(join(folder, 'bin'));
  for (const tool of ['tar', 'gzip', 'mkdir']) symlinkSync(findOnPath(tool)!, join(bin, tool));
  writeFileSync(join(folder, 'temporal'), '#!/bin/sh\necho released\n', { mode: 0o755 });
  const archive = execFileSync('tar', ['-czf', '-', '-C', folder, 'temporal']);
  const sum = createHash('sha256').update(archive).digest('hex');
  const checksums = PLATFORMS.map((platform) => `${sum}  temporal_cli_1.7.0_${platform}.tar.gz\n`).join('');
  const requests: string[] = [];
  const server = createServer(({ url = '' }, response) => {
    requests.push(url);
    response.end(url === '/checksums.txt' ? checksums : archive.subarray(corrupt ? 1 : 0));
  });
  await once(server.listen(0, '127.0.0.1'), 'listening');
  onTestFinished(() => server.close().closeAllConnections());
  setEnv({ PATH: bin, XDG_CACHE_HOME: folder, STEADYHAND_TEMPORAL_CLI: undefined });
  return { bin, requests, release: `http://127.0.0.1:${(server.address() as AddressInfo).port}` };
}

test('the release is downloaded once, however many commands ask', async () => {
  const { release, requests } = await bareMachine();
  expect(findTemporalCli()).toBeUndefined();
  const paths = await Promise.all([ensureTemporalCli(quiet, release), ensureTemporalCli(quiet, release)]);
  expect(paths).toEqual([findTemporalCli(), findTemporalCli()]);
  expect(execFileSync(paths[0], { encoding: 'utf8' })).toBe('released\n');
  expect(requests).toHaveLength(2);
});

test('a download that does not match its checksum is not kept', async () => {
  const { release } = await bareMachine({ corrupt: true });
  await expect(ensureTemporalCli(quiet, release)).rejects.toThrow(
    /does not match its checksum[^]*STEADYHAND_TEMPORAL_CLI/,
  );
  expect(findTemporalCli()).toBeUndefined();
});

test('conda-forge comes before the release', async () => {
  const { bin, release, requests } = await bareMachine();
  writeFileSync(join(bin, 'micromamba'), '#!/bin/sh\nmkdir -p "$5/bin"; echo "$@" > "$5/bin/temporal"\n', {
    mode: 0o755,
  });
  const installed = readFileSync(await ensureTemporalCli(quiet, release), 'utf8');
  expect(installed).toContain('--override-channels -c conda-forge temporalio-cli=1.7.0');
  expect(requests).toEqual([]);
});

test('the release is used when conda fails', async () => {
  const { bin, release } = await bareMachine();
  writeFileSync(join(bin, 'conda'), '#!/bin/sh\nexit 1\n', { mode: 0o755 });
  expect(execFileSync(await ensureTemporalCli(quiet, release), { encoding: 'utf8' })).toBe('released\n');
});
