import fc from 'fast-check';
import sharp from 'sharp';
import { describe, expect, test } from 'vitest';
import { jobSchema } from '../../src/contract/job.js';
import { fillInputs } from '../../src/contract/placeholders.js';
import type { Recording } from '../../src/contract/recipe.js';
import { playRecipe } from '../../src/engines/recipe/index.js';
import { readNumber } from '../../src/engines/recipe/numbers.js';
import { readLocated } from '../../src/engines/recipe/output.js';
import { recordRecipe } from '../../src/engines/recipe/record.js';
import { isRepair } from '../../src/engines/recipe/repair.js';
import { matchLocator } from '../../src/perception/locator.js';
import { findPatch } from '../../src/perception/patch.js';

const box = { x: 0, y: 0, width: 10, height: 10 };
const size = { width: 400, height: 200 };
const element = (role: string, name: string, rest = {}) => ({ role, name, box, namesakes: 1, ...rest });
const clicked = (name: string, rest = {}) => ({
  type: 'click',
  target: { ref: 'e1' },
  element: element('link', name, rest),
});
const typed = (text: string) => ({ type: 'type', target: { ref: 'e1' }, text, element: element('textbox', 'Field') });
const field = { role: 'textbox', name: 'Field' };

/** The recipe of a run whose model took one step for each action. */
function record(job: object, actions: object[], { page = '', ...rest }: Partial<Recording> & { page?: string } = {}) {
  const steps = actions.map((action, index) => ({
    index: index + 1,
    engine: 'dom',
    size,
    calls: [{}],
    actions: [{ outcome: 'ok', ...action }],
  }));
  return recordRecipe({
    job: jobSchema.parse(job),
    steps: steps as Recording['steps'],
    output: null,
    observation: async () => ({ version: 1, size, elements: [element('text', page)] }),
    screenshot: async () => undefined,
    ...rest,
  });
}

describe('steps', () => {
  test('only what was done and changed something is kept, and the answer is not', async () => {
    const { steps } = await record({ task: 'Go.' }, [
      { type: 'click', target: { ref: 'e9' }, outcome: 'failed' },
      { ...clicked('Late'), outcome: 'skipped' },
      { ...clicked('Pay'), outcome: 'denied' },
      { type: 'read' },
      { type: 'subtask', task: 'Open it.' },
      { type: 'scroll', dx: 0, dy: 1, unit: 'page' },
      { type: 'wait', ms: 1000 },
      clicked('Open'),
      { type: 'dialog', accept: true },
      { type: 'done', answer: 'It was 12.' },
    ]);
    expect(steps).toEqual([
      { type: 'click', target: { role: 'link', name: 'Open' } },
      { type: 'dialog', accept: true },
      { type: 'done' },
    ]);
  });

  test('a clickable box that was chosen by its ref is found again by its name', async () => {
    const { steps } = await record({ task: 'Go.' }, [{ ...clicked(''), element: element('generic', 'Categorize') }]);
    expect(steps[0]).toEqual({ type: 'click', target: { role: 'generic', name: 'Categorize' } });
  });

  test("a pixel engine's clicks and keys become steps on elements", async () => {
    const at = { target: { x: 5, y: 5 } };
    const input = element('textbox', 'Field', { value: 'old' });
    const { steps } = await record({ task: 'Enter {{name}} in EUR.', inputs: { name: 'Ann' } }, [
      { type: 'click', ...at, element: input },
      { type: 'key', keys: 'Control+a', element: input },
      { type: 'type', text: 'Ann', element: input },
      { type: 'click', ...at, element: element('combobox', 'Currency', { options: ['EUR'] }) },
      { type: 'click', ...at, element: element('option', 'EUR') },
      { type: 'move', ...at, element: element('button', 'Save') },
      { type: 'click', element: element('button', 'Save') },
      {
        type: 'drag',
        from: at.target,
        to: { x: 9, y: 9 },
        element: element('listitem', 'Ann'),
        endElement: element('list', 'Done'),
      },
    ]);
    expect(steps.slice(0, -1)).toEqual([
      { type: 'type', target: field, text: '{{name}}' },
      { type: 'select', target: { role: 'combobox', name: 'Currency' }, option: 'EUR' },
      { type: 'click', target: { role: 'button', name: 'Save' } },
      { type: 'drag', from: { role: 'listitem', name: '{{name}}' }, to: { role: 'list', name: 'Done' } },
    ]);
  });

  test('with no tree, a target is its pixels, wherever they have moved, and no others', async () => {
    const screen = (x: number, shape: string) =>
      sharp(
        Buffer.from(
          `<svg width="400" height="200"><rect width="400" height="200" fill="#fff"/><g transform="translate(${x} 100)">${shape}</g></svg>`,
        ),
      )
        .png()
        .toBuffer();
    const [round, square] = ['<circle r="12"/>', '<rect x="-12" y="-12" width="24" height="24"/>'];
    const { steps } = await record({ task: 'Go.' }, [{ type: 'click', target: { x: 100, y: 100 } }], {
      screenshot: () => screen(100, round),
    });
    const { target } = steps[0] as { target: Parameters<typeof findPatch>[2] };
    expect(await findPatch(await screen(250, round), size, target)).toEqual({ x: 250, y: 100 });
    expect(await findPatch(await screen(100, square), size, target)).toBeUndefined();
  });

  test('a typed answer is asked for again, and one that steered the run ends the recipe', async () => {
    const ask = (detail: string) => ({ type: 'ask', question: 'Well?', detail });
    for (const answer of ['830 112', '{{secret:answer-1}}'])
      expect((await record({ task: 'Go.' }, [ask(answer), typed(answer)])).steps[1]).toMatchObject({
        text: '{{run:answer}}',
      });
    expect(
      (await record({ task: 'Go.' }, [clicked('Open'), ask('yes'), clicked('Pay')])).steps.map(({ type }) => type),
    ).toEqual(['click', 'fail']);
  });

  test('a value copied from the screen is not typed again', async () => {
    const { steps } = await record({ task: 'Copy the total.' }, [typed('118.40')], { page: 'Total: $118.40' });
    expect(steps).toMatchObject([{ type: 'fail' }]);
  });

  const midway = (action: object) => ({ ...action, outcome: 'failed' });
  const list = { target: { ref: 'e1' }, element: element('combobox', 'Unit') };
  test.each([
    ['a click that loaded a page', [midway({ ...clicked('Send'), navigated: true })], ['click', 'done']],
    ['a click that was tried again', [midway(clicked('Send')), clicked('Send')], ['click', 'done']],
    ['a click that the model left at that', [midway(clicked('Send')), clicked('Next')], ['fail']],
    ['a select that only opened its list', [midway({ type: 'select', ...list, option: 'x' })], ['click', 'done']],
    [
      'an upload that only opened a menu',
      [midway({ ...clicked('Add'), type: 'upload', files: ['a'] })],
      ['click', 'done'],
    ],
    ['typing that was replaced', [midway(typed('x')), typed('y')], ['type', 'done']],
    ['typing that was added to', [midway(typed('x')), { ...typed('y'), replace: false }], ['fail']],
  ])('of an action that failed midway, the effect is kept: %s', async (_, actions, types) => {
    expect((await record({ task: 'Go.' }, actions)).steps.map(({ type }) => type)).toEqual(types);
  });

  test.each([
    ['Inbox (3)', {}, 'Outbox (1)', 'Inbox ([0-9]*)'],
    ['Pay $1,118.40 by 2026-01-05', {}, 'Pay later', 'Pay $[0-9]* by [0-9]*'],
    ['Ann, order 88', {}, 'Bo, order 89', '{{who}}, order [0-9]*'],
    ['8812', { context: 'Ann\t8812' }, '8813', '[0-9]*'],
    ['INV-8812', {}, 'INV-8813', 'INV-8812'],
    ['Page 2', {}, 'Back', 'Page 2'],
    ['2', {}, 'Back', '2'],
    ['Statement 2026-05-07', {}, 'Back', 'Statement 2026-05-07'],
    ['10 GB', { role: 'radio' }, 'Back', '10 GB'],
  ])('the name %j, with %j and beside %j, is recorded as %j', async (name, rest, other, recorded) => {
    const click = clicked(name, { ...rest, ref: 'e1', line: 1 });
    const elements = [click.element, element('link', other, { ref: 'e2', line: 2 })];
    const { steps } = await record({ task: 'Find {{who}} for 7 May.', inputs: { who: 'Ann' } }, [click], {
      observation: async () => ({ version: 1, size, elements }),
    });
    expect(steps[0]).toMatchObject({ target: { name: recorded } });
  });

  test('an open number fits one whole number, and no words', () => {
    const links = ['Order 7', 'order 1,204.50', 'Order now', 'Order ', 'Order 7 copy'].map((name) =>
      element('link', name),
    );
    expect(matchLocator({ role: 'link', name: 'Order [0-9]*' }, links)).toEqual(links.slice(0, 2));
  });

  test('a run with a lost action makes no recipe', async () => {
    await expect(record({ task: 'Go.' }, [{ ...clicked('Pay'), outcome: 'unknown' }])).rejects.toThrow(
      'not known whether click link "Pay"',
    );
  });
});

describe('inputs', () => {
  test('they come back as names in text, targets, addresses and files, but not inside other words', async () => {
    const inputs = { n: '42', who: 'A&B Co', file: 'a.pdf' };
    const recipe = await record(
      { task: 'File {{file}} for {{who}}, invoice {{n}}, under 1420. Use {{secret:42}}.', inputs },
      [
        typed('42 of 1420 {{secret:42}}'),
        { type: 'navigate', url: 'https://x.example/find?q=A%26B+Co&n=42' },
        clicked('Download', { context: 'Acme\t42\tDownload' }),
        clicked('Invoice 42 *'),
        { type: 'upload', files: ['a.pdf'] },
      ],
    );
    expect(recipe).toEqual({
      version: 1,
      steps: [
        { type: 'type', target: field, text: '{{n}} of 1420 {{secret:42}}' },
        { type: 'navigate', url: 'https://x.example/find?q={{who}}&n={{n}}' },
        { type: 'click', target: { role: 'link', name: 'Download', cells: ['{{n}}'] } },
        { type: 'click', target: { role: 'link', name: 'Invoice {{n}} \\*' } },
        { type: 'upload', files: ['{{file}}'] },
        { type: 'done' },
      ],
    });
  });

  test.each([
    ['rewritten', 'Set {{a}}.', { a: '2026-01-05' }, [typed('01/05/2026')]],
    ['in another case', 'Set {{a}}.', { a: 'acme' }, [typed('acme'), typed('ACME')]],
    [
      'looked up as an id',
      'Open {{a}}.',
      { a: 'Acme' },
      [typed('Acme'), { type: 'navigate', url: 'https://x.example/c/8812' }],
    ],
    [
      'made a slug',
      'Open {{a}}.',
      { a: 'Acme Ltd' },
      [typed('Acme Ltd'), { type: 'navigate', url: 'https://x.example/c/acme-ltd' }],
    ],
    ['turned round in a target', 'Open {{a}}.', { a: 'Ann Lee' }, [typed('Ann Lee'), clicked('Lee, Ann')]],
    [
      'padded in a row',
      'Open {{a}}.',
      { a: '42' },
      [typed('42'), clicked('Open', { namesakes: 2, context: 'Acme\tINV-0042\tOpen' })],
    ],
    ['only weighed', 'Pay if under {{a}}.', { a: '500' }, [clicked('Pay')]],
    ['also said by the task', 'Order 1 of item {{a}}.', { a: '1' }, [typed('1'), typed('1')]],
    ['equal to another', 'Order {{b}} of item {{a}}.', { b: '5', a: '5' }, [typed('5'), typed('5')]],
  ])('an input that is %s holds the recipe to its value', async (_, task, inputs, actions) => {
    const recipe = await record({ task, inputs }, actions);
    const firstMove = (values: object) => {
      const job = fillInputs(jobSchema.parse({ task, inputs: values, recipe }));
      return playRecipe(job.recipe ?? recipe, job.inputs, undefined, undefined, 0);
    };
    expect(firstMove(inputs)).toHaveProperty('action');
    expect(firstMove({ ...inputs, a: 'other' })).toMatchObject({
      gaveUp: expect.stringContaining('holds only where a is'),
    });
  });

  test("a page's own labels do not hold the recipe to its values", async () => {
    const job = { task: 'Enter {{a}}.', inputs: { a: 'PO-0417' } };
    expect((await record(job, [clicked('PO number'), clicked('Address 2'), typed('PO-0417')])).only).toBeUndefined();
  });

  test('pixels that stand twice on the screen hold the recipe to its values', async () => {
    const only = async (...heights: number[]) => {
      const shapes = heights.map((y) => `<circle cx="100" cy="${y}" r="12"/>`).join('');
      const svg = `<svg width="400" height="200"><rect width="400" height="200" fill="#fff"/>${shapes}</svg>`;
      const actions = [typed('Ann'), { type: 'click', target: { x: 100, y: 50 } }];
      const screenshot = () => sharp(Buffer.from(svg)).png().toBuffer();
      return (await record({ task: 'Open {{a}}.', inputs: { a: 'Ann' } }, actions, { screenshot })).only;
    };
    expect([await only(50), await only(50, 120)]).toEqual([undefined, { a: 'Ann' }]);
  });

  test('an input in a longer token is looked for with that token, and an exact cell does not outrank', async () => {
    const rows = ['Due INV-42\tOpen', 'INV-7\t42\tOpen'].map((context) => element('link', 'Open', { context }));
    const { steps } = await record({ task: 'Open {{n}}.', inputs: { n: '42' } }, [clicked('Open', rows[0])]);
    expect(steps[0]).toMatchObject({ target: { within: 'INV-{{n}}' } });
    expect(matchLocator({ role: 'link', name: 'Open', within: 'INV-42' }, rows)).toEqual([rows[0]]);
    expect(matchLocator({ role: 'link', name: 'Open', within: '42' }, rows)).toEqual(rows);
  });

  test('an input brings no key press and no answer, and an answer brings no secret', () => {
    const filled = (text: string, a: string) =>
      fillInputs(
        jobSchema.parse({ task: 'Go.', inputs: { a }, recipe: { version: 1, steps: [{ type: 'type', text }] } }),
      ).recipe;
    expect(filled('{{a}}', 'x\ny').steps[0]).toHaveProperty('multiline', true);
    expect(filled('{{a}}\n', 'x').steps[0]).not.toHaveProperty('multiline');
    expect(() => filled('{{a}}', '{{secret{{run:answer}}:portal}}')).toThrow('may not hold {{run:answer}}');
    const play = (a: string, answer: string) =>
      playRecipe(
        filled('{{a}}{{run:answer}}', a),
        {},
        { played: 0, unsaved: false, generation: 0, answer },
        undefined,
        0,
      );
    expect(play('', '{{secret:answer-3}}')).toMatchObject({ action: { text: '{{secret:answer-3}}' } });
    expect(play('', '{{secret:portal}}')).toHaveProperty('gaveUp');
    expect(play('{{secret', ':portal}}')).toHaveProperty('gaveUp');
  });

  test("a locator never settles for another row's element", () => {
    const rows = ['Ann Lee\tOpen', '1042\tOpen', '\tOpen'].map((context) => element('link', 'Open', { context }));
    const open = { role: 'link', name: 'Open' };
    expect(matchLocator({ ...open, cells: ['1042'] }, rows)).toEqual([rows[1]]);
    for (const row of [{ cells: ['Ann'] }, { cells: [''] }, { within: '' }, { within: '104' }])
      expect(matchLocator({ ...open, ...row }, rows)).toEqual([]);
    const recipe = { version: 1, steps: [{ type: 'click', target: { role: 'link', name: '{{a}}' } }] };
    const [step] = fillInputs(jobSchema.parse({ task: 'Go.', inputs: { a: 'Op*' }, recipe })).recipe?.steps ?? [];
    expect(matchLocator(Reflect.get(step, 'target'), rows)).toEqual([]);
  });
});

describe('repairs', () => {
  const press = (name: string, role = 'button') => ({ type: 'click', target: { role, name } });
  const fill = { type: 'type', target: field, text: '{{a}}' };
  const start = [fill, press('Send')];
  const check = { text: 'Approved' };

  function judge(rest: object[], past: object, check?: object) {
    const recipe = (...steps: object[]) => ({ version: 1, steps: [...start, ...steps, { type: 'done' }] });
    const played = recipe(press('Approve'));
    const actions = [...start.map((step) => ({ ...step, outcome: 'ok' })), { ...press('Approve'), outcome: 'failed' }];
    const recording = { job: jobSchema.parse({ task: 'Go.', check }), played, steps: [{ engine: 'recipe', actions }] };
    return isRepair(recording, played, recipe(...rest), { firstSteps: 3, hasCompletedRow: false, ...past });
  }

  test("with no check, a button that stood beside the recipe's own, or may have, is no repair", async () => {
    const after = (...names: string[]) => ({
      hasCompletedRow: true,
      teacher: {
        job: jobSchema.parse({ task: 'Go.' }),
        steps: [{}],
        observation: async () => ({ elements: names.map((name) => element('button', name)) }),
      },
    });
    expect(await judge([press('Accept')], after('Approve', 'Close'))).toBe(true);
    expect(await judge([press('Close')], after('Approve', 'Close'))).toBe(false);
    expect(await judge([press('Close')], after())).toBe(false);
    expect(await judge([press('Close')], { hasCompletedRow: true })).toBe(false);
    expect(await judge([press('Accept')], after(), check)).toBe(true);
  });

  test.each([
    ['a renamed button', undefined, [press('Accept')], true],
    ['a link in place of the button', undefined, [press('Back to list', 'link')], false],
    ['a further step', undefined, [press('More'), press('Accept')], false],
    ['a further step, with a check', check, [press('More'), press('Accept')], true],
    ['the form done again', check, [{ type: 'back' }, ...start, press('Approve')], false],
  ])('%s', async (_, check, rest, isKept) => {
    expect(await judge(rest, {}, check)).toBe(isKept);
  });
});

describe('output', () => {
  async function readAgain(output: object, lastPage: string, nextPage: string) {
    const schema = { properties: Object.fromEntries(Object.keys(output).map((name) => [name, {}])) };
    const job = { task: 'Look at {{n}}.', url: 'https://x.example/{{n}}', output: schema };
    const recipe = await record({ ...job, inputs: { n: '42' } }, [], { output, lastPage });
    const locations = fillInputs(jobSchema.parse({ ...job, inputs: { n: '43' }, recipe })).recipe?.output;
    const read = locations && readLocated(nextPage, locations);
    return read ? Reflect.get(read, 'output') : 'no location';
  }

  test.each([
    [{ total: 118.4 }, 'Subtotal\t$118.40\nTotal\t$118.40', 'Subtotal\t$9.00\nTotal\t$1,234.50', { total: 1234.5 }],
    [{ total: 118.4 }, 'Total: 118,40 €', 'Total: 1.234,50 €', { total: 1234.5 }],
    [{ total: 5 }, 'No\tTotal\n41\t7\n42\t5', 'No\tTotal\n43\t8\n42\t5', { total: 8 }],
    [{ dueDate: '3 May' }, 'Due date\n3 May', 'News\nDue date\n9 June', { dueDate: '9 June' }],
    [{ note: 'Late' }, 'Note\nLate\nOwner\nAnn', 'Note\nPaid\nOwner\nBo', { note: 'Paid' }],
    [{ note: 'Late' }, 'Note\nLate\nOwner\nAnn', 'Note\nOwner\nBo', undefined],
    [{ reference: 'A-007' }, 'Your reference is A-007.', 'Your reference is B-01.', { reference: 'B-01' }],
    [{ total: 118.4 }, 'Total\t118.40', 'Total\t1.234,50', undefined],
    [{ total: 118.4 }, 'Total\t118.40', 'Total\t1.234', undefined],
    [{ total: 118 }, 'Total\t118', 'Total\t1,234', undefined],
    [{ total: 118.4 }, 'Total\t$118.40', 'Total\t-$5.00', undefined],
    [{ total: 118.4 }, 'Total\t118.40', 'Total\t1.00\nTotal\t2.00', undefined],
    [{ dearest: 9 }, 'Bolt\t4\nNut\t9', 'Bolt\t12\nNut\t9', 'no location'],
    [{ total: 3, paid: true }, 'Total\t3', 'Total\t4', 'no location'],
  ])('%j from %j, then from %j', async (output, lastPage, nextPage, expected) => {
    expect(await readAgain(output, lastPage, nextPage)).toEqual(expected);
  });

  test('an amount is read right in its own format, and not at all in the other', () => {
    fc.assert(
      fc.property(fc.integer({ min: -1e9, max: 1e9 }), (cents) => {
        const [english, german] = ['en-US', 'de-DE'].map((locale) =>
          (cents / 100).toLocaleString(locale, { minimumFractionDigits: 2 }),
        );
        expect([readNumber(english, '1,234.56'), readNumber(german, '1.234,56')]).toEqual([cents / 100, cents / 100]);
        expect([readNumber(german, '1,234.56'), readNumber(english, '1.234,56')]).toEqual([undefined, undefined]);
      }),
      { seed: 6 },
    );
  });
});
