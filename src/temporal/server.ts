// The embedded server's process. All that is known of it is on disk, so any command can carry on where another died.
import { spawn } from 'node:child_process';
import { randomInt } from 'node:crypto';
import { closeSync, existsSync, openSync, readFileSync, rmSync, writeFileSync } from 'node:fs';
import { connect, createServer } from 'node:net';
import { join } from 'node:path';
import { setTimeout as delay } from 'node:timers/promises';
import { addClaim, liveClaims } from '../local/claims.js';
import { isRunning, type ProcessIdentity, processIdentity } from '../local/identity.js';
import { endProcess } from '../local/lifecycle.js';
import { registerPort } from '../local/ports.js';

export const LOOPBACK = '127.0.0.1';
const DATABASE = 'temporal.db';
const START_LIMIT_MS = 60_000;

const SETTINGS = {
  // The stock limit of 20 reads a second makes every hand-off between workflow and activity wait 50 ms.
  'history.transferProcessorMaxPollRPS': 1000,
  // The stock server stretches short timers, and so retries, to a second.
  'history.timerProcessorMaxTimeShift': '100ms',
  'system.enableActivityEagerExecution': true,
  'frontend.enableServerVersionCheck': false,
};

export interface Server {
  process: ProcessIdentity;
  port: number;
}

export function serverFiles(home: string): Record<FileName, string> {
  const folder = join(home, 'temporal');
  return {
    folder,
    log: join(folder, 'server.log'),
    port: join(folder, 'port'),
    unfinished: join(folder, 'database-unfinished'),
    server: join(folder, 'server'),
    ready: join(folder, 'ready'),
    users: join(folder, 'users'),
    idlers: join(folder, 'idlers'),
  };
}
type FileName = 'folder' | 'log' | 'port' | 'unfinished' | 'server' | 'ready' | 'users' | 'idlers';

export function runningServer(home: string): Server | undefined {
  const [claim] = liveClaims(serverFiles(home).server);
  return claim && { process: claim.owner, port: Number(claim.label) };
}

/** A graceful stop takes over a second and saves nothing: whatever the server acknowledged is already on disk. */
export function killServer(server: ProcessIdentity): Promise<void> {
  return endProcess(server, { atOnce: true });
}

/** Call it with the server's lock held. A command that is already connected passes the port that it needs. */
export async function spawnServer(home: string, cli: string, neededPort?: number): Promise<Server> {
  const files = serverFiles(home);
  const port = neededPort ?? (await choosePort(files.port));
  prepareDatabase(home);
  const log = openSync(files.log, 'w', 0o600);
  // The shell becomes the server only once its pid is on record, so a kill here cannot leave one that nobody knows.
  const child = spawn('/bin/sh', ['-c', 'read -r go && exec "$@"', 'sh', cli, ...serverArguments(port)], {
    cwd: files.folder,
    detached: true,
    stdio: ['pipe', log, log],
    env: { PATH: process.env.PATH, STEADYHAND_HOME: home, TEMPORAL_VERSION_CHECK_DISABLED: 'true' },
  });
  closeSync(log);
  child.on('error', () => {}).unref();
  if (child.pid === undefined) throw new Error('The system could not start a process for the Temporal server.');
  const server = { process: processIdentity(child.pid), port };
  child.stdin?.on('error', () => {});
  try {
    addClaim(files.server, String(port), server.process);
    child.stdin?.write('\n');
  } finally {
    child.stdin?.end();
  }
  return server;
}

function serverArguments(port: number): string[] {
  return [
    'server',
    'start-dev',
    '--headless',
    `--ip=${LOOPBACK}`,
    `--port=${port}`,
    `--db-filename=${DATABASE}`,
    '--sqlite-pragma=journal_mode=WAL',
    '--sqlite-pragma=synchronous=NORMAL',
    '--log-level=error',
    '--log-config',
    ...Object.entries(SETTINGS).map(([key, value]) => `--dynamic-config-value=${key}=${JSON.stringify(value)}`),
  ];
}

/** The server makes its tables only in a new file, so one whose making was cut short would never work. */
function prepareDatabase(home: string): void {
  const { folder, unfinished } = serverFiles(home);
  const database = join(folder, DATABASE);
  if (existsSync(database) && !existsSync(unfinished)) return;
  writeFileSync(unfinished, '');
  for (const suffix of ['', '-wal', '-shm', '-journal']) rmSync(database + suffix, { force: true });
}

/** The port of last time if it is free. New ones lie below those that the system hands out by itself. */
async function choosePort(file: string): Promise<number> {
  const last = existsSync(file) ? Number(readFileSync(file, 'utf8')) : 0;
  const candidates = [last, ...Array.from({ length: 50 }, () => randomInt(20_000, 32_000))];
  for (const port of candidates) {
    if (!port || !(await isFree(port))) continue;
    if (port !== last) writeFileSync(file, String(port));
    return port;
  }
  throw new Error(`The Temporal server found no port to listen on at ${LOOPBACK}.`);
}

function isFree(port: number): Promise<boolean> {
  return new Promise((resolve) => {
    const probe = createServer().once('error', () => resolve(false));
    probe.listen({ port, host: LOOPBACK, exclusive: true }, () => probe.close(() => resolve(true)));
  });
}

function accepts(port: number): Promise<boolean> {
  return new Promise((resolve) => {
    const socket = connect(port, LOOPBACK).once('error', () => resolve(false));
    socket.once('connect', () => {
      socket.destroy();
      resolve(true);
    });
  });
}

/** The server picks its inner ports itself, and prints them with its configuration once its database is made. */
function portsInLog(log: string): number[] {
  if (!log.includes('hostPort:')) return [];
  const found = log.matchAll(/^\s*(?:grpcPort: |httpPort: |listenAddress: \S+:)([1-9]\d*)$/gm);
  return [...found].map(([, port]) => Number(port));
}

/**
 * Waits until the server takes connections, and throws if it ends first.
 * Its banner is no sign of that: it comes about a second later, after workers that we do not use.
 */
export async function untilListening(home: string, server: Server): Promise<void> {
  const files = serverFiles(home);
  if (liveClaims(files.ready).some(({ owner }) => owner.pid === server.process.pid)) return;
  const deadline = performance.now() + START_LIMIT_MS;
  while (isRunning(server.process) && performance.now() < deadline) {
    const ports = portsInLog(readFileSync(files.log, 'utf8'));
    if (ports.length > 0 && (await accepts(server.port))) {
      rmSync(files.unfinished, { force: true });
      await Promise.all(ports.map((port) => registerPort(port, server.process, home)));
      addClaim(files.ready, '', server.process);
      return;
    }
    await delay(10);
  }
  await killServer(server.process);
  const lastLine = readFileSync(files.log, 'utf8').trim().split('\n').at(-1);
  throw new Error(`The Temporal server did not start: ${lastLine || 'it printed nothing'} (its log is ${files.log})`);
}
