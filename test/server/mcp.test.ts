import { Client } from '@modelcontextprotocol/sdk/client/index.js';
import { StdioClientTransport } from '@modelcontextprotocol/sdk/client/stdio.js';
import sharp from 'sharp';
import { afterAll, beforeAll, expect, onTestFinished, test } from 'vitest';
import { packageFile } from '../../src/local/package.js';
import { useProduct } from '../support/product.js';
import { serveSite } from '../support/site.js';
import { DEMO_SECRETS, demoJob } from './harness.js';

const product = useProduct();

async function connect(...flags: string[]) {
  const client = new Client({ name: 'test', version: '1' });
  // A line on standard output that is not protocol shows up here.
  const faults = [];
  client.onerror = (error) => faults.push(error);
  const args = [packageFile('dist/cli/main.js'), 'mcp', ...flags];
  await client.connect(
    new StdioClientTransport({ command: process.execPath, args, cwd: product.folder, env: process.env }),
  );
  const call = (name, input, options?) =>
    client.callTool({ name, arguments: input }, undefined, { timeout: 110_000, ...options });
  const read = async (name, input, options?) => (await call(name, input, options)).structuredContent;
  const tools = async () => (await client.listTools()).tools.map(({ name }) => name);
  return { call, read, tools, faults, close: () => client.close() };
}

let mcp;
beforeAll(async () => {
  mcp = await connect('--secrets', DEMO_SECRETS);
});
afterAll(() => mcp.close());

test("the SDK's client does the demo job, and hears of its steps", async () => {
  const { portal, job } = await demoJob('demo');
  const id = 'demo';
  const progress = [];
  expect(await mcp.read('start_task', job)).toMatchObject({ id });
  const result = await mcp.read('wait_for_run', { id, seconds: 100 }, { onprogress: (told) => progress.push(told) });
  expect(result).toMatchObject({ status: 'completed', files: [{ name: 'invoice-1042.pdf' }] });
  expect(portal.submissions(1042)).toHaveLength(1);
  expect(progress).toContainEqual({ progress: 8, message: 'click button "Approve invoice" -> ok' });

  const [screen] = (await mcp.call('get_screen', { id })).content;
  expect(await sharp(Buffer.from(screen.data, 'base64')).metadata()).toMatchObject({
    width: 1280,
    format: screen.mimeType.slice(6),
  });
  const [{ resource }] = (await mcp.call('read_file', { id, name: 'invoice-1042.pdf' })).content;
  expect(resource.text ?? atob(resource.blob)).toMatch(/^%PDF/);
  expect(await mcp.read('get_steps', { id, from: 3, limit: 1 })).toMatchObject({
    steps: [{ actions: ['click button "Sign in" -> ok'] }],
  });
  expect(await mcp.read('list_runs', { status: 'completed' })).toMatchObject({ runs: [{ id }] });
  expect(mcp.faults).toEqual([]);
});

test('a client approves only where its user has allowed it', async () => {
  const site = await serveSite({ '/': '<button onclick="fetch(`/pay`)">Pay</button>', '/pay': '' });
  const steps = [{ type: 'click', target: { role: 'button', name: 'Pay' } }, { type: 'done' }];
  const id = 'held';
  await mcp.call('start_task', { id, task: 'Pay', url: site.url, approve: 'all', recipe: { version: 1, steps } });
  const { waiting, next } = await mcp.read('wait_for_run', { id, seconds: 100 });
  const verdict = { id, request: waiting.id };
  expect(next).toContain('Only a person can approve');
  expect(await mcp.tools()).not.toContain('approve_request');
  expect(await mcp.call('approve_request', verdict)).toMatchObject({ isError: true });
  expect(await mcp.call('answer_question', { ...verdict, text: 'Yes' })).toMatchObject({ isError: true });
  await mcp.call('resume_run', { id });
  expect(await mcp.read('get_run', { id })).toMatchObject({ waiting: { id: waiting.id } });
  expect(site.hits('/pay')).toHaveLength(0);

  const trusted = await connect('--allow-approve', '--no-workers');
  onTestFinished(trusted.close);
  expect(await trusted.call('approve_request', { id, request: 'another' })).toMatchObject({ isError: true });
  await trusted.call('approve_request', verdict);
  await expect.poll(() => trusted.read('wait_for_run', { id })).toMatchObject({ status: 'completed' });
  expect(site.hits('/pay')).toHaveLength(1);
});

test.each([
  ['start_task', { task: 'Send it', files: ['./claim.pdf'] }, 'names the local file'],
  ['start_task', { task: 'x', limit: { steps: 1 } }, 'Did you mean "limits"?'],
  ['get_run', { id: 'absent' }, 'There is no run absent.'],
])('%s says why it refuses %j', async (name, input, cause) => {
  expect(await mcp.call(name, input)).toMatchObject({
    isError: true,
    content: [{ text: expect.stringContaining(cause) }],
  });
});
