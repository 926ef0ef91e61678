// node bench/batch.mjs portal [ROWS] [SECONDS]   learns a job from one row and plays it for ROWS more, killing the
//                                                worker about every SECONDS (0 for never)
// node bench/batch.mjs history [ROWS]            measures what a batch of ROWS puts into Temporal
import assert from 'node:assert/strict';
import { rmSync, writeFileSync } from 'node:fs';
import { cpus, loadavg } from 'node:os';
import { join } from 'node:path';
import { fileURLToPath, pathToFileURL } from 'node:url';
import proto from '@temporalio/proto';
import { build } from 'esbuild';
import { invoices } from '../demo/invoices.mjs';
import { startPortal } from '../demo/portal.mjs';
import { hostFolder, hostProcess } from '../dist/host/process.js';
import { connect } from '../dist/index.js';
import { embeddedServerProcess } from '../dist/temporal/embedded.js';
import { family, memoryMb } from './rig/processes.mjs';
import { inScratch } from './rig/scratch.mjs';

const here = (path) => fileURLToPath(new URL(path, import.meta.url));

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
const model = await startModelServer(portalAgent);

function rowsFile({ folder }, lines) {
  writeFileSync(join(folder, 'rows.csv'), lines.join('\n'));
  return 'rows.csv';
}

/** Calls the command until it ends by itself. */
async function runBatch({ steadyhand, batch }, args, total, killSeconds) {
  const samples = [];
  let worker;
  let kills = 0;
  const sampler = setInterval(async () => {
    const ended = (await batch.exists()) ? (await batch.status()).ended : 0;
    const [host, ...browser] = family([hostProcess(hostFolder('local'))?.pid]);
    const memoryOf = (pid) => memoryMb([{ pid }]);
    samples.push({
      ended,
      worker: memoryOf(worker.pid),
      host: memoryOf(host?.pid),
      browser: memoryMb(browser),
      server: memoryOf(embeddedServerProcess()?.pid),
    });
    if (samples.length % 10 === 0) console.error(JSON.stringify(samples.at(-1)));
  }, 3000);
  const startedAt = Date.now();
  for (; ; kills++) {
    const { child, done } = steadyhand('batch', ...args, '--id', batch.id);
    worker = child;
    const timer = killSeconds > 0 && setTimeout(() => child.kill('SIGKILL'), killSeconds * 2000 * Math.random());
    // It exits 1 if a row did not complete, and the caller checks each row.
    await done.catch((error) => assert.equal(child.exitCode, 1, error));
    clearTimeout(timer);
    if (!child.signalCode) break;
  }
  clearInterval(sampler);
  const minutes = (Date.now() - startedAt) / 60_000;
  const { ended } = await batch.status();
  console.log(`${ended} rows in ${minutes.toFixed(1)} min, ${(ended / minutes).toFixed(1)} a minute; ${kills} kills`);
  console.log(`${cpus().length} cores, load ${loadavg()[2].toFixed(1)}. Peak MB (PSS) in each fifth of the rows:`);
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

async function portal(scratch, others = 500, killSeconds = 30) {
  const site = await startPortal();
  const wanted = invoices.slice(-(others + 1));
  const rows = rowsFile(scratch, ['number,order', ...wanted.map(({ number }) => `${number},PO-0${number}`)]);
  const job = ['-f', scratch.file('job.json', portalJob(site.url)), '--secrets', scratch.file('secrets.json', SECRETS)];
  await runBatch(scratch, [...job, rows, '--learn', '--key', 'number'], wanted.length, killSeconds).finally(site.close);
  const results = await scratch.batch.rows();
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
async function history(scratch, total = 10_000) {
  const { client, batch } = scratch;
  const note = 'x'.repeat(500);
  const rows = rowsFile(scratch, ['url,note', ...Array.from({ length: total }, (_, row) => `nowhere-${row},${note}`)]);
  const job = scratch.file('job.json', { task: 'File {{note}}.', model: 'openai/scripted' });
  await runBatch(scratch, ['-f', job, rows, '--concurrency', '50'], total, 0);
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
await inScratch(undefined, async (scratch) => {
  Object.assign(scratch.env, model.env);
  process.env.STEADYHAND_HOME = scratch.env.STEADYHAND_HOME = join(scratch.folder, 'home');
  const client = await connect();
  const measure = { portal, history }[name];
  await measure({ ...scratch, client, batch: client.batch('bench') }, ...numbers.map(Number)).finally(() =>
    client.close(),
  );
}).finally(() => model.close());
