import { expect, test } from 'vitest';
import { NO_USAGE } from '../../src/contract/usage.js';
import { openFolder } from '../../src/store/folder.js';
import { StoredBatch } from '../../src/store/stored-batch.js';
import { scratchFolder } from '../support/scratch.js';

test('a long scan of a folder lets the event loop turn', async () => {
  const backend = openFolder(scratchFolder());
  let hasTurned = false;
  setImmediate(() => (hasTurned = true));
  for (let row = 0; row < 500; row++) await backend.read(`results/${row}.json`);
  expect(hasTurned).toBe(true);
});

test("a worker that wakes late does not set a batch's ledger back, but a repeated pass replaces its own", async () => {
  const batch = new StoredBatch(openFolder(scratchFolder()), 'rows');
  const blank = { version: 1, round: 1, reason: null, next: 1, open: [], closing: [], tallies: [], usage: NO_USAGE };
  const save = (pass, status) => batch.saveLedger({ ...blank, updatedAt: new Date().toISOString(), pass, status });
  await save(7, 'running');
  await save(7, 'completed');
  await save(3, 'running');
  expect(await batch.ledger()).toMatchObject({ pass: 7, status: 'completed' });
});
