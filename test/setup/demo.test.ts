import { exec } from 'node:child_process';
import { readFileSync } from 'node:fs';
import { promisify } from 'node:util';
import { expect, onTestFinished, test } from 'vitest';
import { LOGIN, startPortal } from '../../demo/portal.mjs';
import { packageFile } from '../../src/local/package.js';
import { refOf, startModelServer } from '../support/model-server.js';
import { useProduct } from '../support/product.js';

const product = useProduct();

const shell = (command: string, env = {}) =>
  promisify(exec)(command, { cwd: packageFile(''), env: { ...process.env, ...env } });

/** Runs the commands that the output ends with, as a person would paste them. */
const commandsIn = (output: string) => [...output.matchAll(/^ {2}((?:npm|node) .*)$/gm)].map(([, command]) => command!);

test('npm start plays the recipe for nothing, and the crash that it suggests works as printed', async () => {
  const model = await startModelServer(() => 'No model should be asked.');
  onTestFinished(() => model.close());
  const { stdout, stderr } = await shell('npm start --silent -- --json', model.env);
  const result = JSON.parse(stdout);
  expect(stderr).toContain('Playing the recipe');
  expect(result).toMatchObject({
    status: 'completed',
    usage: { modelCalls: 0 },
    files: [{ name: 'invoice-1042.pdf' }],
  });
  expect(readFileSync(result.files[0].path, 'latin1')).toMatch(/^%PDF[^]*Invoice 1042/);

  const [crash, resume] = commandsIn(stderr);
  const crashed = await shell(crash!, model.env);
  expect(crashed.stderr).toContain('kill -9');
  expect(commandsIn(crashed.stderr)).toEqual([resume]);
  const resumed = JSON.parse((await shell(`${resume} --json`, model.env)).stdout);
  expect(resumed).toMatchObject({ status: 'completed', files: [{ name: 'invoice-1042.pdf' }] });
  expect(model.requests).toEqual([]);

  const client = await product.client();
  const { inputs } = (await client.run(resumed.id).record()).job;
  await expect
    .poll(() =>
      fetch(inputs.portal!).then(
        () => 'up',
        () => 'gone',
      ),
    )
    .toBe('gone');
});

test('npm start -- --model has the dom engine do the job', async () => {
  const model = await startModelServer((request) => {
    const type = (name: string, text: string) => ({ type: 'type', ref: refOf(request, 'textbox', name), text });
    const click = (role: string, name: string) => ({ type: 'click', ref: refOf(request, role, name) });
    const turns = [
      () => [type('Username', 'ops'), type('Password', '{{secret:portal}}'), click('button', 'Sign in')],
      () => [type('Number or supplier', '1042'), click('button', 'Search')],
      () => [click('link', 'Invoice 1042')],
      () => [
        type('Purchase order', 'PO-7731'),
        { type: 'select', ref: refOf(request, 'combobox', 'Cost centre'), option: 'Operations' },
        click('button', 'Approve invoice'),
      ],
      () => [click('link', 'Download PDF')],
      () => [{ type: 'done', answer: /Total\W+(\$[\d,.]+)/.exec(request.lastUserText)?.[1] }],
    ];
    return JSON.stringify({ actions: turns[request.index]!() });
  });
  onTestFinished(() => model.close());
  const { stdout } = await shell('npm start --silent -- --model openai/scripted --json', model.env);
  expect(JSON.parse(stdout)).toMatchObject({
    status: 'completed',
    answer: expect.stringMatching(/^\$\d/),
    usage: { modelCalls: 6 },
  });
  expect(JSON.stringify(model.requests.map(({ body }) => body))).not.toContain(LOGIN.password);
});

test('the portal wants a login, and counts a form that is sent twice', async () => {
  const portal = await startPortal();
  onTestFinished(portal.close);
  const post = (path: string, form: Record<string, string>, cookie = '') =>
    fetch(portal.url + path, {
      method: 'POST',
      body: new URLSearchParams(form),
      headers: { cookie },
      redirect: 'manual',
    });
  const form = { order: '<b>', centre: 'Research' };
  expect((await post('/invoices/1042', form)).headers.get('location')).toBe('/login');
  expect((await post('/login', { ...LOGIN, password: 'wrong' })).status).toBe(403);
  const cookie = (await post('/login', LOGIN)).headers.get('set-cookie')!.split(';')[0]!;
  await Promise.all([post('/invoices/1042', form, cookie), post('/invoices/1042', form, cookie)]);
  expect(portal.submissions(1042)).toEqual([form, form]);
  const page = await (await fetch(`${portal.url}/invoices/1042`, { headers: { cookie } })).text();
  expect(page).toMatch(/approved\s2 times/);
  expect(page).not.toContain('<b>');
});
