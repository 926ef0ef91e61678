// node bench/batch.mjs portal [ROWS] [SECONDS]   learns a job from one row and plays it for ROWS more, killing the
//                                                worker about every SECONDS (0 for never)
// node bench/batch.mjs history [ROWS]            measures what a batch of ROWS puts into Temporal
import assert from 'node:assert/strict';
import { execFileSync, spawn } from 'node:child_process';
import { once } from 'node:events';
import { mkdtempSync, rmSync, writeFileSync } from 'node:fs';
import { cpus, loadavg, tmpdir } from 'node:os';
import { join } from 'node:path';
import { fileURLToPath, pathToFileURL } from 'node:url';
import proto from '@temporalio/proto';
import { build } from 'esbuild';
import { invoices } from '../demo/invoices.mjs';
import { startPortal } from '../demo/portal.mjs';
import { hostFolder, hostProcess } from '../dist/host/process.js';
import { connect } from '../dist/index.js';
import { embeddedServerProcess } from '../dist/temporal/embedded.js';
import { stopBackground } from '../dist/workers/stop.js';

const here = (path) => fileURLToPath(new URL(path, import.meta.url));
const folder = mkdtempSync(join(tmpdir(), 'sh-bench-'));
const write = (name, content) => {
  writeFileSync(join(folder, name), typeof content === 'string' ? content : JSON.stringify(content));
  return name;
};

/** The tests' scripted model. Loading it also clears the machine's keys and endpoints. */
async function loadSupport() {
  const outfile = here(`../dist/bench-support-${process.pid}.mjs`);
  const contents = ['support/clean-env', 'support/model-server', 'batch/portal-job']
    .map((name) => `export * from './${name}.js';`)
    .join('');
  const stdin = { contents, resolveDir: here('../test') };
  const besideDemo = {
    name: 'demo',
    setup: (bundler) =>
      bundler.onResolve({ filter: /demo\/portal/ }, () => ({ path: '../demo/portal.mjs', external: true })),
  };
  await build({
    stdin,
    outfile,
    bundle: true,
    format: 'esm',
    platform: 'node',
    packages: 'external',
    plugins: [besideDemo],
  });
  return import(pathToFileURL(outfile)).finally(() => rmSync(outfile));
}

const { startModelServer, portalAgent, portalJob, SECRETS } = await loadSupport();
process.env.STEADYHAND_HOME = join(folder, 'home');
const model = await startModelServer(portalAgent);
const client = await connect();
const batch = client.batch('bench');

/** Resident megabytes of a process and those under it. Pages that they share are counted for each. */
function megabytes(pid, withChildren = false) {
  const table = execFileSync('ps', ['-eo', 'pid=,ppid=,rss='], { encoding: 'utf8' });
  const all = table
    .trim()
    .split('\n')
    .map((line) => line.trim().split(/\s+/).map(Number));
  const found = all.filter(([own]) => own === pid);
  if (withChildren) for (const [parent] of found) found.push(...all.filter((row) => row[1] === parent));
  return Math.round(found.reduce((sum, row) => sum + row[2], 0) / 1024);
}

/** Calls the command until it ends by itself. */
async function runBatch(args, total, killSeconds) {
  const samples = [];
  let worker;
  let kills = 0;
  const sampler = setInterval(async () => {
    const ended = (await batch.exists()) ? (await batch.status()).ended : 0;
    const host = hostProcess(hostFolder('local'))?.pid;
    const server = megabytes(embeddedServerProcess()?.pid);
    samples.push({
      ended,
      worker: megabytes(worker.pid),
      host: megabytes(host),
      browser: megabytes(host, true) - megabytes(host),
      server,
    });
    if (samples.length % 10 === 0) console.error(JSON.stringify(samples.at(-1)));
  }, 3000);
  const startedAt = Date.now();
  for (; ; kills++) {
    const command = [here('../dist/cli/main.js'), 'batch', ...args, '--id', batch.id];
    worker = spawn(process.execPath, command, { cwd: folder, env: { ...process.env, ...model.env }, stdio: 'ignore' });
    const timer = killSeconds > 0 && setTimeout(() => worker.kill('SIGKILL'), killSeconds * 2000 * Math.random());
    const [, signal] = await once(worker, 'exit');
    clearTimeout(timer);
    if (!signal) break;
  }
  clearInterval(sampler);
  const minutes = (Date.now() - startedAt) / 60_000;
  const { ended } = await batch.status();
  console.log(`${ended} rows in ${minutes.toFixed(1)} min, ${(ended / minutes).toFixed(1)} a minute; ${kills} kills`);
  console.log(`${cpus().length} cores, load ${loadavg()[2].toFixed(1)}. Peak resident MB in each fifth of the rows:`);
  const peak = (fifth, part) =>
    Math.max(
      0,
      ...samples.filter(({ ended }) => Math.floor((5 * ended) / total) === fifth).map((sample) => sample[part]),
    );
  for (const part of ['worker', 'host', 'browser', 'server'])
    console.log(
      `  ${part.padEnd(8)} ${[0, 1, 2, 3, 4].map((fifth) => String(peak(fifth, part)).padStart(6)).join('')}`,
    );
}

async function portal(others = 500, killSeconds = 30) {
  const site = await startPortal();
  const wanted = invoices.slice(-(others + 1));
  const rows = write('rows.csv', `number,order\n${wanted.map(({ number }) => `${number},PO-0${number}`).join('\n')}`);
  const job = ['-f', write('job.json', portalJob(site.url)), '--secrets', write('secrets.json', SECRETS)];
  await runBatch([...job, rows, '--learn', '--key', 'number'], wanted.length, killSeconds).finally(site.close);
  const results = await batch.rows();
  for (const [index, { number, cents }] of wanted.entries()) {
    assert.equal(results[index].status, 'completed', `${number}: ${results[index].reason}`);
    assert.deepEqual(site.submissions(number), [{ order: `PO-0${number}`, centre: 'Operations' }]);
    assert.deepEqual(results[index].output, { total: cents / 100 });
    if (index > 0) assert.equal(results[index].usage.modelCalls, 0);
  }
  console.log(
    `One submission and the right total for each row; ${model.requests.length} model calls, all for the first.`,
  );
}

/** Each row is a real child run that is refused at its start, so that no browser is needed. */
async function history(total = 10_000) {
  const note = 'x'.repeat(500);
  const rows = write(
    'rows.csv',
    `url,note\n${Array.from({ length: total }, (_, row) => `nowhere-${row},${note}`).join('\n')}`,
  );
  await runBatch(
    ['-f', write('job.json', { task: 'File {{note}}.', model: 'openai/scripted' }), rows, '--concurrency', '50'],
    total,
    0,
  );
  const results = await batch.rows();
  assert.equal(results.filter(({ id, reason }) => id && reason.includes('must start with http')).length, total);
  const { History, HistoryEvent } = proto.temporal.api.history.v1;
  const temporal = (await client.temporal()).client;
  const sizes = [];
  let runId;
  do {
    const { events } = await temporal.workflow.getHandle(batch.id, runId).fetchHistory();
    const largest = Math.max(...events.map((event) => HistoryEvent.encode(event).finish().length));
    sizes.push({ events: events.length, bytes: History.encode({ events }).finish().length, largest });
    runId = events[0].workflowExecutionStartedEventAttributes.continuedExecutionRunId;
  } while (runId);
  const most = (field) => Math.max(...sizes.map((size) => size[field]));
  console.log(
    `${sizes.length} executions. At most ${most('events')} events and ${most('bytes')} bytes in one; largest event ${most('largest')} bytes.`,
  );
  // The sizes at which Temporal warns, a fifth or less of those at which it refuses.
  assert.ok(most('events') < 10_240 && most('bytes') < 10e6 && most('largest') < 256e3);
}

const [name = 'portal', ...numbers] = process.argv.slice(2);
try {
  await { portal, history }[name](...numbers.map(Number));
} finally {
  await Promise.all([client.close(), model.close()]);
  await stopBackground();
  rmSync(folder, { recursive: true, force: true });
}
