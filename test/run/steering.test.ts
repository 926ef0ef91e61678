import { expect, test } from 'vitest';
import { keepLedger, ledgerJob, serveLedger } from '../support/ledger.js';
import { useProduct } from '../support/product.js';
import { click, latch, reply, serveModel, serveSite } from '../support/site.js';

const product = useProduct();

/** Pay and File are one batch, and Pay is held at the site: File is an action that is already queued. */
async function holdInBatch() {
  const hold = latch();
  const site = await serveLedger(hold.wait);
  const model = await serveModel((request) =>
    /button "Pay" \[/.test(request.lastUserText) && !request.lastUserText.includes('went through')
      ? reply({ type: 'wait', ms: 1 }, click(request, 'Pay'), click(request, 'File'))
      : keepLedger(request),
  );
  return { hold, site, model };
}

test('a cancel with no worker running comes before the queued action, and leaves no session', async () => {
  const { hold, site, model } = await holdInBatch();
  const command = product.start(['run', '-f', product.file(ledgerJob(site.url, 'cancel'))], model.env);
  await hold.reached;
  await command.kill();
  hold.open();
  const cancelled = await product.cli(['cancel', 'cancel', '--json']);
  expect(cancelled.json.status).toBe('cancelled');
  expect([site.hits('/pay').length, site.hits('/file').length]).toEqual([1, 0]);
  const [, { actions }] = (await product.cli(['history', 'cancel', '--json'])).json;
  expect(actions).toMatchObject([{ type: 'wait' }, { outcome: 'ok' }, { outcome: 'skipped' }]);
  expect(product.sessions()).toEqual([]);
  expect((await product.cli(['resume', 'cancel', '--json'])).code).toBe(1);
});

test('a pause with no worker running comes before the queued action, and the model is told on resume', async () => {
  const { hold, site, model } = await holdInBatch();
  const worker = product.start(['worker', '--name', 'w'], model.env);
  await product.cli(['start', '-f', product.file(ledgerJob(site.url, 'pause'))]);
  await hold.reached;
  await worker.kill();
  hold.open();
  expect((await product.cli(['pause', 'pause', '--json'])).json.status).toBe('paused');

  product.start(['worker', '--name', 'w'], model.env);
  const run = (await product.client()).run('pause');
  await expect.poll(async () => (await run.history()).length).toBe(2);
  expect((await run.status()).status).toBe('paused');
  expect(site.hits('/file')).toEqual([]);

  expect((await product.cli(['resume', 'pause', '--json'])).json.status).toBe('completed');
  expect([site.hits('/ledger').length, site.hits('/pay').length, site.hits('/file').length]).toEqual([1, 1, 1]);
  expect(model.requests[2].lastUserText).toContain('a person may have used the screen');
});

test('a resume and a pause before any worker has seen the run leave it paused', async () => {
  const site = await serveLedger();
  const client = await product.client();
  const run = await client.start({ task: 'Wait', url: site.url, recipe: { version: 1, steps: [{ type: 'reload' }] } });
  await run.resume();
  await run.pause();
  product.start(['worker', '--agent']);
  const handle = (await client.temporal()).client.workflow.getHandle(run.id);
  await expect.poll(() => handle.query('status')).toMatchObject({ status: 'paused' });
  await run.cancel();
  expect((await run.result()).status).toBe('cancelled');
});

test('a recipe step whose target turns up after a cancel is not sent', async () => {
  let isShown = false;
  const site = await serveSite({
    '/': `<button hidden onclick="fetch('/pay')">Pay</button><script>setInterval(async () => { document.querySelector('button').hidden = !(await (await fetch('/shown')).text()) }, 100)</script>`,
    '/shown': () => (isShown ? 'yes' : ''),
  });
  const recipe = product.file([
    { type: 'wait', ms: 0 },
    { type: 'click', target: { role: 'button', name: 'Pay' } },
  ]);
  const command = product.start(['run', '--recipe', recipe, '--url', site.url, '--id', 'late-target', '--json']);
  await expect.poll(() => command.stderr()).toContain('Recipe step 1');
  const polls = site.hits('/shown').length;
  await expect.poll(() => site.hits('/shown').length).toBeGreaterThan(polls + 12);
  await (await product.client()).run('late-target').cancel();
  isShown = true;
  expect((await command.finished).json.status).toBe('cancelled');
  expect(site.hits('/pay')).toEqual([]);
});

test('a resume that follows another process takes its place when that is killed', async () => {
  const { hold, site, model } = await holdInBatch();
  const first = product.start(['run', '-f', product.file(ledgerJob(site.url, 'handed'))], model.env);
  await hold.reached;
  const second = product.start(['resume', 'handed', '--json'], model.env);
  const handle = (await (await product.client()).temporal()).client.workflow.getHandle('handed');
  await expect
    .poll(async () =>
      (await handle.fetchHistory()).events?.some((event) => event.workflowExecutionSignaledEventAttributes),
    )
    .toBe(true);
  await first.kill();
  hold.open();
  expect((await second.finished).json.status).toBe('completed');
  expect([site.hits('/pay').length, site.hits('/file').length]).toEqual([1, 1]);
});

test('a cancel cuts a long wait short', async () => {
  const site = await serveLedger();
  const model = await serveModel(() => reply({ type: 'wait', seconds: 300 }));
  const command = product.start(['run', '-f', product.file(ledgerJob(site.url, 'waiter')), '--json'], model.env);
  await expect.poll(() => model.requests.length).toBe(1);
  await (await product.client()).run('waiter').cancel();
  expect((await command.finished).json.status).toBe('cancelled');
});

test('a new task never wakes a parked one, and an id is never run twice', async () => {
  const { hold, site, model } = await holdInBatch();
  const parked = product.start(['run', '-f', product.file(ledgerJob(site.url, 'sleeper'))], model.env);
  await hold.reached;
  await parked.kill();
  hold.open();

  const other = await serveLedger();
  const job = product.file(ledgerJob(other.url, 'once'));
  const first = await product.cli(['run', '-f', job, '--json'], model.env);
  expect(first.json.status).toBe('completed');
  expect(site.hits('/file')).toEqual([]);
  expect((await product.cli(['status', 'sleeper', '--json'])).json.status).toBe('running');

  expect((await product.cli(['run', '-f', job, '--json'], model.env)).json).toEqual(first.json);
  expect((await product.cli(['start', '-f', job, '--wait', '--json'])).json).toEqual(first.json);
  expect(await product.cli(['run', 'Another task', '--id', 'once'], model.env)).toMatchObject({
    code: 2,
    stderr: expect.stringContaining('never run twice'),
  });
  expect(other.hits('/')).toHaveLength(1);
});

test('the session of a run that is terminated in Temporal is closed, and the run shows why it ended', async () => {
  const site = await serveLedger();
  const model = await serveModel(() => reply({ type: 'ask', question: 'Now what?' }));
  product.start(['worker', '--name', 'keeper'], model.env);
  const client = await product.client();
  const run = await client.start(ledgerJob(site.url, 'terminated'));
  await expect.poll(async () => (await run.status()).status).toBe('waiting');
  expect(product.sessions('keeper')).toHaveLength(1);
  await (await client.temporal()).client.workflow.getHandle(run.id).terminate('by hand');
  await expect.poll(() => product.sessions('keeper')).toEqual([]);
  expect(await run.result()).toMatchObject({ status: 'error', reason: expect.stringContaining('by hand') });
});
