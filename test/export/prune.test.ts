import { readdirSync, readFileSync, writeFileSync } from 'node:fs';
import { join } from 'node:path';
import { expect, test } from 'vitest';
import { useProduct } from '../support/product.js';
import { storeRun } from '../support/stored-run.js';

const product = useProduct();

test('prune deletes what old ended runs hold, and their ids stay claimed', async () => {
  const client = await product.client();
  async function store(id, status, days) {
    const { location } = await storeRun(client.store, id, {
      steps: [{}],
      files: [['a.txt', 'a']],
      result: { status, answer: id },
    });
    const path = join(location, 'state.json');
    const updatedAt = new Date(Date.now() - days * 86_400_000);
    writeFileSync(path, JSON.stringify({ ...JSON.parse(readFileSync(path, 'utf8')), updatedAt }));
    return location;
  }
  const old = await store('old', 'completed', 31);
  await store('recent', 'failed', 29);
  await store('open', 'paused', 40);

  expect((await product.cli(['prune', '--older-than', '30d', '--json'])).json).toEqual({ runs: ['old'], batches: [] });
  expect(readdirSync(old)).toEqual(['run.json', 'state.json']);
  expect((await client.list()).map(({ id }) => id)).toEqual(['open', 'recent']);
  expect(await client.list({ status: 'failed' })).toMatchObject([{ id: 'recent' }]);
  expect(await client.list({ status: 'paused' })).toMatchObject([{ id: 'open' }]);
  await expect(client.list({ before: 'old' })).rejects.toThrow('not on the list');
  // These two have the very screenshots that the pruned run had.
  for (const id of ['open', 'recent']) await client.run(id).export('html', join(product.folder, `${id}.html`));

  const again = await client.start({ id: 'old', task: 'The task of old' });
  expect(await again.result()).toMatchObject({ status: 'completed', answer: 'old', files: [] });
  await expect(client.start({ id: 'old', task: 'Another job' })).rejects.toThrow('never run twice');
  await expect(again.export('html', join(product.folder, 'old.html'))).rejects.toThrow('has been pruned');
  expect(await client.prune(new Date(Date.now() - 30 * 86_400_000))).toEqual({ runs: [], batches: [] });
});
