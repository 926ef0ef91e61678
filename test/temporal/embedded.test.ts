import { execFileSync } from 'node:child_process';
import { once } from 'node:events';
import { readdirSync, readFileSync, readlinkSync, writeFileSync } from 'node:fs';
import { createServer } from 'node:net';
import { join } from 'node:path';
import { beforeEach, expect, onTestFinished, test } from 'vitest';
import { privateFolder } from '../../src/local/home.js';
import { ownPorts } from '../../src/local/ports.js';
import { isRunning } from '../../src/local/identity.js';
import { endProcess } from '../../src/local/lifecycle.js';
import { connectTemporal, type Temporal } from '../../src/temporal/connect.js';
import { embeddedServerProcess, startEmbeddedEarly, stopEmbeddedServer } from '../../src/temporal/embedded.js';
import { serverFiles } from '../../src/temporal/server.js';
import { removeFolder, scratchFolder, setEnv, startScript } from '../support/scratch.js';

const COMMAND = `
  await (await load('temporal/embedded')).startEmbeddedEarly();
  const { connectionOptions } = await (await load('temporal/connect')).connectTemporal();
  console.log(connectionOptions.address);
  process.stdin.resume();`;

let home: string;
beforeEach(() => {
  home = join(scratchFolder(), 'a home? #1');
  setEnv({ STEADYHAND_HOME: home, XDG_CONFIG_HOME: home });
  onTestFinished(async () => {
    await stopEmbeddedServer();
  });
});

async function connected() {
  const temporal = await connectTemporal();
  onTestFinished(() => temporal.close());
  return temporal;
}

const start = ({ client }: Temporal, workflowId: string) =>
  client.workflow.start('any', { workflowId, taskQueue: 'q' });
const statusOf = async ({ client }: Temporal, id: string) =>
  (await client.workflow.getHandle(id).describe()).status.name;
const processesOfHome = () =>
  execFileSync('ps', ['-axww', '-o', 'args'], { encoding: 'utf8' })
    .split('\n')
    .filter((line) => line.includes(home));

test('commands started at once share one server, which ends soon after the last is killed', async () => {
  setEnv({ STEADYHAND_IDLE_SECONDS: '0.3' });
  const [first, second, third] = [startScript(COMMAND), startScript(COMMAND), startScript(COMMAND)];
  expect(new Set(await Promise.all([first, second, third].map((command) => command.nextLine()))).size).toBe(1);
  const server = embeddedServerProcess()!;
  first.child.stdin.end();
  await Promise.all([first.exited, second.kill()]);
  await expect.poll(processesOfHome).toHaveLength(1);
  expect(isRunning(server)).toBe(true);
  await third.kill();
  await expect.poll(() => isRunning(server)).toBe(false);
  await expect.poll(processesOfHome).toEqual([]);
});

test('a killed server comes back on its port, with its workflows', async () => {
  const temporal = await connected();
  await start(temporal, 'kept');
  const killed = embeddedServerProcess()!;
  await endProcess(killed, { atOnce: true });
  expect(await statusOf(temporal, 'kept')).toBe('RUNNING');
  expect(embeddedServerProcess()).not.toEqual(killed);

  expect(await stopEmbeddedServer()).toBe(true);
  expect(await stopEmbeddedServer()).toBe(false);
  const later = await connected();
  expect(later.connectionOptions).toEqual(temporal.connectionOptions);
  expect(await statusOf(later, 'kept')).toBe('RUNNING');
});

test('it moves to another port if its own was taken meanwhile', async () => {
  const before = await connected();
  await start(before, 'kept');
  await before.close();
  await stopEmbeddedServer();
  const other = createServer().listen(Number(before.connectionOptions.address.split(':')[1]), '127.0.0.1');
  onTestFinished(() => void other.close());
  await once(other, 'listening');
  expect(await statusOf(await connected(), 'kept')).toBe('RUNNING');
});

test('a kill while the database is first made does no lasting harm', async () => {
  await startEmbeddedEarly();
  await endProcess(embeddedServerProcess()!, { atOnce: true });
  writeFileSync(join(serverFiles(home).folder, 'temporal.db'), '');
  const temporal = await connected();
  await start(temporal, 'new');
  expect(await statusOf(temporal, 'new')).toBe('RUNNING');
});

test('a server whose home folder is deleted ends with its command', async () => {
  const command = startScript(COMMAND);
  await command.nextLine();
  const server = embeddedServerProcess()!;
  await removeFolder(home);
  await command.kill();
  await expect.poll(() => isRunning(server)).toBe(false);
});

test.runIf(process.platform === 'linux')('it listens on loopback only, and every port is registered', async () => {
  await start(await connected(), 'any');
  const descriptors = `/proc/${embeddedServerProcess()!.pid}/fd`;
  const sockets = readdirSync(descriptors).flatMap((name) => {
    try {
      return readlinkSync(join(descriptors, name));
    } catch {
      return [];
    }
  });
  const listening = readdirSync('/proc/net')
    .filter((name) => /^tcp6?$/.test(name))
    .flatMap((name) => readFileSync(`/proc/net/${name}`, 'utf8').split('\n'))
    .map((line) => line.trim().split(/\s+/))
    .filter((fields) => fields[3] === '0A' && sockets.includes(`socket:[${fields[9]}]`))
    .map((fields) => fields[1]);
  const registered = ownPorts().map((port) => `0100007F:${port.toString(16).toUpperCase().padStart(4, '0')}`);
  expect(listening.length).toBeGreaterThan(1);
  expect(new Set(listening)).toEqual(new Set(registered));
});

test('a server that cannot start says why', async () => {
  const cli = join(privateFolder(home), 'old-temporal');
  writeFileSync(cli, '#!/bin/sh\necho "unknown flag: --headless"\n', { mode: 0o755 });
  setEnv({ STEADYHAND_TEMPORAL_CLI: cli });
  await expect(connectTemporal()).rejects.toThrow('did not start: unknown flag: --headless');
});
