// Real applications, through the command: by the tree with the dom engine, and by pixels with the operate engine.
import { existsSync, readFileSync, statSync } from 'node:fs';
import { join } from 'node:path';
import { expect, onTestFinished, test, vi } from 'vitest';
import { refOf, type Script, startModelServer } from '../support/model-server.js';
import { useProduct } from '../support/product.js';
import { scratchFolder } from '../support/scratch.js';

const TEXT = 'a<b> ~!@#$%^&*()_+{}|:"? Größe É 😀\n发票号码 Жук';
const product = useProduct();

/** Each turn gets the request, and gives the reply as a value. */
async function run(app: string, job: object, turns: ((request: Parameters<Script>[0]) => unknown)[]) {
  const model = await startModelServer(async (request) => JSON.stringify(await turns.shift()(request)));
  onTestFinished(() => model.close());
  const file = product.file({ task: 'Do it.', platform: 'desktop', model: 'openai/gpt-4o', verify: false, ...job });
  const { json, stderr } = await product.cli(['run', '-f', file, '--app', app, '--json'], {
    ...model.env,
    HOME: scratchFolder(),
  });
  expect(json, stderr).toMatchObject({ status: 'completed' });
  return { answer: json.answer, requests: model.requests };
}

/** The end of a run ends its application, which on a busy machine may not have written the file yet. */
const untilSaved = (file: string) => vi.waitUntil(() => existsSync(file) && statSync(file).size > 0, 60_000);

const done = { actions: [{ type: 'done', answer: 'Done.' }] };
const click = (request, role, name) => ({ type: 'click', ref: refOf(request, role, name) });

test('by the tree, a text editor saves the exact text', async () => {
  const file = join(product.folder, 'by-tree.txt');
  await run('mousepad', { engine: 'dom' }, [
    (request) => ({
      actions: [
        { type: 'type', ref: /textbox.*\[ref=(e\d+)\]/.exec(request.lastUserText)[1], text: TEXT },
        click(request, 'menuitem', 'File'),
      ],
    }),
    (request) => ({ actions: [click(request, 'menuitem', 'Save')] }),
    (request) => ({ actions: [{ type: 'type', ref: refOf(request, 'textbox', 'Name:'), text: file, submit: true }] }),
    () => untilSaved(file).then(() => done),
  ]);
  await expect.poll(() => readFileSync(file, 'utf8')).toBe(TEXT);
});

test('by the tree, a calculator shows the product', async () => {
  const { requests } = await run('galculator', { engine: 'dom', check: { text: '3038' } }, [
    (request) => ({ actions: Array.from('62*49=', (key) => click(request, 'button', key)) }),
    () => done,
  ]);
  expect(requests.at(-1).lastUserText).toMatch(/textbox.*3038/);
});

const BY_PIXELS = { engine: { name: 'operate', locate: 'percent' } };
const finished = () => [{ operation: 'done', summary: 'Done.' }];

test('by pixels, a text editor saves the exact text', async () => {
  const file = product.file('', 'by-pixels.txt');
  await run(`mousepad ${file}`, BY_PIXELS, [
    () => [
      { operation: 'click', x: 0.5, y: 0.5 },
      { operation: 'write', content: TEXT },
      { operation: 'press', keys: ['ctrl', 's'] },
    ],
    () => untilSaved(file).then(finished),
  ]);
  await expect.poll(() => readFileSync(file, 'utf8')).toBe(TEXT);
});

test('by pixels, a calculator shows the product', async () => {
  // The window manager puts the window in the middle of the screen. These are the centres of its keys.
  const KEYS = { 8: [574, 396], 9: [639, 396], '*': [704, 436], '=': [769, 496] };
  await run('galculator', { ...BY_PIXELS, check: { text: '8722' } }, [
    () => Array.from('89*98=', (key) => ({ operation: 'click', x: KEYS[key][0] / 1280, y: KEYS[key][1] / 720 })),
    finished,
  ]);
});
