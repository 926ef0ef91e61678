import { expect, test } from 'vitest';
import { useWorkers } from '../support/in-process.js';
import { click, DONE, inOrder, reply, serveSite, type } from '../support/site.js';

const { product, start, finish } = useWorkers();

const CHECKOUT = `<body style="margin:0"><form onsubmit="fetch('/pay', {method: 'POST'}); return false">
<button style="position:absolute; left:100px; top:100px; width:200px; height:50px"><span id="label">Pay $10</span></button>
<label>Card <input></label></form><button onclick="fetch('/help')">Help</button>
<canvas style="position:absolute; left:500px; top:100px" width="200" height="50"></canvas>
`;
// It polls from before any action, as a page that shows live prices does.
const RELABEL = `<script>setInterval(async () => { const text = await (await fetch('/label')).text(); if (text) { label.textContent = text; fetch('/changed') } }, 100)</script>`;

async function checkout() {
  let label = '';
  const site = await serveSite({
    '/': CHECKOUT,
    '/live': CHECKOUT + RELABEL,
    '/pay': '',
    '/help': '',
    '/label': () => label,
  });
  const job = { task: 'Pay', url: site.url, verify: false, approve: [{ name: 'pay*' }] };
  return { site, job, relabel: (text: string) => (label = text) };
}
const pay = (request: Parameters<typeof click>[0]) => reply(click(request, 'Pay $10'));

test('an action is held with what and where, and a verdict given twice releases nothing else', async () => {
  const { site, job } = await checkout();
  const { run, waiting } = await start(
    job,
    inOrder(
      (request) => reply(click(request, 'Help'), click(request, 'Pay $10')),
      pay,
      () => reply(DONE),
    ),
  );
  const first = await waiting();
  expect(first).toMatchObject({
    kind: 'approval',
    step: 1,
    url: `${site.url}/`,
    element: { role: 'button', name: 'Pay $10' },
  });
  expect((await run.blob(first.screenshot ?? '')).length).toBeGreaterThan(1000);
  expect([site.hits('/help').length, site.hits('/pay').length]).toEqual([1, 0]);

  await run.approve();
  const second = await waiting(first);
  await expect(run.approve({ step: 1 })).rejects.toThrow('something else');
  await (await run.execution()).signal('reply', { request: first.id, approved: true });
  await run.deny({ request: second.id, reason: 'Once is enough' });
  await run.result();
  expect(site.hits('/pay')).toHaveLength(1);
  expect((await run.history())[1].actions[0]).toMatchObject({
    outcome: 'denied',
    detail: expect.stringContaining('Once is enough'),
  });
});

test('a denial goes back to the model with its reason', async () => {
  const { job } = await checkout();
  const { run, waiting, requests } = await start(
    job,
    inOrder(pay, () => reply(DONE)),
  );
  await waiting();
  await run.deny({ reason: 'Wrong card' });
  await run.result();
  expect(requests[1].lastUserText).toMatch(/denied: .*Wrong card/);
});

test.each([
  ['a pixel click on it', () => reply({ type: 'click', x: 200, y: 125 })],
  ['Enter after typing', (request) => reply({ ...type(request, 'Card', '42'), submit: true })],
  ['the Enter key in its form', (request) => reply(type(request, 'Card', '42'), { type: 'key', keys: 'Return' })],
  ['a typed line break', (request) => reply(type(request, 'Card', '42\n'))],
] as [string, typeof pay][])('the rule matches the button behind %s', async (_, turn) => {
  const { site, job } = await checkout();
  const { run, waiting } = await start(
    job,
    inOrder(turn, () => reply(DONE)),
  );
  expect((await waiting()).element?.name).toBe('Pay $10');
  expect(site.hits('/pay')).toEqual([]);
  await run.approve();
  await run.result();
  expect(site.hits('/pay')).toHaveLength(1);
});

test.each([
  ['a typed tab', (request) => reply(type(request, 'Card', '42\t '))],
  ['a chord with Tab', (request) => reply(type(request, 'Card', '42'), { type: 'key', keys: 'Tab+Space' })],
] as [string, typeof pay][])('%s, which could reach any control, is held', async (_, turn) => {
  const { job } = await checkout();
  const { result } = await finish({ ...job, limits: { waitMinutes: 0.001 } }, turn);
  expect(result.reason).toContain('Nobody answered');
});

test('a cancel overrules an approval that is waiting out a pause', async () => {
  const { site, job } = await checkout();
  const { run, waiting } = await start(job, pay);
  await waiting();
  await run.pause();
  await run.approve();
  await expect.poll(async () => (await run.status()).status).toBe('paused');
  await run.cancel();
  expect((await run.result()).status).toBe('cancelled');
  expect(site.hits('/pay')).toEqual([]);
});

test('an approval lapses if the person changes the screen first', async () => {
  const { site, job } = await checkout();
  const { run, waiting } = await start(
    job,
    inOrder(pay, () => reply(DONE)),
  );
  await waiting();
  await run.takeOver({ type: 'type', target: { role: 'textbox', name: 'Card' }, text: 'another' });
  await run.approve();
  await run.result();
  expect(site.hits('/pay')).toEqual([]);
});

test('a target that cannot be identified is held, and silence ends the run', async () => {
  const { job } = await checkout();
  const { result, steps } = await finish({ ...job, limits: { waitMinutes: 0.005 } }, () =>
    reply({ type: 'click', x: 600, y: 125 }),
  );
  expect(result).toMatchObject({ status: 'exhausted', reason: expect.stringContaining('could not be identified') });
  expect(steps[0].actions[0].outcome).toBe('skipped');
});

test('the target is checked again after the wait', async () => {
  const { site, job, relabel } = await checkout();
  const { run, waiting } = await start(
    { ...job, url: `${site.url}/live` },
    inOrder(pay, () => reply(DONE)),
  );
  await waiting();
  relabel('Pay $999');
  await expect.poll(() => site.hits('/changed').length).toBeGreaterThan(0);
  await run.approve();
  await run.result();
  expect(site.hits('/pay')).toEqual([]);
  expect((await run.history())[0].actions[0]).toMatchObject({
    outcome: 'skipped',
    detail: expect.stringContaining('changed'),
  });
});

test('no approval is lost or reused while the run continues as new', async () => {
  const { site, job } = await checkout();
  const { run, waiting } = await start({ ...job, approve: 'all', limits: { steps: 30 } }, (request) =>
    request.index < 28 ? reply(type(request, 'Card', String(request.index))) : reply(DONE),
  );
  let request: { id: string } | undefined;
  for (let step = 1; step <= 28; step++) {
    request = await waiting(request);
    await Promise.allSettled([run.approve({ step }), run.approve({ step })]);
  }
  expect(await run.result()).toMatchObject({ status: 'completed', steps: 29 });
  expect((await run.history()).flatMap(({ actions }) => actions).filter(({ outcome }) => outcome !== 'ok')).toEqual([]);
  const { client } = await (await product.client()).temporal();
  const [started] = (await client.workflow.getHandle(run.id).fetchHistory()).events ?? [];
  expect(started.workflowExecutionStartedEventAttributes?.continuedExecutionRunId).toBeTruthy();
  expect(site.hits('/')).toHaveLength(1);
});

test("a provider's safety check waits for a person before the action runs", async () => {
  const { site, job } = await checkout();
  const call = {
    name: 'computer',
    input: [{ type: 'click', x: 200, y: 125, button: 'left' }],
    safetyChecks: [{ id: 's1', code: 'sensitive_domain', message: 'A bank' }],
  };
  const { run, waiting, requests, rejections } = await start(
    { ...job, approve: undefined, engine: 'openai-cua' },
    ({ index }) => (index === 0 ? { calls: [call] } : 'DONE: Paid.'),
  );
  expect(await waiting()).toMatchObject({ kind: 'safety', message: expect.stringContaining('A bank') });
  expect(site.hits('/pay')).toEqual([]);
  await run.approve();
  expect((await run.result()).status).toBe('completed');
  expect(site.hits('/pay')).toHaveLength(1);
  expect(JSON.stringify(requests[1].body)).toContain('acknowledged_safety_checks');
  expect(rejections).toEqual([]);
});

const ask = () => reply({ type: 'ask', question: 'Which card?' });

test('a question goes to a person, and the answer to the model', async () => {
  const { job } = await checkout();
  const { run, waiting, requests } = await start(
    job,
    inOrder(ask, () => reply(DONE)),
  );
  expect(await waiting()).toMatchObject({ kind: 'question', message: 'Which card?' });
  await run.answer('The blue one');
  await run.result();
  expect(requests[1].lastUserText).toContain('The blue one');
});

test('a question can go to a model that sees the task and the page, or end the run', async () => {
  const { job } = await checkout();
  const { requests } = await finish(
    { ...job, questions: 'model' },
    inOrder(
      ask,
      () => '{"answer": "The red one"}',
      () => reply(DONE),
    ),
  );
  expect(requests[1].lastUserText).toMatch(/Task: Pay[\s\S]*Which card\?[\s\S]*button "Help"/);
  expect(requests[2].lastUserText).toContain('The red one');
  expect((await finish({ ...job, questions: 'fail' }, ask)).result).toMatchObject({
    status: 'failed',
    reason: expect.stringContaining('Which card?'),
  });
});

test('a person uses the screen of a paused run, which then goes on from a fresh look', async () => {
  const { job } = await checkout();
  const { run, requests } = await start(job, (request) =>
    request.lastUserText.includes('was paused') ? reply(DONE) : reply({ type: 'wait', seconds: 60 }),
  );
  await expect.poll(() => requests.length).toBe(1);
  await expect(run.takeOver()).rejects.toThrow('paused or waiting');
  await run.pause();
  await expect
    .poll(() => run.takeOver({ type: 'click', target: { role: 'textbox', name: 'Card' } }).catch(() => undefined))
    .toMatchObject({ result: { outcome: 'ok' } });
  await run.takeOver({ type: 'type', text: 'by hand' });
  await run.resume();
  expect((await run.result()).status).toBe('completed');
  expect(requests.at(-1)?.lastUserText).toMatch(/textbox "Card" .* filled/);
  expect(requests.at(-1)?.text).not.toContain('by hand');
});
