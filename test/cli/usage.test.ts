import { existsSync, readdirSync, readFileSync } from 'node:fs';
import { join } from 'node:path';
import { Ajv2020 } from 'ajv/dist/2020.js';
import { expect, test } from 'vitest';
import { parse } from 'yaml';
import { readJobFile } from '../../src/client/job-file.js';
import { prepareJob } from '../../src/client/prepare.js';
import { printable } from '../../src/cli/output.js';
import { packageFile } from '../../src/local/package.js';
import { checkForAnyWorker } from '../../src/workers/preflight.js';
import { useProduct } from '../support/product.js';

const product = useProduct();
const key = { OPENAI_API_KEY: 'sk-unused', OPENAI_BASE_URL: 'http://127.0.0.1:9/v1' };

test.each([
  [['run', 'x'], {}, /ANTHROPIC_API_KEY or OPENAI_API_KEY/],
  [['run', 'x', '--model', 'anthropic/claude-sonnet-5-5'], key, /ANTHROPIC_API_KEY/],
  [['run'], key, /Give a task/],
  [['run', 'job.yaml'], key, /Give it with -f/],
  [['run', 'x', '--engine', 'dmo'], key, /Did you mean "dom"/],
  [['run', 'x', '--engine', 'anthropic-cua'], key, /anthropic/],
  [['run', 'x', '--url', 'file:///notes.txt'], key, /http/],
  [['run', 'Get {{number}}'], key, /no input of that name/],
  [['run', 'Use {{secret:portal}}'], key, /--secrets/],
  [['run', 'x', '--max-steps', 'ten'], key, /whole number/],
  [['run', '-f', 'missing.yaml'], key, /missing.yaml: there is no such file/],
  [['run', '-f', product.file({ task: 'x', model: 'openai/unheard-of', limits: { usd: 1 } })], key, /no known price/],
  [['start', 'x', '--secrets', 'a.yaml'], {}, /steadyhand worker/],
  [['status', 'nobody'], {}, /There is no run nobody/],
  [['history', '../elsewhere'], {}, /is no run id/],
])('%j is exit 2, before anything starts', async (args, env, message) => {
  const { code, stdout, stderr } = await product.cli([...args, '--json'], env);
  expect(stderr).toMatch(message);
  expect([code, stdout, existsSync(join(product.home, 'temporal'))]).toEqual([2, '', false]);
});

test.each([
  ['task: x\nlimits:\n  step: 3\n', ':3: limits.step: There is no such field. Did you mean "steps"?'],
  ['Task: x\n', ':1: Task: There is no such field. Did you mean "task"?'],
  [
    'task: x\nengine: { name: osworld, observation: somm }\n',
    ':2: engine.observation: "somm" is not known. Did you mean "som"?',
  ],
  ['task: x\nmodel: opnai/gpt\n', ':2: model: "opnai" is not known. Did you mean "openai"?'],
  ['task: x\napprove:\n  - nme: Pay\n', ':3: approve.0.nme: There is no such field. Did you mean "name"?'],
  ['task: x\nallow: [https://a.example/]\n', ':2: allow.0: A site is a host'],
  ['task: x\n\turl: y\n', ':2: '],
])('the mistake in %j is named with its line', async (text, message) => {
  const path = product.file(text);
  await expect(readJobFile(path)).rejects.toThrow(path + message);
});

test('a job file reads as it was typed, with its paths from its own folder', async () => {
  const text =
    '\ufefftask: x\r\ninputs: { zip: 00420, rate: 1.10 }\r\nengine: { name: ui-tars, version: 1.0 }\r\nfiles: [a.pdf]\r\n';
  expect(await readJobFile(product.file(text))).toMatchObject({
    inputs: { zip: '00420', rate: '1.10' },
    engine: { version: '1.0' },
    files: [join(product.folder, 'a.pdf')],
  });
});

test("a mistake in a secrets file is named without the file's text", async () => {
  const secrets = product.file('portal: { value: hunter2-xyz, site: [a.example] }\n');
  const { stderr } = await product.cli(['run', 'x', '--secrets', secrets], key);
  expect(stderr).toContain('Did you mean "sites"');
  expect(stderr).not.toContain('hunter2');
});

const examples = readdirSync(packageFile('configs'), { recursive: true, encoding: 'utf8' }).filter((name) =>
  /(?<!secrets|recipe)\.yaml$/.test(name),
);

test.each(examples)('configs/%s is a job that can run, and fits the schema for editors', async (name) => {
  const path = packageFile(`configs/${name}`);
  const draft = await readJobFile(path);
  const inputs = Object.fromEntries(
    [...readFileSync(path, 'utf8').matchAll(/\{\{(\w+)\}\}/g)].map(([, input]) => [input, '1']),
  );
  await checkForAnyWorker((await prepareJob({ ...draft, inputs: { ...inputs, ...draft.inputs } })).job);
  const schema = JSON.parse(readFileSync(packageFile('configs/job.schema.json'), 'utf8'));
  const validate = new Ajv2020({ strict: false, validateFormats: false }).compile(schema);
  expect(validate(parse(readFileSync(path, 'utf8'))) || validate.errors).toBe(true);
  expect(validate({ task: 'x', engine: 'dmo' })).toBe(false);
});

test('text from a page cannot steer the terminal', () => {
  expect(printable('a\u001b[2J\u009b\r\u202eb\n')).toBe('a\ufffd[2J\ufffd\ufffd\ufffdb\n');
});
