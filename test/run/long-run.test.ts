import { expect, test } from 'vitest';
import { useProduct } from '../support/product.js';
import { click, DONE, reply, serveModel, serveSite } from '../support/site.js';

const product = useProduct();

// The full 1,000 steps, with times and memory, are in bench/long-run.mjs.
const STEPS = 230;

test('a long run continues as new, sends requests of one size, and reads back whole with no worker', {
  timeout: 400_000,
}, async () => {
  const site = await serveSite({
    '/': `<button onclick="fetch('/count'); out.textContent++">Count</button><p id="out">0</p>`,
    '/count': '',
  });
  const lengths: number[] = [];
  const model = await serveModel(
    (request) => reply(lengths.push(request.text.length) < STEPS ? click(request, 'Count') : DONE),
    { retain: false },
  );
  const job = product.file({ id: 'long', task: 'Count', url: site.url, verify: false, limits: { steps: STEPS } });
  expect((await product.cli(['run', '-f', job, '--json'], model.env)).json).toMatchObject({
    status: 'completed',
    steps: STEPS,
  });
  expect(site.hits('/count')).toHaveLength(STEPS - 1);
  expect(lengths[STEPS - 2]).toBeLessThan(lengths[50] * 1.02);

  const replay = (await product.cli(['verify', 'long', '--json'])).json;
  expect(replay).toMatchObject({ ok: true, executions: 3 });
  await product.cli(['stop']);
  const history: { index: number }[] = (
    await product.cli(['history', 'long', '--json'], { TEMPORAL_ADDRESS: site.host })
  ).json;
  expect(history.map(({ index }) => index)).toEqual(Array.from({ length: STEPS }, (_, index) => index + 1));
});
