import { Client } from '@temporalio/client';
import { expect, test } from 'vitest';
import { useWorkers } from '../support/in-process.js';
import { DONE, inOrder, reply, serveSite } from '../support/site.js';

const { product, start } = useWorkers();

const recipe = {
  version: 1,
  steps: [
    { type: 'wait', ms: 0 },
    { type: 'ask', question: 'Ready?' },
  ],
};
const temporal = async () => (await (await product.client()).temporal()).client;
const options = (workflowId: string, job: unknown) => ({ workflowId, taskQueue: 'steadyhand', args: [job] });

test('a Temporal client starts, queries and signals a run, and cannot run its id again', async () => {
  const site = await serveSite({ '/': 'Hello' });
  const job = { task: 'Ask', url: site.url, recipe };
  const handle = await (await temporal()).workflow.start('agentRun', options('plain', job));
  await expect.poll(() => handle.query('status')).toMatchObject({ status: 'waiting' });
  expect(await handle.query('steps')).toMatchObject([{ index: 1, actions: [{ type: 'wait', outcome: 'ok' }] }]);
  const { waiting } = await handle.query<{ waiting: { id: string } }>('status');
  await handle.signal('reply', { request: waiting.id, approved: true, text: 'Yes' });
  expect(await handle.result()).toMatchObject({ id: 'plain', status: 'completed', steps: 3 });
  expect(await handle.query('steps', { before: 3, limit: 1 })).toMatchObject([{ index: 2 }]);

  await expect((await temporal()).workflow.execute('agentRun', options('plain', job))).rejects.toMatchObject({
    cause: { message: expect.stringContaining('never run twice') },
  });
  expect(site.hits('/')).toHaveLength(1);
  expect((await (await product.client()).run('plain').status()).status).toBe('completed');
});

test.each([
  [{ tsak: 'x' }, 'not valid'],
  [{ task: 'x', files: ['./claim.pdf'] }, 'reads no local file'],
])('the job %o is refused inside the workflow', async (job, words) => {
  const started = (await temporal()).workflow.execute('agentRun', options(`bad-${words.length}`, job));
  await expect(started).rejects.toMatchObject({ cause: { message: expect.stringContaining(words) } });
});

test('without the key, a client of the embedded server can neither start a run nor steer one', async () => {
  const site = await serveSite({ '/': 'Hello' });
  const stranger = new Client({ connection: (await temporal()).connection });
  await expect(
    stranger.workflow.execute('agentRun', options('forged', { task: 'x', url: site.url, recipe })),
  ).rejects.toThrow();
  expect(site.hits('/')).toEqual([]);

  const { run, waiting, requests } = await start(
    { task: 'Private words', url: site.url },
    inOrder(
      () => reply({ type: 'ask', question: 'Ready?' }),
      () => reply(DONE),
    ),
  );
  const request = await waiting();
  const handle = stranger.workflow.getHandle(run.id);
  await handle.signal('reply', { request: request.id, approved: true, text: 'Forged' });
  await run.pause();
  await run.answer('Genuine');
  await handle.signal('resume');
  await expect
    .poll(() => temporal().then((client) => client.workflow.getHandle(run.id).query('status')))
    .toMatchObject({ status: 'paused' });
  await run.resume();
  await run.result();
  expect(requests[1].lastUserText).toContain('Genuine');
  const { temporal: proto } = await import('@temporalio/proto');
  expect(
    Buffer.from(proto.api.history.v1.History.encode(await handle.fetchHistory()).finish()).toString('latin1'),
  ).not.toMatch(/Private words|Ready\?|Genuine/);
});
