import { describe, expect, test } from 'vitest';
import { keepLedger, ledgerJob, serveLedger } from '../support/ledger.js';
import { useProduct } from '../support/product.js';
import { latch, serveModel } from '../support/site.js';

const product = useProduct();

type Moment = 'before' | 'during' | 'after';

/** Starts the ledger job and holds it at a moment around the click on Pay. */
async function runUntil(moment: Moment, id: string, more: object = {}) {
  const hold = latch();
  const site = await serveLedger(() => moment === 'during' && hold.wait());
  const model = await serveModel(async (request) => {
    const hasPaid = request.lastUserText.includes('pay went through');
    const isAboutToPay = !hasPaid && request.lastUserText.includes('button "Pay"');
    if ((moment === 'before' && isAboutToPay) || (moment === 'after' && hasPaid)) await hold.wait();
    return keepLedger(request);
  });
  const command = product.start(['run', '-f', product.file(ledgerJob(site.url, id, more)), '--json'], model.env);
  await hold.reached;
  const resume = () => product.start(['resume', id, '--json'], model.env);
  return { site, model, command, hold, resume };
}

function expectEachOnce(site: Awaited<ReturnType<typeof serveLedger>>) {
  expect(site.hits('/login')).toHaveLength(1);
  expect(site.hits('/ledger')).toHaveLength(1);
  expect(site.hits('/pay').map(({ body }) => body)).toEqual(['unsaved note']);
  expect(site.hits('/file').map(({ body }) => body)).toEqual(['unsaved note']);
}

async function outcomes(id: string) {
  const steps: { actions: { type: string; outcome: string }[] }[] = (await product.cli(['history', id, '--json'])).json;
  return steps.map(({ actions }) => actions.map(({ type, outcome }) => `${type} ${outcome}`).join(', '));
}

const waitsFor = (id: string) =>
  expect.poll(async () => (await product.cli(['status', id, '--json'])).json.waiting?.kind);

describe('kill -9 of the command', () => {
  test.each(['before', 'during', 'after'] as const)(
    '%s an action: each is sent once, on the same page',
    async (moment) => {
      const { site, command, hold, resume } = await runUntil(moment, `kill-${moment}`);
      await command.kill();
      hold.open();
      const resumed = await resume().finished;
      expect(resumed.json).toMatchObject({ status: 'completed', answer: 'Finished.', steps: 4 });
      expect(resumed.code).toBe(0);
      expectEachOnce(site);
      expect(await outcomes(`kill-${moment}`)).toEqual(['click ok', 'type ok, click ok', 'click ok', 'done ok']);
    },
  );

  test('and of the server, with a resume long after the time-outs', async () => {
    const { site, command, hold, resume } = await runUntil('during', 'late');
    await command.kill();
    hold.open();
    const { client } = await (await product.client()).temporal();
    const attempt = async () =>
      (await client.workflow.getHandle('late').describe()).raw.pendingActivities?.[0]?.attempt;
    await expect.poll(attempt).toBe(2);
    // Nothing else can run out: a private queue has no time-out on waiting for a worker.
    const scheduled = (await client.workflow.getHandle('late').fetchHistory()).events?.flatMap(
      (event) => event.activityTaskScheduledEventAttributes ?? [],
    );
    const waits = scheduled?.flatMap((activity) => [activity.scheduleToStartTimeout, activity.scheduleToCloseTimeout]);
    expect(new Set(waits?.map((timeout) => Number(timeout?.seconds ?? 0)))).toEqual(new Set([0]));
    await product.closeClient();
    await product.killServer();
    expect((await resume().finished).json.status).toBe('completed');
    expectEachOnce(site);
  });
});

test('the Temporal server is killed during an action, and the command brings it back', async () => {
  const { site, command, hold } = await runUntil('during', 'server');
  await product.killServer();
  hold.open();
  expect((await command.finished).json.status).toBe('completed');
  expectEachOnce(site);
});

test('Ctrl-C parks the run and says how to go on', async () => {
  const { site, command, hold, resume } = await runUntil('after', 'parked');
  const { stderr } = await command.kill('SIGINT');
  expect(stderr).toContain('steadyhand resume parked');
  expect(stderr).toContain('steadyhand cancel parked');
  hold.open();
  expect((await resume().finished).json.status).toBe('completed');
  expectEachOnce(site);
  expect(product.sessions()).toEqual([]);
});

describe('a click that is at the site when the host dies', () => {
  async function killEverything(id: string, more?: object) {
    const started = await runUntil('during', id, more);
    await started.command.kill();
    await Promise.all([product.killHost(), product.killServer()]);
    started.hold.open();
    return started;
  }

  test('is unknown and never resent; the login survives, and a person decides', async () => {
    const { site, model, resume } = await killEverything('all');
    const resumed = resume();
    await waitsFor('all').toBe('unknown');
    expect(site.hits('/file')).toEqual([]);
    expect(await outcomes('all')).toEqual(['click ok', 'type ok, click unknown']);
    await product.cli(['approve', 'all']);
    expect((await resumed.finished).json.status).toBe('completed');
    expect(site.hits('/pay')).toHaveLength(1);
    expect(site.hits('/login')).toHaveLength(1);
    expect(site.hits('/file').map(({ cookie }) => cookie)).toEqual(['session=ops']);
    expect(model.requests.at(-2)?.lastUserText).toContain('has been rebuilt');
  });

  test('ends the run with onUnknown: fail', async () => {
    const { site, resume } = await killEverything('all-fail', { onUnknown: 'fail' });
    const { json, code } = await resume().finished;
    expect(json).toMatchObject({ status: 'failed', reason: expect.stringContaining('not known whether') });
    expect(code).toBe(1);
    expect([site.hits('/pay').length, site.hits('/file').length]).toEqual([1, 0]);
  });

  test('is passed over with onUnknown: continue, when only the browser dies', async () => {
    const { site, command, hold } = await runUntil('during', 'browser', { onUnknown: 'continue' });
    await product.killBrowser();
    hold.open();
    expect((await command.finished).json.status).toBe('completed');
    expect(await outcomes('browser')).toEqual(['click ok', 'type ok, click unknown', 'click ok', 'done ok']);
    expect([site.hits('/pay').length, site.hits('/file').length]).toEqual([1, 1]);
  });
});

test('actions decided on a page that has since been rebuilt are skipped', async () => {
  const { site, command, hold } = await runUntil('before', 'rebuilt');
  await product.killHost();
  hold.open();
  expect((await command.finished).json.status).toBe('completed');
  expect((await outcomes('rebuilt')).slice(1, 3)).toEqual(['type skipped, click skipped', 'type ok, click ok']);
  expect(site.hits('/pay')).toHaveLength(1);
});
