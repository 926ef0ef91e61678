// Has Temporal start a run at 02:00 UTC every night. The workers choose the model from their keys.
//   node examples/schedule.mjs "Download yesterday's invoices" https://portal.example
// Try it at once with: temporal schedule trigger --schedule-id nightly
import { Client, Connection } from '@temporalio/client';

const [task, url] = process.argv.slice(2);
const connection = await Connection.connect({ address: process.env.TEMPORAL_ADDRESS });
const client = new Client({ connection, namespace: process.env.TEMPORAL_NAMESPACE });

await client.schedule.create({
  scheduleId: 'nightly',
  spec: { calendars: [{ hour: 2 }] },
  action: {
    type: 'startWorkflow',
    workflowType: 'agentRun',
    taskQueue: 'steadyhand',
    // Temporal adds the time, so each night's run has an id of its own. The job must not name one.
    workflowId: 'nightly',
    args: [{ task, url }],
    staticSummary: task,
  },
  // A run that still waits for a person does not keep the next night's from starting.
  policies: { overlap: 'ALLOW_ALL' },
});
console.log('Scheduled. See its runs with: steadyhand list');
await connection.close();
