// A cluster on loopback: a stock Temporal server, and workers that each have a home folder, as on a machine of their own.
import { execFileSync, spawn } from 'node:child_process';
import { once } from 'node:events';
import { appendFileSync, mkdirSync, mkdtempSync, rmSync } from 'node:fs';
import { connect as connectSocket, createServer } from 'node:net';
import { tmpdir } from 'node:os';
import { join } from 'node:path';
import { createInterface } from 'node:readline';
import { storedSessions } from '../../dist/host/session-folder.js';
import { connect } from '../../dist/index.js';
import { namesIn } from '../../dist/local/files.js';
import { packageFile } from '../../dist/local/package.js';
import { ensureTemporalCli } from '../../dist/temporal/binary.js';
import { freePorts, until } from '../../test/support/loopback.mjs';
import { startS3Server } from '../../test/support/s3-server.mjs';

export function signal(pid, name) {
  try {
    if (pid) process.kill(pid, name);
  } catch (error) {
    if (error.code !== 'ESRCH') throw error;
  }
}

/** A program that can be ended and started again. `lines` holds all that it has written to standard error. */
function program(command, args, { hear, ...options }, isReady) {
  let child;
  let exited;
  let isRetired = false;
  const self = {
    lines: [],
    get pid() {
      return child.exitCode === null && child.signalCode === null ? child.pid : undefined;
    },
    get exited() {
      return exited;
    },
    async start() {
      if (isRetired) return self;
      const from = self.lines.length;
      // In a session of its own, as a service is. Linux then shares the processor out between them evenly.
      child = spawn(command, args, { ...options, detached: true, stdio: ['ignore', 'ignore', 'pipe'] });
      exited = once(child, 'exit').then(([code]) => code);
      createInterface(child.stderr).on('line', (line) => {
        self.lines.push(line);
        hear?.(line);
      });
      await until(`${args.join(' ')} to start`, () => !self.pid || isReady(self.lines.slice(from)));
      if (!self.pid) throw new Error(self.lines.slice(from).join('\n'));
      return self;
    },
    end(name = 'SIGKILL') {
      child.kill(name);
      return exited;
    },
    /** Ends it for good, even if a fault that is under way would start it again. */
    retire() {
      isRetired = true;
      return self.end();
    },
  };
  return self;
}

/** Passes connections on to a port while it is open, and breaks them while it is not. */
async function relay(port) {
  const sockets = new Set();
  let isOpen = true;
  const server = createServer((near) => {
    if (!isOpen) return near.destroy();
    const far = connectSocket(port, '127.0.0.1');
    for (const socket of [near, far]) {
      sockets.add(socket.setNoDelay());
      socket.on('error', () => {}).on('close', () => [near, far].map((end) => sockets.delete(end.destroy())));
    }
    near.pipe(far).pipe(near);
  });
  await once(server.listen(0, '127.0.0.1').unref(), 'listening');
  return {
    url: `http://127.0.0.1:${server.address().port}`,
    setOpen(wanted) {
      isOpen = wanted;
      if (!isOpen) for (const socket of sockets) socket.destroy();
    },
  };
}

/** The processes whose command line names the folder or whose parent's does, parents first. */
function processesIn(folder) {
  const table = execFileSync('ps', ['-eww', '-o', 'pid=,ppid=,args='], { encoding: 'utf8', maxBuffer: 1e8 });
  const all = [...table.matchAll(/^\s*(\d+)\s+(\d+)\s+(.*)$/gm)]
    .map(([, pid, parent, command]) => ({ pid: Number(pid), parent: Number(parent), command }))
    .filter(({ command }) => !command.endsWith('<defunct>'));
  const found = new Set(all.filter(({ command }) => command.includes(`${folder}/`)));
  for (const { pid } of found) for (const row of all) if (row.parent === pid) found.add(row);
  return [...found];
}

/** Also points this process's environment at the cluster, and leaves no other setting of the product in it. */
export async function startCluster({ s3 = false, env = {}, logs } = {}) {
  const folder = mkdtempSync(join(tmpdir(), 'shc-'));
  const [port] = await freePorts(1);
  const bucket = s3 ? await startS3Server({ detached: true }) : undefined;
  const door = bucket && (await relay(new URL(bucket.env.AWS_ENDPOINT_URL).port));
  const shared = {
    TEMPORAL_ADDRESS: `127.0.0.1:${port}`,
    TEMPORAL_CONFIG_FILE: '/dev/null',
    STEADYHAND_HOME: join(folder, 'client'),
    STEADYHAND_STORE: bucket?.url ?? join(folder, 'store'),
    ...bucket?.env,
  };
  for (const name of Object.keys(process.env)) if (/^(TEMPORAL|AWS)_|PAYLOAD_KEY/.test(name)) delete process.env[name];
  Object.assign(process.env, shared);
  const { PATH, HOME, STEADYHAND_CHROMIUM } = process.env;
  const base = { PATH, HOME, STEADYHAND_CHROMIUM, ...shared, ...(door && { AWS_ENDPOINT_URL: door.url }), ...env };

  const client = await connect();
  const flags = `server start-dev --headless --ip=127.0.0.1 --port=${port} --db-filename=temporal.db --log-level=never`;
  const server = program(
    await ensureTemporalCli(console.error),
    flags.split(' '),
    { cwd: folder, env: { PATH, HOME: folder, TEMPORAL_VERSION_CHECK_DISABLED: 'true' } },
    async () => {
      const { workflowService } = (await client.temporal()).client;
      return workflowService.describeTaskQueue({ namespace: 'default', taskQueue: { name: 'ready' } });
    },
  );
  const workers = [];
  const abort = () => void close().finally(() => process.exit(130));
  process.once('SIGINT', abort).once('SIGTERM', abort);
  await server.start();

  /** `machine` names its home folder. */
  function worker(name, args, { machine = name, env: own } = {}) {
    const home = join(folder, machine);
    const scratch = join(home, 'tmp');
    mkdirSync(scratch, { recursive: true });
    const hear = (line) => logs && appendFileSync(logs, `${name} ${line}\n`);
    const options = { hear, cwd: folder, env: { ...base, STEADYHAND_HOME: home, TMPDIR: scratch, ...own } };
    const command = [packageFile('dist/cli/main.js'), 'worker', '--name', name, ...args];
    const started = program(process.execPath, command, options, (lines) => lines.some((line) => /is ready/.test(line)));
    const hostFolder = join(home, 'hosts', name);
    const find = (test) => processesIn(home).find(({ command }) => test(command))?.pid;
    workers.push(
      Object.assign(started, {
        name,
        processes: () => processesIn(home),
        host: () => find((command) => command.includes('host/main.js')),
        browser: () => find((command) => command.includes('--remote-debugging-pipe') && !command.includes('--type=')),
        sessions: () => namesIn(join(hostFolder, 'sessions')),
        runs: async () => (await storedSessions(hostFolder)).map(({ run }) => run),
        temporaryFiles: () => [...namesIn(scratch), ...namesIn(join(hostFolder, 'tmp'))],
      }),
    );
    return started.start();
  }

  async function close() {
    process.off('SIGINT', abort).off('SIGTERM', abort);
    await Promise.all([...workers, server].map((started) => started.retire()));
    for (const { pid } of processesIn(folder)) signal(pid, 'SIGKILL');
    await Promise.all([client.close(), bucket?.close()]);
    rmSync(folder, { recursive: true, force: true, maxRetries: 10 });
  }
  return { folder, env: base, client, server, store: bucket && { pid: bucket.pid, door }, worker, workers, close };
}
