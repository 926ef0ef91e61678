// `npm run fixtures`: records this version's Temporal histories and stored runs, which later versions must still open.
import { once } from 'node:events';
import { cpSync, mkdirSync, readdirSync, readFileSync, rmSync, writeFileSync } from 'node:fs';
import { createServer } from 'node:http';
import { homedir, hostname, tmpdir } from 'node:os';
import { join } from 'node:path';
import { json } from 'node:stream/consumers';
import { gzipSync } from 'node:zlib';
import proto from '@temporalio/proto';
import { stringify } from 'yaml';
import { startCluster } from '../bench/chaos/cluster.mjs';
import { until } from '../test/support/loopback.mjs';
import { manifest, root } from './setup/checkout.mjs';

const { History } = proto.temporal.api.history.v1;
const PAGE = `<label>Name <input></label><button onclick="document.title = 'Saved'">Save</button>`;
const SAVE = { type: 'click', target: { role: 'button', name: 'Save' } };
const ASK = { type: 'ask', question: 'Ready?' };
const DONE = { type: 'done', answer: 'Saved.' };
const turn = (...actions) => JSON.stringify({ thought: 'Scripted.', actions });
const recipe = (...steps) => ({ version: 1, steps });
const clickSave = (prompt) => turn({ type: 'click', ref: /button "Save" \[ref=(\w+)/.exec(prompt)[1] });
const action = (call) =>
  `<think>Scripted.</think><operation>Click the Save button.</operation><action>${call}</action>`;

/** What each model says, in order. */
const REPLIES = {
  plain: ['Not JSON.', clickSave, turn(DONE), '{"achieved": true, "reason": "Seen."}'],
  lead: [turn({ type: 'navigate', task: 'Save' }), clickSave, turn(DONE), turn(DONE)],
  planner: [action('click(x=20, y=20)'), action('terminate(status="success")')],
  grounder: [action('click(x=20, y=20)')],
  quitter: ['No.', 'No.', 'No.'],
  spare: [turn(DONE)],
};

async function answer(request, response) {
  if (request.method === 'GET') return response.setHeader('content-type', 'text/html').end(PAGE);
  const { model, messages } = await json(request);
  const next = REPLIES[model].shift();
  const prompt = [messages.at(-1).content].flat().map((part) => part.text ?? '');
  const message = { role: 'assistant', content: typeof next === 'function' ? next(prompt.join()) : next };
  const body = { choices: [{ finish_reason: 'stop', message }], usage: { prompt_tokens: 900, completion_tokens: 40 } };
  response.setHeader('content-type', 'application/json').end(JSON.stringify(body));
}

/** Each takes a path through the workflows that the others do not. */
function scenarios(client, url) {
  const base = { task: 'Save the form.', url, platform: { name: 'web', viewport: [400, 300] }, verify: false };
  const reaches = (run, test) => until(run.id, async () => test(await run.status()));
  const asked = (run, kind) => reaches(run, ({ waiting }) => waiting?.kind === kind);
  async function play(id, job, steer = async () => {}, ending = 'completed') {
    const run = await client.start({ ...base, id, ...job });
    await steer(run);
    const { status, reason } = await run.result();
    if (status !== ending) throw new Error(`${id} ended as ${status}: ${reason}`);
  }
  return [
    play('plain', { model: 'vllm/plain', verify: true }),
    play('planned', { model: 'vllm/lead', plan: true }),
    play('grounded', { engine: 'scalecua', model: 'vllm/planner', grounder: 'vllm/grounder' }),
    play('fallback', { model: 'vllm/quitter', fallback: ['vllm/spare'] }),
    play('steered', { recipe: recipe(ASK, SAVE), approve: 'all', check: { text: 'Save' } }, async (run) => {
      await asked(run, 'question');
      await run.pause();
      await run.answer('Yes');
      await reaches(run, ({ status }) => status === 'paused');
      await run.resume();
      await asked(run, 'approval');
      await run.approve();
    }),
    play('cancelled', { recipe: recipe(ASK) }, (run) => asked(run, 'question').then(() => run.cancel()), 'cancelled'),
    play('long', { recipe: recipe(...Array(110).fill({ type: 'wait', ms: 0 })) }),
    client
      .startBatch({ ...base, task: 'Save {{name}}.', recipe: recipe(SAVE) }, [{ name: 'Ada' }], { id: 'rows' })
      .then((batch) => batch.result()),
  ];
}

/** Temporal names the machine in identities, and the checkout in stack traces. */
function anonymous(history) {
  const plain = History.toObject(history, { longs: String });
  (function scrub(value) {
    if (!value || typeof value !== 'object' || value instanceof Uint8Array) return;
    for (const key of ['identity', 'stackTrace']) if (value[key]) value[key] = key;
    Object.values(value).forEach(scrub);
  })(plain);
  return History.encode(History.fromObject(plain)).finish();
}

function checked(name, bytes) {
  const found = [root, `${tmpdir()}/`, `${homedir()}/`, `@${hostname()}`].find((text) =>
    Buffer.from(bytes).includes(text),
  );
  if (found) throw new Error(`${name} holds ${found}`);
  return bytes;
}

function emptied(kind) {
  const folder = join(root, 'test', 'fixtures', kind, manifest.version);
  rmSync(folder, { recursive: true, force: true });
  mkdirSync(folder, { recursive: true });
  return folder;
}

async function saveHistories(client) {
  const { workflow } = (await client.temporal()).client;
  const list = async () => {
    const all = [];
    for await (const execution of workflow.list()) all.unshift(execution);
    return all.every(({ status }) => status.name !== 'RUNNING') && all;
  };
  const executions = await until('the workflows to close', list);
  const folder = emptied('histories');
  for (const [index, { workflowId, runId }] of executions.entries()) {
    const number = executions.slice(0, index + 1).filter((other) => other.workflowId === workflowId).length;
    const bytes = checked(workflowId, anonymous(await workflow.getHandle(workflowId, runId).fetchHistory()));
    writeFileSync(join(folder, `${workflowId.replace('/', '~')}.${number}.pb.gz`), gzipSync(bytes));
  }
}

async function saveStore(client, store) {
  const folder = emptied('store');
  const isKept = (path) => !/\/(workers|states|temporal)$|[/_](long|fallback|grounded|cancelled)$/.test(path);
  cpSync(store, folder, { recursive: true, filter: isKept });
  writeFileSync(join(folder, 'recipe.yaml'), stringify(await client.run('plain').recipe()));
  for (const entry of readdirSync(folder, { recursive: true, withFileTypes: true }))
    if (entry.isFile()) checked(entry.name, readFileSync(join(entry.parentPath, entry.name)));
}

const server = createServer((request, response) => void answer(request, response).catch(() => response.destroy()));
await once(server.listen(0, '127.0.0.1'), 'listening');
const url = `http://127.0.0.1:${server.address().port}`;
const cluster = await startCluster({ env: { VLLM_BASE_URL: `${url}/v1` } });
try {
  await cluster.worker('fixtures', []);
  await Promise.all(scenarios(cluster.client, url));
  await saveHistories(cluster.client);
  await saveStore(cluster.client, cluster.env.STEADYHAND_STORE);
} finally {
  await cluster.close();
  server.close().closeAllConnections();
}
console.log(`Recorded the fixtures of ${manifest.version}.`);
