import { join } from 'node:path';
import { expect, test } from 'vitest';
import { useProduct } from '../support/product.js';
import { inOrder, reply, serveModel, serveSite } from '../support/site.js';

const product = useProduct();

test('a recipe recorded from clicks on points follows its row to a moved, restyled and late button, and presses no other', async () => {
  const row = (number: number, label: string, style = '') =>
    `<tr><td>${number}<td><form method=post action=/${label}><button name=n value=${number} style="${style}">${label}</button></form>`;
  const corner = 'position:fixed;left:0;top:0;width:200px;height:100px';
  let page = `<table>${row(41, 'Pay')}${row(42, 'Pay', corner)}</table>`;
  const site = await serveSite({
    '/': () => page,
    '/Pay': ({ body }) => `<dl><dt>Total<dd>${body === 'n=42' ? '118,40' : '1.234,50'} €</dl>`,
  });
  const model = await serveModel(
    inOrder(
      () => reply({ type: 'click', x: 100, y: 50 }),
      () => reply({ type: 'done', answer: 'Paid 118,40.', output: { total: 118.4 } }),
    ),
  );
  const job = product.file({
    task: 'Pay {{n}}.',
    url: site.url,
    output: { type: 'object', properties: { total: { type: 'number' } } },
  });
  const recipe = join(product.folder, 'pay.yaml');
  await product.cli(['run', '-f', job, '--input', 'n=42', '--model', 'openai/scripted', '--id', 'taught'], model.env);
  expect(await product.cli(['recipe', 'taught', '-o', recipe])).toMatchObject({ code: 0, stderr: '' });
  const play = (n: number) => product.cli(['run', '-f', job, '--input', `n=${n}`, '--recipe', recipe, '--json']);

  page = `<table>${row(42, 'Pay', corner)}<tbody id=late></table><script>setTimeout(() => late.innerHTML = '${row(7, 'Pay', 'margin:200px;color:red')}', 1500)</script>`;
  expect((await play(7)).json).toMatchObject({
    status: 'completed',
    answer: null,
    output: { total: 1234.5 },
    usage: { modelCalls: 0 },
  });

  page = `<table>${row(42, 'Pay')}${row(8, 'Delete', corner)}</table>`;
  const { json } = await play(8);
  expect(json.status).toBe('failed');
  expect(json.reason).toMatch(/Recipe step 1 .*in the row of "8".*Found instead: button "Pay" within "42/);
  expect([...site.hits('/Pay'), ...site.hits('/Delete')].map(({ body }) => body)).toEqual(['n=42', 'n=7']);
  expect((await product.cli(['recipe', json.id])).stderr).toContain('Only a completed run');
});
