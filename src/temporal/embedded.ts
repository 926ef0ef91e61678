// No process supervises the embedded server. Each connected command restarts it when it dies, and leaves a shell
// (under 2 MB) waiting on a pipe, which becomes the countdown in idle.ts however the command ends.
// Nothing heavy may be imported here: the server starts while the SDK loads.
import { type ChildProcess, spawn } from 'node:child_process';
import { existsSync, rmSync } from 'node:fs';
import { join } from 'node:path';
import { addClaim, liveClaims } from '../local/claims.js';
import { homePath } from '../local/home.js';
import { isRunning, type ProcessIdentity } from '../local/identity.js';
import { endProcess } from '../local/lifecycle.js';
import { withLock } from '../local/lock.js';
import { packageFile } from '../local/package.js';
import { ensureTemporalCli, findTemporalCli } from './binary.js';
import {
  killServer,
  LOOPBACK,
  runningServer,
  type Server,
  serverFiles,
  spawnServer,
  untilListening,
} from './server.js';
import { hasClusterSettings } from './settings.js';

/** Looking at a process is one small read on Linux, and a run of `ps` elsewhere. */
const WATCH_MS = process.platform === 'linux' ? 100 : 500;
const RETRY_MS = 1_000;
const START_ATTEMPTS = 3;
const GUARD = 'while read -r line; do server=$line; done; exec "$@" $server';

type Say = (message: string) => void;

/** This process's use of one home's server, shared by all of its connections. */
class Lease {
  connections = 0;
  private readonly guard: ChildProcess;
  private readonly claim: string;
  private starting?: Promise<Server>;
  private port?: number;
  private watch?: NodeJS.Timeout;
  private ended = false;

  constructor(private readonly home: string) {
    const { PATH, STEADYHAND_IDLE_SECONDS } = process.env;
    const countdown = [process.execPath, packageFile('dist/temporal/idle.js'), home];
    this.guard = spawn('/bin/sh', ['-c', GUARD, 'sh', ...countdown], {
      cwd: '/',
      detached: true,
      stdio: ['pipe', 'ignore', 'ignore'],
      env: { PATH, STEADYHAND_HOME: home, STEADYHAND_IDLE_SECONDS },
    });
    this.guard.on('error', () => {}).unref();
    this.guard.stdin?.on('error', () => {});
    const { users } = serverFiles(home);
    this.claim = join(users, addClaim(users));
  }

  /** The server's process, which may not be listening yet. */
  async spawned(say: Say): Promise<Server> {
    const cli = runningServer(this.home) ? undefined : await ensureTemporalCli(say);
    return withLock(serverFiles(this.home).folder, async () => {
      if (this.ended) throw new Error('The embedded Temporal server was stopped.');
      const server =
        runningServer(this.home) ?? (await spawnServer(this.home, cli ?? (await ensureTemporalCli(say)), this.port));
      this.guard.stdin?.write(`${server.process.pid} ${server.process.started}\n`);
      return server;
    });
  }

  /** From the first success on, the server is kept running on the same port. */
  listening(say: Say): Promise<Server> {
    this.starting ??= this.start(say).finally(() => {
      this.starting = undefined;
    });
    return this.starting;
  }

  end({ countdown }: { countdown: boolean }): void {
    if (this.ended) return;
    this.ended = true;
    leases.delete(this.home);
    clearTimeout(this.watch);
    rmSync(this.claim, { force: true });
    if (!countdown) this.guard.kill('SIGKILL');
    this.guard.stdin?.end();
  }

  private async start(say: Say): Promise<Server> {
    for (let attempt = 1; ; attempt++) {
      const server = await this.spawned(say);
      try {
        await untilListening(this.home, server);
        this.port = server.port;
        this.keepRunning(server, WATCH_MS);
        return server;
      } catch (error) {
        // It can be killed as it starts, or lose one of the inner ports that it picked.
        if (attempt === START_ATTEMPTS) throw error;
      }
    }
  }

  private keepRunning(server: Server, afterMs: number): void {
    clearTimeout(this.watch);
    if (this.ended) return;
    this.watch = setTimeout(() => {
      if (isRunning(server.process)) this.keepRunning(server, WATCH_MS);
      // A home folder that was deleted is not made again.
      else if (existsSync(this.claim)) this.listening(() => {}).catch(() => this.keepRunning(server, RETRY_MS));
    }, afterMs).unref();
  }
}

const leases = new Map<string, Lease>();

function currentLease(): Lease {
  const home = homePath();
  const lease = leases.get(home) ?? new Lease(home);
  leases.set(home, lease);
  return lease;
}

/**
 * Spawns the server, without waiting for it, if this command is sure to use it and nothing needs installing.
 * Await it (a few milliseconds) before loading the SDK. It never fails: connecting reports any fault.
 */
export async function startEmbeddedEarly(): Promise<void> {
  try {
    if (!hasClusterSettings() && findTemporalCli()) await currentLease().spawned(() => {});
  } catch {}
}

/** Keeps the server running at `address` until `release` is called or this process ends. */
export async function useEmbeddedServer(say: Say): Promise<{ address: string; release(): void }> {
  const lease = currentLease();
  const release = (): void => {
    if (--lease.connections === 0) lease.end({ countdown: true });
  };
  lease.connections++;
  try {
    return { address: `${LOOPBACK}:${(await lease.listening(say)).port}`, release };
  } catch (error) {
    release();
    throw error;
  }
}

export function embeddedServerProcess(): ProcessIdentity | undefined {
  return runningServer(homePath())?.process;
}

/** Says whether a server was running. Another command that is still connected will start it again. */
export function stopEmbeddedServer(): Promise<boolean> {
  const home = homePath();
  const files = serverFiles(home);
  leases.get(home)?.end({ countdown: false });
  return withLock(files.folder, async () => {
    const server = runningServer(home);
    if (server) await killServer(server.process);
    await Promise.all(liveClaims(files.idlers).map(({ owner }) => endProcess(owner)));
    return server !== undefined;
  });
}
