import { expect, test } from 'vitest';
import { chaos } from '../../bench/chaos/run.mjs';

test('runs on a cluster keep every promise while its parts are killed', async () => {
  const { runs, struck, breaches } = await chaos({
    runs: 8,
    sessions: 2,
    longestMs: 1500,
    gentle: ['web worker killed', 'agent worker killed', 'store unreachable', 'Temporal killed'],
    harsh: ['host killed', 'browser killed', 'run cancelled'],
    hurry: true,
    aim: true,
  });
  expect(Object.values(breaches).flat()).toEqual([]);
  expect(runs).toHaveLength(8);
  expect(struck.length).toBeGreaterThanOrEqual(2);
}, 900_000);
