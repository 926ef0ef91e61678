// node bench/interfaces.mjs [RUNS]   one short job through each interface, then RUNS (50) of them at once on one worker.
import { Client } from '@modelcontextprotocol/sdk/client/index.js';
import { StdioClientTransport } from '@modelcontextprotocol/sdk/client/stdio.js';
import { connect } from '../dist/index.js';
import { until, withRig } from './rig/measure.mjs';
import { memoryMb } from './rig/processes.mjs';
import { RUNTIMES, steadyhandJob } from './rig/runtimes.mjs';
import { CLI, median } from './rig/scratch.mjs';

const runs = Number(process.argv[2] ?? 50);
const CLICKS = 10;
const TIMES = 5;
let calls = [];

function answer({ text, at }) {
  calls.push(at);
  return RUNTIMES.steadyhand.reply(text, text.includes(`Tally: ${CLICKS}`));
}

function completed({ id, status, reason }) {
  if (status !== 'completed') throw new Error(`${id} is ${status}: ${reason}`);
}

await withRig({ answer }, async ({ steadyhand, file, env, folder, processes }, site) => {
  const job = steadyhandJob(site.url, CLICKS);
  env.STEADYHAND_TOKEN = 'bench'.repeat(8);
  const server = steadyhand('serve', '--port', '0', '--sessions', String(runs));
  const origin = () => /http:\/\/127\.0\.0\.1:\d+/.exec(server.output())?.[0];
  await Promise.race([server.done, until(origin)]);

  process.chdir(folder);
  for (const name of Object.keys(process.env)) delete process.env[name];
  Object.assign(process.env, env);
  const library = await connect();
  const mcp = new Client({ name: 'bench', version: '0' });
  await mcp.connect(new StdioClientTransport({ command: process.execPath, args: [CLI, 'mcp', '--no-workers'], env }));

  const headers = { authorization: `Bearer ${env.STEADYHAND_TOKEN}`, 'content-type': 'application/json' };
  const rest = async (path, init) => (await fetch(`${origin()}/api${path}`, { headers, ...init })).json();
  const tool = async (name, input) => JSON.parse((await mcp.callTool({ name, arguments: input })).content[0].text);
  const interfaces = {
    'CLI, `start --wait`': () => steadyhand('start', '-f', file('job.json', job), '--wait').done,
    Library: async () => completed(await (await library.start(job)).result()),
    REST: async () => {
      const { id } = await rest('/runs', { method: 'POST', body: JSON.stringify(job) });
      completed(await rest(`/runs/${id}?wait=600`));
    },
    MCP: async () => completed(await tool('wait_for_run', { id: (await tool('start_task', job)).id })),
  };

  const samples = Object.fromEntries(Object.keys(interfaces).map((name) => [name, []]));
  for (let time = 0; time <= TIMES; time++) {
    for (const [name, doJob] of Object.entries(interfaces)) {
      calls = [];
      const startedAt = Date.now();
      await doJob();
      // The first time warms each up.
      if (time > 0) samples[name].push([calls[0] - startedAt, Date.now() - calls.at(-1), Date.now() - startedAt]);
    }
  }
  const row = (all) =>
    Object.fromEntries(
      ['to first call', 'last call to result', 'whole job'].map((label, at) => [
        label,
        median(all.map((ms) => ms[at])),
      ]),
    );
  console.table(Object.fromEntries(Object.entries(samples).map(([name, all]) => [name, row(all)])));

  const [startedAt, before] = [Date.now(), site.clicks.length];
  let mostMb = 0;
  const watch = setInterval(() => (mostMb = Math.max(mostMb, memoryMb(processes()))), 5000);
  await Promise.all(Array.from({ length: runs }, interfaces.REST)).finally(() => clearInterval(watch));
  const [ms, clicks] = [Date.now() - startedAt, site.clicks.length - before];
  if (clicks !== runs * CLICKS) throw new Error(`${clicks} clicks arrived, not ${runs * CLICKS}`);
  console.log(`${runs} runs at once: ${ms} ms, ${Math.round(ms / runs)} ms a run, at most ${mostMb} MB`);
  await Promise.all([mcp.close(), library.close()]);
});
