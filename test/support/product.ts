import { execFileSync, spawn } from 'node:child_process';
import { mkdtempSync, readdirSync, writeFileSync } from 'node:fs';
import { tmpdir } from 'node:os';
import { join } from 'node:path';
import { afterAll, afterEach } from 'vitest';
import { stringify } from 'yaml';
import { type Client, connect } from '../../src/client/client.js';
import { hostFolder, hostProcess } from '../../src/host/process.js';
import { packageFile } from '../../src/local/package.js';
import { processIdentity } from '../../src/local/identity.js';
import { endProcess } from '../../src/local/lifecycle.js';
import { embeddedServerProcess } from '../../src/temporal/embedded.js';
import { stopBackground } from '../../src/workers/stop.js';
import { removeFolder } from './scratch.js';

type Env = Record<string, string | undefined>;

export interface Finished {
  code: number | null;
  stdout: string;
  stderr: string;
  /** Standard output, parsed. */
  readonly json: ReturnType<typeof JSON.parse>;
}

export interface Started {
  pid: number;
  finished: Promise<Finished>;
  stderr(): string;
  stdin: NodeJS.WritableStream;
  /** SIGKILL unless another is named. Resolves once the process has gone. */
  kill(signal?: NodeJS.Signals): Promise<Finished>;
}

/** The processes under one of ours, nearest first. */
export function descendants(pid: number): { pid: number; command: string }[] {
  const rows = execFileSync('ps', ['-eo', 'pid=,ppid=,args='], { encoding: 'utf8', maxBuffer: 1e8 })
    .split('\n')
    .flatMap((line) => {
      const [, child, parent, command] = /^\s*(\d+)\s+(\d+)\s+(.*)$/.exec(line) ?? [];
      return child ? [{ pid: Number(child), parent: Number(parent), command }] : [];
    });
  const found = rows.filter(({ parent }) => parent === pid);
  for (const known of found) found.push(...rows.filter(({ parent }) => parent === known.pid));
  return found;
}

/**
 * The built command with a home folder of its own, for one test file. This process uses the same home, so `client()`
 * sees the same runs. Commands that a test leaves running are killed after it.
 */
export function useProduct() {
  const folder = mkdtempSync(join(tmpdir(), 'sh-'));
  const home = join(folder, 'home');
  process.env.STEADYHAND_HOME = home;
  const running = new Set<Started>();
  let client: Promise<Client> | undefined;
  let files = 0;

  function start(args: string[], env: Env = {}): Started {
    const child = spawn(process.execPath, [packageFile('dist/cli/main.js'), ...args], {
      cwd: folder,
      env: { ...process.env, ...env },
    });
    const output = { stdout: '', stderr: '' };
    child.stdout.setEncoding('utf8').on('data', (text) => (output.stdout += text));
    child.stderr.setEncoding('utf8').on('data', (text) => (output.stderr += text));
    const finished = new Promise<Finished>((resolve) =>
      child.on('close', (code) => {
        running.delete(started);
        resolve(
          Object.defineProperty({ code, ...output }, 'json', {
            get() {
              if (!output.stdout) throw new Error(`No JSON (exit ${code}):\n${output.stderr}`);
              return JSON.parse(output.stdout);
            },
          }) as Finished,
        );
      }),
    );
    const kill = (signal: NodeJS.Signals = 'SIGKILL') => (child.kill(signal), finished);
    const started = { pid: child.pid ?? 0, finished, kill, stderr: () => output.stderr, stdin: child.stdin };
    running.add(started);
    return started;
  }

  async function killHost(name = 'local') {
    const host = hostProcess(hostFolder(name));
    if (!host) throw new Error(`No host ${name} is running`);
    await endProcess(host, { atOnce: true });
  }

  async function killBrowser(name = 'local') {
    const browser = descendants(hostProcess(hostFolder(name))?.pid ?? -1).find(({ command }) => /chrom/i.test(command));
    if (!browser) throw new Error(`The host ${name} has no browser`);
    await endProcess(processIdentity(browser.pid), { atOnce: true });
  }

  async function killServer() {
    const server = embeddedServerProcess();
    if (!server) throw new Error('The embedded server is not running');
    await endProcess(server, { atOnce: true });
  }

  /** A client in this process keeps the embedded server up, and restarts it. Close it before killing everything. */
  async function closeClient() {
    await (await client)?.close();
    client = undefined;
  }

  afterEach(() => Promise.all([...running].map((started) => started.kill())));
  afterAll(async () => {
    await closeClient();
    await stopBackground();
    await removeFolder(folder);
  });

  return {
    folder,
    home,
    start,
    cli: (args: string[], env?: Env) => start(args, env).finished,
    client: () => (client ??= connect()),
    closeClient,
    killHost,
    killBrowser,
    killServer,
    sessions: (name = 'local') => readdirSync(join(hostFolder(name), 'sessions')),
    /** Writes text, or anything else as YAML, and returns the path. */
    file(content: unknown, name = `file-${++files}.yaml`) {
      writeFileSync(join(folder, name), typeof content === 'string' ? content : stringify(content));
      return join(folder, name);
    },
  };
}
