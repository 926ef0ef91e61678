import { expect, test } from 'vitest';
import { blankResult } from '../../src/contract/result.js';
import { openStore } from '../../src/store/open.js';
import { scratchFolder } from '../support/scratch.js';

/** Each `Store` stands for a worker. */
async function twoWorkers() {
  const folder = scratchFolder();
  return Promise.all([openStore(folder), openStore(folder)]);
}

test('workers never take the same slot', async () => {
  const limits = (await twoWorkers()).map((store) => store.rateLimit('model'));
  const slots = await Promise.all(limits.flatMap((limit) => Array.from({ length: 20 }, () => limit.takeSlot(1))));
  const sorted = slots.toSorted((a, b) => a - b);
  expect(sorted.slice(1).map((slot, index) => slot - sorted[index])).toEqual(Array(39).fill(60_000));
});

test('a report that comes late does not undo a later one', async () => {
  const [late, current] = (await twoWorkers()).map((store) => store.run('a'));
  const state = (status: 'running' | 'waiting' | 'completed') => ({ result: { ...blankResult('a'), status } });
  await current.saveStateInOrder(state('waiting'), 20);
  await late.saveStateInOrder(state('running'), 10);
  expect((await current.state())?.result.status).toBe('waiting');
  await Promise.all([current.saveStateInOrder(state('completed'), 30), late.saveStateInOrder(state('running'), 31)]);
  expect((await current.state())?.result.status).toBe('completed');
});
