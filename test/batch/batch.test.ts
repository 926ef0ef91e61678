import { readdirSync, readFileSync } from 'node:fs';
import { join } from 'node:path';
import { parse } from 'csv-parse/sync';
import { expect, onTestFinished, test, vi } from 'vitest';
import { invoices } from '../../demo/invoices.mjs';
import { startPortal } from '../../demo/portal.mjs';
import type { Script } from '../support/model-server.js';
import { useProduct } from '../support/product.js';
import { click, DONE, latch, reply, serveModel, serveSite, type } from '../support/site.js';
import { portalAgent, portalJob, SECRETS } from './portal-job.js';

// A test here is several commands and many runs.
vi.setConfig({ testTimeout: 400_000 });
const product = useProduct();
const button = (name: string) => ({ role: 'button', name });
const SEND = [
  { type: 'type', target: { role: 'textbox', name: 'Name' }, text: '{{name}}' },
  { type: 'click', target: button('Send') },
];
const form = (label: string) =>
  `<form method=post action=/sent><label>Name <input name=name></label><button>${label}</button></form>`;
const names = (...list: string[]) => product.file(['name', ...list].join('\n'), `${list.join('')}.csv`);
const statuses = (rows: { status: string }[]) => rows.map(({ status }) => status);

test('a job learned from one row is played for the others, each once, though its worker is killed', async () => {
  const held = latch();
  const portal = await startPortal({ onSubmit: async (number) => (number === '1003' ? held.wait() : undefined) });
  onTestFinished(portal.close);
  const model = await serveModel(portalAgent);
  const numbers = ['1001', '1002', '1003', '1004'];
  const rows = product.file(
    `\ufeffMarch\r\nNumber;Order\r\n${numbers.map((n) => `${n};00${n.at(-1)}`).join('\r\n')}\r\n1005;\r\n`,
    'march.csv',
  );
  const out = join(product.folder, 'results.csv');
  const args = [
    'batch',
    '-f',
    product.file(portalJob(portal.url)),
    rows,
    '--learn',
    '--key',
    'number',
    '--concurrency',
    '2',
  ];
  args.push('--secrets', product.file(SECRETS), '-o', out, '--json');

  const first = product.start(args, model.env);
  await Promise.race([held.reached, first.finished.then(({ stderr, stdout }) => expect.fail(stderr + stdout))]);
  await first.kill();
  held.open();
  const { code, json } = await product.cli(args, model.env);

  expect(statuses(json.rows)).toEqual(['completed', 'completed', 'completed', 'completed', 'error']);
  expect(json.rows[4].reason).toContain('line 7 cannot be run. Its order is empty');
  expect(code).toBe(1);
  expect(numbers.map(portal.submissions)).toEqual(
    numbers.map((n) => [{ order: `00${n.at(-1)}`, centre: 'Operations' }]),
  );
  expect(model.requests).toHaveLength(json.rows[0].usage.modelCalls);
  expect(json.rows[1].answer).toBeNull();
  const results = parse<Record<string, string>>(readFileSync(out), { bom: true, columns: true }).slice(0, 4);
  expect(results.map((row) => Number(row['output.total']))).toEqual(
    numbers.map((n) => invoices.find(({ number }) => number === n).cents / 100),
  );

  product.file(`number,order\n${numbers.map((n) => `${n},9`).join('\n')}`, 'march.csv');
  const changed = await product.cli(args, model.env);
  expect(changed.code).toBe(2);
  expect(changed.stderr).toContain('row 1001 has changed');

  product.file(`number,order\n1005,005\n${numbers.map((n) => `${n},00${n.at(-1)}`).join('\n')}`, 'march.csv');
  const mended = await product.cli([...args, '--retry', 'error'], model.env);
  expect(mended.json).toMatchObject({ status: 'completed', ended: 5, counts: { completed: 5, error: 0 } });
  expect(mended.json.rows[4]).toMatchObject({ id: `${json.id}-1005.try2`, usage: { modelCalls: 0 } });
  expect([...numbers, '1005'].map((n) => portal.submissions(n).length)).toEqual([1, 1, 1, 1, 1]);
});

test('a renamed button is repaired once for rows that meet it together, and none starts again', async () => {
  const site = await serveSite({
    '/': form('Send'),
    '/sent': ({ body }) =>
      `<form method=post action=/confirmed><input type=hidden name=of value="${body}"><button formaction=/deleted>Delete</button><button>Finish</button></form>`,
    '/confirmed': 'Thank you',
  });
  const model = await serveModel((request) =>
    reply(request.lastUserText.includes('Thank you') ? DONE : click(request, 'Finish')),
  );
  const recipe = { version: 1, steps: [...SEND, { type: 'click', target: button('Confirm') }] };
  const job = product.file({ task: 'Send {{name}}.', url: site.url, model: 'openai/scripted', verify: false, recipe });
  const saved = join(product.folder, 'mended.yaml');
  const { json } = await product.cli(
    ['batch', '-f', job, names('ann', 'bob', 'cy', 'di'), '--concurrency', '3', '--save-recipe', saved, '--json'],
    model.env,
  );

  expect(json).toMatchObject({ status: 'completed', recipe: { repairs: 1 }, usage: { modelCalls: 2 } });
  expect(
    site
      .hits('/sent')
      .map(({ body }) => body)
      .sort(),
  ).toEqual(['name=ann', 'name=bob', 'name=cy', 'name=di']);
  expect([site.hits('/confirmed').length, site.hits('/deleted').length]).toEqual([4, 0]);
  expect(readFileSync(saved, 'utf8')).toContain('- { type: click, target: { role: button, name: Finish } }');
  const client = await product.client();
  for (const { id } of json.rows) expect(await client.run(id).recipe()).toEqual(await client.batch(json.id).recipe());
});

test('a row that waits for a person stalls neither the others nor the history, through a resume and a cancel', async () => {
  const site = await serveSite({
    '/ann': form('Send'),
    '/held1': form('Send'),
    '/held2': form('Send'),
    '/sent': 'Sent',
  });
  const approve = [{ name: 'Send', url: '/held' }];
  const job = product.file({
    task: 'Send {{name}}.',
    url: `${site.url}/{{name}}`,
    approve,
    recipe: { version: 1, steps: SEND },
  });
  // Each bad row takes a pass of its own, so the history rolls over while two rows are waiting.
  const rows = product.file(['name,note', 'held1', 'held2', ...Array(110).fill(',x'), 'ann'].join('\n'), 'people.csv');
  const started = product.start(['batch', '-f', job, rows, '--concurrency', '1', '--id', 'people']);
  const client = await product.client();
  const batch = client.batch('people');
  const now = async () => {
    if (!(await batch.exists())) return [];
    const begun = (await batch.rows()).filter(({ id }) => id);
    return [(await batch.status()).status, ...statuses(begun)];
  };

  await expect.poll(now, { timeout: 300_000, interval: 500 }).toEqual(['waiting', 'waiting', 'waiting', 'completed']);
  const { runId, raw } = await (await client.temporal()).client.workflow.getHandle('people').describe();
  expect(raw.workflowExecutionInfo?.firstRunId || runId).not.toBe(runId);
  await expect.poll(() => started.stderr()).toContain('steadyhand approve people-2');
  expect((await started.kill('SIGINT')).stderr).toContain('steadyhand resume people');

  expect((await product.cli(['approve', 'people-1'])).code).toBe(0);
  const resumed = product.start(['resume', 'people']);
  await expect.poll(now, { timeout: 120_000, interval: 500 }).toEqual(['waiting', 'completed', 'waiting', 'completed']);
  await resumed.kill();
  expect((await product.cli(['cancel', 'people', '--json'])).json).toMatchObject({
    status: 'cancelled',
    counts: { completed: 2, cancelled: 1, error: 110 },
  });
  expect(site.hits('/sent').map(({ body }) => body)).toEqual(['name=ann', 'name=held1']);
  expect(product.sessions()).toEqual([]);
});

test('a row whose last action was lost is not redone with the other failures', async () => {
  const held = latch();
  const site = await serveSite({ '/': form('Send'), '/sent': () => held.wait().then(() => 'Sent') });
  const job = product.file({
    task: 'Send {{name}}.',
    url: site.url,
    onUnknown: 'fail',
    recipe: { version: 1, steps: SEND },
  });
  const args = ['batch', '-f', job, names('eve'), '--json'];
  const started = product.start(args);
  await held.reached;
  await product.killHost();
  held.open();
  expect((await started.finished).json.rows).toMatchObject([{ status: 'failed', uncertain: true }]);

  expect((await product.cli([...args, '--retry', 'failed'])).json.rows).toMatchObject([{ attempt: 1 }]);
  expect(site.hits('/sent')).toHaveLength(1);
  expect((await product.cli([...args, '--retry', 'unknown'])).json.rows).toMatchObject([
    { attempt: 2, status: 'completed' },
  ]);
});

test('a sweep counts errors apart from failures, and rows bring their own task and check', async () => {
  const site = await serveSite({ '/a': 'Alpha', '/b': 'Beta' });
  const script: Script = ({ model, text }) =>
    model === 'flaky' && text.includes('second page')
      ? { status: 400, body: { error: { message: 'No such thing.' } } }
      : reply(model === 'flaky' ? { type: 'fail', reason: 'Too hard.' } : DONE);
  const model = await serveModel(script);
  const rows = [
    { task: 'Read the first page.', url: `${site.url}/a`, check: { text: 'Alpha' } },
    { task: 'Read the second page.', url: `${site.url}/b`, check: { text: 'Beta' } },
  ];
  const file = product.file(rows.map((row) => JSON.stringify(row)).join('\n'), 'tasks.jsonl');
  const { code, stdout } = await product.cli(
    ['batch', file, '--model', 'openai/good', '--model', 'openai/flaky', '--id', 'sweep'],
    model.env,
  );

  expect(code).toBe(1);
  expect(stdout).toMatch(/openai\/good +2 +2 +0 +0 +100\.0% +1\.0/);
  expect((await product.cli(['status', 'sweep', '--json'])).json.models).toMatchObject([
    { model: 'openai/good', successRate: 1 },
    { model: 'openai/flaky', runs: 2, completed: 0, failed: 1, errors: 1, successRate: 0 },
  ]);
});

test('the cost cap holds for rows that run side by side, started from the library', async () => {
  const site = await serveSite({ '/': form('Send'), '/sent': 'It is sent' });
  const model = await serveModel((request) =>
    request.lastUserText.includes('It is sent')
      ? reply(DONE)
      : reply(type(request, 'Name', 'x'), click(request, 'Send')),
  );
  product.start(['worker'], model.env);
  // A call is 1,000 tokens in, so a row costs two cents.
  const priced = { provider: 'openai', name: 'scripted', price: { input: 10, output: 0 } } as const;
  const job = { task: 'Send {{name}}.', url: site.url, model: priced, verify: false };
  const rows = Array.from({ length: 8 }, (_, name) => ({ name }));
  const batch = await (await product.client()).startBatch(job, rows, { maxUsd: 0.09, concurrency: 4 });

  expect(await batch.result()).toMatchObject({
    status: 'exhausted',
    counts: { completed: 4, queued: 4 },
    usage: { usd: 0.08 },
  });
  expect(model.requests).toHaveLength(8);
  expect(await batch.rows({ from: 4, limit: 2 })).toMatchObject([
    { index: 4, status: 'completed' },
    { index: 5, id: null },
  ]);
});

test('a paused batch sends nothing and starts no row until it is resumed, and once pruned it is not done again', async () => {
  const held = latch();
  const site = await serveSite({ '/': () => held.wait().then(() => form('Send')), '/sent': 'Sent' });
  const job = product.file({ task: 'Send {{name}}.', url: site.url, recipe: { version: 1, steps: SEND } });
  const args = ['batch', '-f', job, names('fay', 'gus'), '--concurrency', '1', '--id', 'halted'];
  const started = product.start(args);
  await held.reached;
  expect((await product.cli(['pause', 'halted', '--json'])).json).toMatchObject({ status: 'paused' });
  held.open();
  const client = await product.client();
  const batch = client.batch('halted');
  await expect.poll(async () => (await batch.status()).counts, { timeout: 120_000 }).toMatchObject({ paused: 1 });
  expect([site.hits('/').length, site.hits('/sent').length]).toEqual([1, 0]);
  expect((await client.prune(new Date())).batches).not.toContain('halted');

  await started.kill();
  expect((await product.cli(['resume', 'halted'])).code).toBe(0);
  expect(site.hits('/sent').map(({ body }) => body)).toEqual(['name=fay', 'name=gus']);

  expect(await client.prune(new Date())).toEqual({ runs: ['halted-2', 'halted-1'], batches: ['halted'] });
  expect(await batch.status()).toMatchObject({ status: 'completed', counts: { completed: 2 }, pruned: true });
  expect(readdirSync(client.store.backend.locate('batches/halted'))).toEqual(['batch.json', 'ledger.json']);
  expect(await client.listBatches()).not.toContainEqual(expect.objectContaining({ id: 'halted' }));
  expect(await product.cli(args)).toMatchObject({ code: 2, stderr: expect.stringContaining('has been pruned') });
});
