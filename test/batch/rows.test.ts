import { mkdtempSync, rmSync, writeFileSync } from 'node:fs';
import { tmpdir } from 'node:os';
import { join } from 'node:path';
import { parse } from 'csv-parse/sync';
import { stringify } from 'csv-stringify/sync';
import fc from 'fast-check';
import { afterAll, expect, test } from 'vitest';
import { resultsCsv } from '../../src/cli/batch/results.js';
import { prepareBatch } from '../../src/client/prepare-batch.js';
import { blankResult } from '../../src/contract/result.js';

const folder = mkdtempSync(join(tmpdir(), 'rows-'));
afterAll(() => rmSync(folder, { recursive: true }));
const JOB = { task: 'Pay {{invoice_no}} to {{name}}.' };

function prepare(content: string | Buffer, job: Record<string, unknown> = JOB, options = {}) {
  writeFileSync(join(folder, 'rows.csv'), content);
  return prepareBatch(job, join(folder, 'rows.csv'), options);
}

test.each([
  ['commas', 'invoice_no,name\n007,"Müller, A"\n1.50,Bo'],
  ['a BOM, semicolons and CRLF', '\ufeffinvoice_no;name\r\n007;Müller, A\r\n1.50;Bo\r\n'],
  ['tabs in UTF-16', Buffer.from('\ufeffinvoice_no\tname\r\n007\tMüller, A\r\n1.50\tBo', 'utf16le')],
  [
    'a title, empty rows and other headers',
    'Due, by name;;\n\nNAME ;Notes;Invoice No\n;;\nMüller, A;;007\n\nBo;x;1.50\n;;\n',
  ],
  ['spaces before quotes', 'invoice_no, name\n007, "Müller, A"\n1.50, Bo'],
  ['a separator after every row', 'invoice_no,name\n007,"Müller, A",\n1.50,Bo,'],
  ['JSON Lines', '{"invoice_no":"007","name":"Müller, A"}\r\n\r\n{"inputs":{"invoice_no":1.50,"name":"Bo"}}'],
])('rows are read with %s', async (_, content) => {
  expect((await prepare(content)).rows).toEqual([
    { key: '1', inputs: { invoice_no: '007', name: 'Müller, A' } },
    { key: '2', inputs: { invoice_no: '1.50', name: 'Bo' } },
  ]);
});

test('any text survives any separator', async () => {
  const value = fc
    .string({ unit: fc.constantFrom('0', 'é', ' ', ',', ';', '\t', '"', '\n') })
    .map((text) => `0${text}x`);
  const table = fc.array(fc.record({ invoice_no: value, name: value }), { minLength: 1, maxLength: 4 });
  await fc.assert(
    fc.asyncProperty(table, fc.constantFrom(',', ';', '\t'), async (rows, delimiter) => {
      const read = await prepare(stringify(rows, { header: true, delimiter }));
      expect(read.rows.map(({ inputs }) => inputs)).toEqual(rows);
    }),
    { seed: 6, numRuns: 50 },
  );
});

test.each([
  ['invoice_no,who\n1,a', JOB, {}, 'has no column "name". Its columns: invoice_no, who'],
  ['invoice_no,nane\n1,a', { ...JOB, inputs: { name: 'Bo' } }, {}, 'but one named "nane"'],
  ['a,b\n1,2', { task: 'Go.' }, {}, 'no column that the job uses'],
  ['invoice_no,name,Name\n1,a,b', JOB, {}, 'Two columns are named name'],
  ['invoice_no,name\n1,a\n1,b', JOB, { key: 'Invoice no' }, 'line 2 and line 3 have the same'],
  ['invoice_no,name\n1,"a\n2,b', JOB, {}, 'Quote Not Closed'],
  [Buffer.from('invoice_no,name\n1,Müller', 'latin1'), JOB, {}, ':2: This is not UTF-8'],
  ['invoice_no,name\n', JOB, {}, 'has no rows'],
  ['invoice_no,name\n1,"a\n2,"b"\n3,c', JOB, {}, 'line 3'],
  ['url\nhttps://x.example/1\nhttps://x.example/2', { task: 'Go.' }, { learn: true }, 'Write url: "{{url}}"'],
  ['task\nGo.', {}, { learn: true }, 'cannot share a recipe'],
])('a fault of the whole file is named before anything starts: %#', async (content, job, options, message) => {
  await expect(prepare(content, job, options)).rejects.toThrow(message);
});

test('a bad row is marked alone, and no row names a secret, a model or a file', async () => {
  const good = { invoice_no: '1', name: 'a' };
  const rows = [
    { ...good, name: '{{secret:bank}}' },
    { task: 'Type {{ secret:bank }}.' },
    { ...good, task: 'Type {{secret{{name}}', name: ':bank}}' },
    { ...good, name: '' },
    { ...good, check: { txet: 'Paid' } },
    { ...good, model: { baseUrl: 'https://elsewhere.example' }, files: ['private.txt'] },
  ];
  const read = await prepare([...rows.map((row) => JSON.stringify(row)), '{"name":'].join('\n'));
  const secret = expect.stringContaining('may not name a secret');
  expect(read.rows.map(({ problem }) => problem)).toEqual([
    secret,
    secret,
    secret,
    expect.stringContaining('name is empty'),
    expect.stringContaining('Did you mean "text"?'),
    undefined,
    expect.stringContaining('line 7 cannot be run. It is not JSON'),
  ]);
  expect(read.rows[5]).toEqual({ key: '6', inputs: good });
});

test('a row that an unquoted separator has shifted is marked, though its last cell is empty', async () => {
  const { rows } = await prepare('invoice_no,name,note\n1,Lee, Ann,\n2,Bo,');
  expect(rows.map(({ problem }) => problem)).toEqual([expect.stringContaining('more cells'), undefined]);
});

test('the default id outlasts an edit of the rows or the task', async () => {
  const { id } = await prepare('invoice_no,name\n1,a');
  expect((await prepare('invoice_no,name\n1,b', { task: `Please: ${JOB.task}` })).id).toBe(id);
});

test('a misspelt field of a recipe step is named, with its line', async () => {
  const recipe = join(folder, 'recipe.yaml');
  writeFileSync(recipe, '- { type: back }\n- { type: type, text: a, sumbit: true }');
  await expect(prepare('invoice_no,name\n1,a', { ...JOB, recipe })).rejects.toThrow(
    'recipe.yaml:2: 1.sumbit: There is no such field. Did you mean "submit"?',
  );
});

test('no cell of the results is a formula, and numbers stay numbers', () => {
  const row = { index: 1, row: 1, key: '1', model: null, repeat: 1, attempt: 1, uncertain: false };
  const csv = resultsCsv([
    {
      ...blankResult('a'),
      ...row,
      inputs: { name: '@x' },
      answer: '=1+1',
      output: { total: -5, note: '+A1', long: 'x;=1\n@y', list: ['x;=1'] },
    },
  ]);
  expect(parse(csv, { bom: true, columns: true })).toMatchObject([
    {
      'input.name': "'@x",
      answer: "'=1+1",
      'output.total': '-5',
      'output.note': "'+A1",
      'output.long': "x;'=1\n'@y",
      'output.list': `["x;'=1"]`,
    },
  ]);
});
