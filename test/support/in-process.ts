import { afterAll, beforeAll } from 'vitest';
import type { JobInput } from '../../src/contract/job.js';
import { startWorkers, type WorkerOptions, type Workers } from '../../src/index.js';
import { type Script, type SeenRequest, startModelServer } from './model-server.js';
import { useProduct } from './product.js';

/** The library with workers in this process and one model server, for one test file. Much quicker than a command a test. */
export function useWorkers(options: (product: ReturnType<typeof useProduct>) => WorkerOptions = () => ({})) {
  const product = useProduct();
  let script: Script = () => '';
  let workers: Workers;
  let model: Awaited<ReturnType<typeof startModelServer>>;
  const logged: string[] = [];

  beforeAll(async () => {
    model = await startModelServer((request) => script(request), { retain: false });
    Object.assign(process.env, model.env);
    workers = await startWorkers(await product.client(), {
      log: (_, message) => logged.push(message),
      ...options(product),
    });
  });
  afterAll(async () => {
    await workers.stop();
    await model.close();
  });

  /** Starts a job whose model calls all go to `answer`. */
  async function start(job: JobInput, answer: Script) {
    const requests: SeenRequest[] = [];
    model.rejections.length = 0;
    script = (request) => {
      request.index = requests.push(request) - 1;
      return answer(request);
    };
    const run = await (await product.client()).start({ model: 'openai/gpt-6-sol', ...job });
    /** The next request to a person, once there is one other than `after`. */
    async function waiting(after?: { id: string }) {
      for await (const event of run.events({ from: Infinity })) {
        if ('status' in event && event.status.waiting && event.status.waiting.id !== after?.id)
          return event.status.waiting;
      }
      throw new Error(`The run ended without waiting: ${JSON.stringify(await run.result())}`);
    }
    return { run, requests, waiting, rejections: model.rejections };
  }

  async function finish(job: JobInput, answer: Script) {
    const started = await start(job, answer);
    return { ...started, result: await started.run.result(), steps: await started.run.history() };
  }
  return { product, start, finish, logged };
}
