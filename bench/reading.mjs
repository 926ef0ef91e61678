// Times what reads the store: commands, the library, REST, MCP, the viewer and the exports, on a usual and a large store.
// Usage, after a build: node bench/reading.mjs [PATTERN]   where PATTERN picks rows by name
import assert from 'node:assert/strict';
import { once } from 'node:events';
import { join } from 'node:path';
import { pathToFileURL } from 'node:url';
import { Client } from '@modelcontextprotocol/sdk/client/index.js';
import { StdioClientTransport } from '@modelcontextprotocol/sdk/client/stdio.js';
import { chromium } from 'playwright-core';
import { connect } from '../dist/index.js';
import { fillStore, RUN, scrolledScreens } from './reading/fill.mjs';
import { CHROMIUM, CLI, inScratch, median } from './rig/scratch.mjs';

const STORES = [
  { runs: 10, steps: 10 },
  { runs: 10_000, steps: 1000 },
];
const wanted = new RegExp(process.argv[2] ?? '', 'i');
const table = new Map();

async function measure(name, rounds, work) {
  if (!wanted.test(name)) return;
  const times = [];
  for (let round = 0; round < rounds; round++) {
    const began = performance.now();
    await work();
    times.push(performance.now() - began);
  }
  table.set(name, [...(table.get(name) ?? []), Math.round(median(times)).toLocaleString('en')]);
}

async function timeCommands({ steadyhand }) {
  const command = (line, rounds, ...more) =>
    measure(`\`${line}\``, rounds, () => steadyhand(...line.replace('ID', RUN).split(' '), ...more).done);
  for (const line of ['--help', 'list', 'list --status waiting', 'list --status failed']) await command(line, 3);
  await command('list --limit 10000', 1);
  for (const line of ['status ID', 'history ID', 'history ID --json', 'prune --older-than 30d']) await command(line, 3);
  for (const format of ['html', 'osworld', 'scalecua', 'video'])
    await command(`export ID --format ${format}`, 1, '-o', `out.${format}`);
}

async function timeLibrary(client) {
  await measure('Library: `list`', 3, () => client.list());
  await measure('Library: `status`', 3, () => client.run(RUN).status());
  await measure('Library: `history`', 3, () => client.run(RUN).history());
}

async function timeServer({ steadyhand, folder }, page) {
  const server = steadyhand('serve', '--no-workers', '--port', '0', '--json');
  const { url, token, link } = JSON.parse((await once(server.child.stdout, 'data'))[0]);
  async function get(path) {
    const response = await fetch(`${url}/api${path}`, { headers: { authorization: `Bearer ${token}` } });
    assert.equal(response.status, 200, await response.text());
  }
  await get('/runs?limit=1');
  await measure('REST: the first search', 1, () => get('/runs?search=absent'));
  await measure('REST: a later search', 3, () => get('/runs?search=missing'));
  for (const path of ['/runs', '/runs?status=waiting', '/runs/ID', '/runs/ID/steps?limit=1000', '/runs/ID/events'])
    await measure(`REST: \`${path}\``, 3, () => get(path.replace('ID', RUN)));

  async function open(address, selector) {
    // Another query makes it a new document, and not a move within the last.
    await page.goto(address.replace(/#|$/, `?${performance.now()}$&`), { waitUntil: 'commit' });
    await page.waitForFunction((sought) => document.querySelector(sought), selector);
  }
  await open(link, '.list');
  await measure('Viewer: the list', 3, () => open(`${url}/#/`, '.list'));
  await measure('Viewer: a run, to its screenshot', 3, () => open(`${url}/#/runs/${RUN}`, '.screen image'));
  const report = pathToFileURL(join(folder, 'out.html')).href;
  if (table.has('`export ID --format html`'))
    await measure('Viewer: the `html` export', 3, () => open(report, '.screen image'));
  await page.goto('about:blank');
}

async function timeMcp({ env }) {
  const mcp = new Client({ name: 'bench', version: '1' });
  await mcp.connect(new StdioClientTransport({ command: process.execPath, args: [CLI, 'mcp', '--no-workers'], env }));
  try {
    for (const name of ['list_runs', 'get_run', 'get_steps', 'get_screen']) {
      const call = async () => assert.ok(!(await mcp.callTool({ name, arguments: { id: RUN } })).isError);
      await measure(`MCP: \`${name}\``, 3, call);
    }
  } finally {
    await mcp.close();
  }
}

const browser = await chromium.launch({ executablePath: CHROMIUM });
try {
  const page = await browser.newPage();
  const screenAt = await scrolledScreens(page);
  for (const size of STORES) {
    await inScratch(undefined, async (scratch) => {
      process.env.STEADYHAND_STORE = scratch.env.STEADYHAND_STORE = join(scratch.folder, 'store');
      const client = await connect();
      await fillStore(client.store, size, screenAt);
      await timeCommands(scratch);
      await timeLibrary(client);
      await timeServer(scratch, page);
      await timeMcp(scratch);
      await measure('`prune`, of every run', 1, () => scratch.steadyhand('prune', '--older-than', '0s').done);
    });
  }
} finally {
  await browser.close();
}

const heads = STORES.map(({ runs, steps }) => `${runs.toLocaleString('en')} runs, ${steps.toLocaleString('en')} steps`);
for (const row of [['ms', ...heads], ['---', '---', '---'], ...[...table].map((entry) => entry.flat())])
  console.log(`| ${row.join(' | ')} |`);
