import { afterAll, beforeAll, onTestFinished } from 'vitest';
import { startCluster } from '../../bench/chaos/cluster.mjs';
import { type Script, startModelServer } from '../support/model-server.js';
import { useProduct } from '../support/product.js';

export type Cluster = Awaited<ReturnType<typeof startCluster>>;
export type Worker = Awaited<ReturnType<Cluster['worker']>>;

/** A stock Temporal server and a model for one test file. `cli` reaches the same cluster. */
export function useCluster() {
  const product = useProduct();
  let script: Script = () => '';
  let model: Awaited<ReturnType<typeof startModelServer>>;
  let cluster: Cluster;
  beforeAll(async () => {
    model = await startModelServer((request) => script(request), { retain: false });
    cluster = await startCluster({ env: model.env });
    process.env.STEADYHAND_HOME = product.home;
  });
  afterAll(() => Promise.all([cluster.close(), model.close()]));

  return {
    ...product,
    get cluster() {
      return cluster;
    },
    answerWith: (answer: Script) => void (script = answer),
    /** A worker that is killed when the test ends. */
    async worker(...args: Parameters<Cluster['worker']>) {
      const started = await cluster.worker(...args);
      onTestFinished(() => started.end());
      return started;
    },
  };
}

export function logOf(...workers: Worker[]) {
  return workers.flatMap(({ lines }) => lines.map((line: string) => JSON.parse(line)));
}

/** Needs no model, and holds its seat until it is answered. */
export function askingJob(id: string, more: object = {}) {
  return { id, task: 'Ask', recipe: { version: 1, steps: [{ type: 'ask', question: 'Ready?' }] }, ...more };
}
