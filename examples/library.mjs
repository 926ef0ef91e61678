// Does a job with workers in this process, so that no second terminal is needed. Set a provider's key first.
//   node examples/library.mjs "Find the cheapest plan" https://shop.example
import { connect, startWorkers } from 'steadyhand';

const [task, url] = process.argv.slice(2);
const client = await connect();
const workers = await startWorkers(client);
try {
  const run = await client.start({ task, url });
  for await (const step of run.steps()) console.log(step.index, step.thought);
  const result = await run.result();
  console.log(result.status, result.answer ?? result.reason);
} finally {
  await workers.stop();
  await client.close();
}
