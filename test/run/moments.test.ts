// Faults at moments too short for a kill to hit. The parts are real; a spy only chooses the moment.
import { setTimeout as sleep } from 'node:timers/promises';
import { afterEach, expect, test, vi } from 'vitest';
import { Host } from '../../src/host/stub.js';
import { StoredRun } from '../../src/store/stored-run.js';
import { planning } from '../end-to-end/planner.js';
import { useWorkers } from '../support/in-process.js';
import { DONE, reply, serveSite } from '../support/site.js';

const { product, start, finish } = useWorkers();
afterEach(() => vi.restoreAllMocks());

/** Has `around` stand in for the first call of a method whose arguments fit. */
function once(owner, method, fits, around) {
  const real = owner[method];
  const spy = vi.spyOn(owner, method).mockImplementation(function (this: unknown, ...args) {
    if (!fits(...args)) return real.apply(this, args);
    spy.mockRestore();
    return around(real.bind(this), ...args);
  });
}

test("a pause that comes while a recipe's step is being decided holds that step", async () => {
  const site = await serveSite({ '/': '<button onclick="fetch(`/pay`)">Pay</button>', '/pay': '' });
  const pay = { type: 'click', target: { role: 'button', name: 'Pay' } } as const;
  once(
    StoredRun.prototype,
    'saveStep',
    () => true,
    async (save, step) => {
      await (await product.client()).run('deciding').pause();
      // A slow store.
      await sleep(50);
      return save(step);
    },
  );
  const recipe = { version: 1 as const, steps: [pay, pay] };
  const { run } = await start({ id: 'deciding', task: 'Pay twice.', url: site.url, recipe }, () => '');
  await expect.poll(async () => (await run.history())[1]?.actions[0].outcome).toBe('skipped');
  expect(site.hits('/pay')).toHaveLength(1);
  await run.resume();
  expect((await run.result()).status).toBe('completed');
  expect(site.hits('/pay')).toHaveLength(2);
});

test("a subtask's first step is stored even if it was skipped", async () => {
  const site = await serveSite({ '/': 'Home', '/a': 'Item' });
  once(
    Host.prototype,
    'call',
    (name) => name === 'act',
    (call, name, input) => call(name, { ...input, seen: { ...input.seen, screenId: 'an earlier page' } }),
  );
  const { steps } = await finish(
    { task: 'Read each.', url: site.url, plan: true },
    planning([{ type: 'loop', task: 'Read it.', values: [`${site.url}/a`], links: true }], () => reply(DONE)),
  );
  expect(steps.map(({ index, actions: [{ type, outcome }] }) => `${index} ${type} ${outcome}`)).toEqual([
    '1 subtask ok',
    '2 navigate skipped',
    '3 navigate ok',
    '4 done ok',
    '5 done ok',
  ]);
});

test('the recording is in the result even if closing is done a second time', async () => {
  const site = await serveSite({ '/': 'Home' });
  once(
    Host.prototype,
    'call',
    (name) => name === 'discard',
    (call, ...args) => call(...args).then(() => Promise.reject(new Error('The answer was lost.'))),
  );
  const recipe = { version: 1 as const, steps: [{ type: 'wait', ms: 500 } as const] };
  const { result } = await finish({ task: 'Look.', url: site.url, record: true, recipe }, () => '');
  expect(result.files.map(({ name }) => name)).toEqual(['recording.mp4']);
});
