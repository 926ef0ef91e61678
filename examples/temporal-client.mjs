// Starts, queries and signals a run with nothing but Temporal's own client. It needs no model.
//   export TEMPORAL_ADDRESS=127.0.0.1:7233
//   steadyhand worker &
//   node examples/temporal-client.mjs https://example.com
import { randomUUID } from 'node:crypto';
import { setTimeout as sleep } from 'node:timers/promises';
import { Client, Connection } from '@temporalio/client';

const connection = await Connection.connect({ address: process.env.TEMPORAL_ADDRESS });
const client = new Client({ connection, namespace: process.env.TEMPORAL_NAMESPACE });

const job = {
  task: 'Open the page, and ask before going on.',
  url: process.argv[2],
  recipe: { version: 1, steps: [{ type: 'ask', question: 'May I go on?' }] },
};
const run = await client.workflow.start('agentRun', {
  taskQueue: 'steadyhand',
  // The workflow's id is the run's id.
  workflowId: `example-${randomUUID()}`,
  args: [job],
  staticSummary: job.task,
});

let status = await run.query('status');
for (; ['queued', 'running'].includes(status.status); status = await run.query('status')) await sleep(250);
if (status.waiting) {
  console.log(`The run asks: ${status.waiting.message}`);
  await run.signal('reply', { request: status.waiting.id, approved: true, text: 'Yes' });
}

const result = await run.result();
for (const { index, actions } of await run.query('steps'))
  for (const { type, outcome, detail = '' } of actions) console.log(index, type, outcome, detail);
console.log(result.reason ?? result.status);
await connection.close();
