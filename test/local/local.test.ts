import { spawn } from 'node:child_process';
import { once } from 'node:events';
import { existsSync, readdirSync, readFileSync, realpathSync, rmSync, statSync, writeFileSync } from 'node:fs';
import { createServer } from 'node:net';
import { join } from 'node:path';
import { describe, expect, onTestFinished, test } from 'vitest';
import { z } from 'zod';
import { findChromium } from '../../src/local/chromium.js';
import { readJson, writePrivate } from '../../src/local/files.js';
import { homePath, privateFolder, shortPath } from '../../src/local/home.js';
import { lockHolder, tryLock, withLock } from '../../src/local/lock.js';
import { ownPorts, registerPort } from '../../src/local/ports.js';
import { isRunning, processIdentity } from '../../src/local/identity.js';
import { endProcess, spawnDetached } from '../../src/local/lifecycle.js';
import { scratchFolder, setEnv, startScript } from '../support/scratch.js';

const modeOf = (path: string) => statSync(path).mode & 0o777;

describe('files', () => {
  test('the home folder and what is written in it are private', async () => {
    setEnv({ STEADYHAND_HOME: join(scratchFolder(), 'home') });
    const file = homePath('a', 'b.json');
    expect(await readJson(file, z.number())).toBeUndefined();
    await Promise.all([writePrivate(file, '1'), writePrivate(file, '1')]);
    expect([homePath(), homePath('a'), file].map(modeOf)).toEqual([0o700, 0o700, 0o600]);
    expect(readdirSync(homePath('a'))).toEqual(['b.json']);
    expect(await readJson(file, z.number())).toBe(1);
    await expect(readJson(file, z.string())).rejects.toThrow(`Cannot read ${file}`);
  });

  test('a socket fits in a folder of any depth', async () => {
    const deep = privateFolder(join(scratchFolder(), 'deep'.repeat(40)));
    const short = shortPath(deep);
    onTestFinished(() => rmSync(short));
    expect(shortPath(deep)).toBe(short);
    expect(realpathSync(short)).toBe(realpathSync(deep));
    const server = createServer().listen(join(short, 'host.sock'));
    await once(server, 'listening');
    expect(existsSync(join(deep, 'host.sock'))).toBe(true);
    server.close();
  });
});

describe('processes', () => {
  test('a pid that now belongs to another process is left alone', async () => {
    const { child } = startScript('process.stdin.resume()');
    const stale = { pid: child.pid!, started: 'before-a-reboot' };
    expect(isRunning(stale)).toBe(false);
    await endProcess(stale);
    expect(isRunning(processIdentity(child.pid))).toBe(true);
  });

  test('a zombie is dead', async () => {
    const parent = spawn('sh', ['-c', 'sleep 600 & echo $!; exec sleep 600']);
    onTestFinished(() => void parent.kill());
    const identity = processIdentity(Number((await once(parent.stdout, 'data'))[0]));
    expect(isRunning(identity)).toBe(true);
    await endProcess(identity);
    expect(isRunning(identity)).toBe(false);
  });

  test('a detached script inherits no keys, and is killed if it ignores TERM', async () => {
    const secrets = { OPENAI_API_KEY: 'a', HF_TOKEN: 'b', PORTAL_PASSWORD: 'c', DB_PASS: 'd' };
    setEnv({ ...secrets, XAUTHORITY: 'kept' });
    const folder = scratchFolder();
    const [script, log] = [join(folder, 'script.cjs'), join(folder, 'logs', 'log')];
    const names = JSON.stringify([...Object.keys(secrets), 'XAUTHORITY']);
    writeFileSync(
      script,
      `process.on('SIGTERM', () => {}); setInterval(() => {}, 1000);
       console.log(${names}.filter((name) => process.env[name]).join());`,
    );
    const identity = spawnDetached([script], log);
    onTestFinished(() => endProcess(identity, { atOnce: true }));
    await expect.poll(() => readFileSync(log, 'utf8')).toBe('XAUTHORITY\n');
    await endProcess(identity);
    expect(isRunning(identity)).toBe(false);
  });

  test('a port is ours until it is given up or its process dies', async () => {
    setEnv({ STEADYHAND_HOME: scratchFolder() });
    const other = startScript(
      `await (await load('local/ports')).registerPort(4002); console.log(); process.stdin.resume()`,
    );
    await other.nextLine();
    const giveUp = await registerPort(4001);
    expect(new Set(ownPorts())).toEqual(new Set([4001, 4002]));
    await Promise.all([giveUp(), other.kill()]);
    expect(ownPorts()).toEqual([]);
  });

  test('a wrong STEADYHAND_CHROMIUM is named, not passed over', async () => {
    setEnv({ STEADYHAND_CHROMIUM: join(scratchFolder(), 'chrome') });
    await expect(findChromium()).rejects.toThrow(/STEADYHAND_CHROMIUM is set to .*chrome, which is not a program/);
  });
});

describe('a lock', () => {
  test('of a killed holder is free at once, for exactly one taker', async () => {
    const folder = scratchFolder();
    const holder = startScript(
      `await (await load('local/lock')).tryLock(${JSON.stringify(folder)}); console.log(); process.stdin.resume()`,
    );
    await holder.nextLine();
    expect(await tryLock(folder)).toBeUndefined();
    expect(lockHolder(folder)?.pid).toBe(holder.child.pid);
    await holder.kill();
    const takers = await Promise.all(Array.from({ length: 20 }, () => tryLock(folder)));
    expect(takers.filter(Boolean)).toHaveLength(1);
  });

  test('is released when the work throws', async () => {
    const folder = scratchFolder();
    await expect(withLock(folder, () => Promise.reject(new Error('no')))).rejects.toThrow('no');
    expect(lockHolder(folder)).toBeUndefined();
  });

  test('loses no update among processes that each die holding it', async () => {
    const folder = scratchFolder();
    const counter = join(folder, 'counter');
    writeFileSync(counter, '0');
    const source = `
      const { withLock } = await load('local/lock');
      const { readFile, writeFile } = await import('node:fs/promises');
      const [folder, counter] = ${JSON.stringify([folder, counter])};
      const add = async () => writeFile(counter, String(Number(await readFile(counter, 'utf8')) + 1));
      await Promise.all(Array.from({ length: 20 }, () => withLock(folder, add)));
      await withLock(folder, () => process.kill(process.pid, 'SIGKILL'));`;
    await Promise.all(Array.from({ length: 5 }, () => startScript(source).exited));
    expect(readFileSync(counter, 'utf8')).toBe('100');
  });
});
