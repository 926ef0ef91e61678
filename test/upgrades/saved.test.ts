// What earlier versions recorded must still replay and open. See docs/contributing.md.
import { readdirSync, readFileSync } from 'node:fs';
import { basename, join } from 'node:path';
import { gunzipSync } from 'node:zlib';
import proto from '@temporalio/proto';
import { Worker } from '@temporalio/worker';
import { expect, test } from 'vitest';
import { parse } from 'yaml';
import { Client } from '../../src/client/client.js';
import { observationSchema } from '../../src/contract/observation.js';
import { recipeSchema } from '../../src/contract/recipe.js';
import { packageFile } from '../../src/local/package.js';
import { readProfile } from '../../src/platforms/web/login.js';
import { openStore } from '../../src/store/open.js';
import { installRuntime, WORKFLOWS } from '../../src/workers/runtime.js';
import * as workflows from '../../src/workflows/index.js';

const inside = (folder: string) => readdirSync(folder).map((name) => join(folder, name));
const saved = (kind: string) => inside(packageFile(`test/fixtures/${kind}`));

const histories = saved('histories')
  .flatMap(inside)
  .map((path) => ({
    workflowId: basename(path)
      .replace(/\.\d+\.pb\.gz$/, '')
      .replace('~', '/'),
    history: proto.temporal.api.history.v1.History.decode(gunzipSync(readFileSync(path))),
  }));

async function failures(replayed: typeof histories) {
  installRuntime(() => {});
  const found: string[] = [];
  const { workflowBundle } = WORKFLOWS;
  for await (const { workflowId, error } of Worker.runReplayHistories({ workflowBundle }, replayed))
    if (error) found.push(`${workflowId}: ${error.message}`);
  return found;
}

test('there is a saved history of every workflow type', () => {
  const types = histories.map(
    ({ history }) => history.events[0].workflowExecutionStartedEventAttributes?.workflowType?.name,
  );
  expect(new Set(types)).toEqual(new Set(Object.keys(workflows)));
});

test('every saved history replays, and one with another activity in it does not', async () => {
  const { History } = proto.temporal.api.history.v1;
  const { workflowId, history } = histories.find((one) => one.workflowId === 'plain')!;
  const changed = History.decode(History.encode(history).finish());
  const scheduled = changed.events.flatMap((event) => event.activityTaskScheduledEventAttributes ?? []);
  scheduled.at(-1)!.activityType = { name: 'another' };
  expect(await failures(histories)).toEqual([]);
  expect(await failures([{ workflowId, history: changed }])).toEqual([expect.stringMatching(/nondetermin/i)]);
});

test.each(saved('store').map((folder) => [basename(folder), folder]))('the store of %s opens', async (_, folder) => {
  const client = new Client(await openStore(folder), {});
  const runs = await client.list();
  expect(runs.map(({ id }) => id)).toEqual(expect.arrayContaining(['plain', 'planned', 'steered']));
  for (const { id, status, steps: count } of runs) {
    const steps = await client.run(id).history();
    expect([status, steps.length]).toEqual(['completed', count]);
    for (const { observation } of steps) await client.store.run(id).json(observation, observationSchema);
  }
  expect(await client.listBatches()).toMatchObject([{ id: 'rows', status: 'completed' }]);
  const recipe = recipeSchema.parse(parse(readFileSync(join(folder, 'recipe.yaml'), 'utf8')));
  const click = { type: 'click', target: { role: 'button', name: 'Save' } };
  expect(recipe.steps[0]).toMatchObject(click);
  expect((await client.run('plain').recipe()).steps[0]).toMatchObject(click);
});

test.each(saved('profiles').map((path) => [basename(path), path]))('the profile %s opens', async (_, path) => {
  expect((await readProfile(path)).cookies).toContainEqual(expect.objectContaining({ name: 'session' }));
});
