// Times the viewer, the REST and MCP reads and the exports, on stored runs of 10 and 1,000 steps among 2,000 others.
// Usage, after a build: node bench/viewer.mjs
import { spawn } from 'node:child_process';
import { once } from 'node:events';
import { mkdtempSync, rmSync } from 'node:fs';
import { loadavg, tmpdir } from 'node:os';
import { join } from 'node:path';
import { pathToFileURL } from 'node:url';
import { Client } from '@modelcontextprotocol/sdk/client/index.js';
import { StdioClientTransport } from '@modelcontextprotocol/sdk/client/stdio.js';
import { chromium } from 'playwright-core';
import { startPortal } from '../demo/portal.mjs';
import { jobSchema } from '../dist/contract/job.js';
import { blankResult } from '../dist/contract/result.js';
import { NO_USAGE } from '../dist/contract/usage.js';
import { findChromium } from '../dist/local/chromium.js';
import { packageFile } from '../dist/local/package.js';
import { connect } from '../dist/client/client.js';

const SIZES = [10, 1000];
const home = mkdtempSync(join(tmpdir(), 'steadyhand-bench-'));
const env = { STEADYHAND_HOME: home, STEADYHAND_STORE: join(home, 'store') };
Object.assign(process.env, env);
const client = await connect();
const browser = await chromium.launch({ executablePath: await findChromium() });
const page = await browser.newPage();
const portal = await startPortal();
await page.goto(`${portal.url}/login`);
const jpeg = await page.screenshot({ type: 'jpeg' });
await portal.close();

async function store(id, steps) {
  const run = client.store.run(id);
  await run.claim({
    version: 1,
    id,
    job: jobSchema.parse({ task: id }),
    queue: 'steadyhand',
    createdAt: new Date().toISOString(),
  });
  const size = page.viewportSize();
  for (let index = 1; index <= steps; index++) {
    // Bytes after a JPEG's end make each step's screenshot a blob of its own.
    const screenshot = await run.putBlob(Buffer.concat([jpeg, Buffer.from(String(index))]), 'jpeg');
    await run.saveStep({
      version: 1,
      index,
      at: new Date().toISOString(),
      engine: 'dom',
      model: null,
      thought: 'Sign in.',
      size,

      notes: [],
      calls: [],
      usage: NO_USAGE,
      total: NO_USAGE,
      reply: null,
      screenshot,
      screenshotAfter: screenshot,
      actions: [{ type: 'click', target: { x: 640, y: 360 }, outcome: 'ok' }],
      timing: { predict: 900, act: 20, settle: 50, observe: 40 },
      observation: await run.putJson({ version: 1, size, title: String(index) }),
    });
  }
  await run.saveState({ result: { ...blankResult(id), status: 'completed', steps } });
}
await Promise.all(Array.from({ length: 2000 }, (_, index) => store(`other-${index}`, 0)));
for (const steps of SIZES) await store(`run-${steps}`, steps);

const command = packageFile('dist/cli/main.js');
const server = spawn(process.execPath, [command, 'serve', '--no-workers', '--port', '0', '--json']);
const { url, token, link } = JSON.parse((await once(server.stdout, 'data'))[0]);
const mcp = new Client({ name: 'bench', version: '1' });
await mcp.connect(new StdioClientTransport({ command: process.execPath, args: [command, 'mcp', '--no-workers'], env }));

async function measure(name, rounds, work) {
  const medians = [];
  for (const steps of SIZES) {
    const times = [];
    for (let round = 0; round < rounds; round++) {
      const began = performance.now();
      await work(`run-${steps}`);
      times.push(performance.now() - began);
    }
    medians.push(`${Math.round(times.sort((a, b) => a - b)[rounds >> 1])} ms`);
  }
  console.log(`| ${name} | ${medians.join(' | ')} |`);
}

async function open(address) {
  await page.goto('about:blank');
  await page.goto(address, { waitUntil: 'commit' });
  await page.waitForFunction(() => document.querySelector('.screen image'));
}

async function get(path) {
  const response = await fetch(`${url}/api${path}`, { headers: { authorization: `Bearer ${token}` } });
  if (!response.ok) throw new Error(await response.text());
  await response.arrayBuffer();
}

console.log(`| | ${SIZES.map((steps) => `${steps} steps`).join(' | ')} |\n| --- | --- | --- |`);
try {
  await page.goto(link);
  await page.waitForSelector('.list');
  await measure('Open a run, to its first screenshot', 5, (id) => open(`${url}/#/runs/${id}`));
  for (const path of ['/runs', '/runs?status=waiting', '/runs/ID', '/runs/ID/steps?limit=1000', '/runs/ID/events'])
    await measure(`GET ${path}`, 5, (id) => get(path.replace('ID', id)));
  for (const name of ['get_run', 'get_steps', 'get_screen'])
    await measure(`MCP ${name}`, 5, (id) => mcp.callTool({ name, arguments: { id } }));
  await measure('Export html', 1, (id) => client.run(id).export('html', join(home, `${id}.html`)));
  await measure('Open that file', 5, (id) => open(String(pathToFileURL(join(home, `${id}.html`)))));
  for (const format of ['osworld', 'scalecua', 'video'])
    await measure(`Export ${format}`, 1, (id) => client.run(id).export(format, join(home, `${id}-${format}`)));
  console.log(`Load average: ${loadavg()[0].toFixed(1)}`);
} finally {
  server.kill();
  await Promise.all([mcp.close(), browser.close()]);
  rmSync(home, { recursive: true });
}
