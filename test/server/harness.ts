import { spawn } from 'node:child_process';
import { once } from 'node:events';
import { readFileSync } from 'node:fs';
import { afterAll, beforeAll, onTestFinished } from 'vitest';
import { parse } from 'yaml';
import { startPortal } from '../../demo/portal.mjs';
import { packageFile } from '../../src/local/package.js';
import { type ModelServer, type Script, startModelServer } from '../support/model-server.js';
import { useProduct } from '../support/product.js';

export const DEMO_SECRETS = packageFile('demo/secrets.yaml');

/** The demo's job with its recipe inline, on a portal of its own. */
export async function demoJob(id: string) {
  const portal = await startPortal();
  onTestFinished(portal.close);
  const read = (name) => parse(readFileSync(packageFile(`demo/${name}.yaml`), 'utf8'));
  const job = read('job');
  return { portal, job: { ...job, id, inputs: { ...job.inputs, portal: portal.url }, recipe: read('recipe') } };
}

/** One `steadyhand serve` for a test file. Each test gives its model a `script`. */
export function useServer(...flags: string[]) {
  const product = useProduct();
  let model: ModelServer;
  let stop: () => Promise<unknown>;
  const server = {
    product,
    url: '',
    token: '',
    link: '',
    script: (() => 'No script.') as Script,
    fetch: (path: string, init: RequestInit = {}) =>
      fetch(`${server.url}/api${path}`, {
        ...init,
        headers: { authorization: `Bearer ${server.token}` },
      }),
    /** A POST if there is a body. */
    call: async (path: string, body?: unknown) => {
      const response = await server.fetch(path, body ? { method: 'POST', body: JSON.stringify(body) } : {});
      return { status: response.status, body: await response.json() };
    },
  };
  beforeAll(async () => {
    model = await startModelServer((request) => server.script(request));
    const args = [
      packageFile('dist/cli/main.js'),
      'serve',
      '--port',
      '0',
      '--json',
      '--secrets',
      DEMO_SECRETS,
      ...flags,
    ];
    const child = spawn(process.execPath, args, {
      cwd: product.folder,
      env: { ...process.env, ...model.env },
      stdio: ['ignore', 'pipe', 'inherit'],
    });
    const exited = once(child, 'exit');
    stop = () => (child.kill(), exited);
    const [printed] = await Promise.race([once(child.stdout, 'data'), exited]);
    Object.assign(server, JSON.parse(String(printed)));
  });
  afterAll(() => Promise.all([stop(), model.close()]));
  return server;
}
