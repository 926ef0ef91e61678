import sharp from 'sharp';
import { expect, test } from 'vitest';
import { PROVIDER_NAMES } from '../../src/contract/model.js';
import { useWorkers } from '../support/in-process.js';
import type { SeenRequest } from '../support/model-server.js';
import { inOrder, serveModel, serveSite } from '../support/site.js';
import { aiming, dialectOf, findSpot, GROUNDER } from './dialects.js';
import { CONTROLS, servePad } from './pad.js';

const PASSWORD = 'hunter-2, "x"';
const { product, start, finish } = useWorkers();

const planner = dialectOf('planner and grounder');
const isGrounder = (request: SeenRequest) => request.model === GROUNDER;

test('each target is a child workflow with its own retries, and its calls count in the step and the run', async () => {
  const pad = await servePad();
  const plans = inOrder(
    () => planner.turn([planner.drag?.([500, 300], [1000, 600])], 'Drag it.'),
    () => planner.turn([planner.type('x')], 'Type.'),
    () => planner.turn(["click(target='the unicorn')"], 'Feed the unicorn.'),
    () => planner.done('Dragged.'),
  );
  const finds = inOrder(
    () => ({ status: 503 }),
    () => 'It is on the left.',
    findSpot,
    findSpot,
    () => 'NOT FOUND',
  );
  const { result, steps, requests, run } = await finish({ ...planner.job, task: 'Drag.', url: pad.url }, (request) =>
    (isGrounder(request) ? finds : plans)(request),
  );
  expect(pad.events()).toEqual([['drag', [497, 297], [994, 593]]]);
  expect(steps.map(({ usage }) => usage.modelCalls)).toEqual([4, 1, 2, 1]);
  expect(steps[0].calls.map(({ attempts }) => attempts)).toEqual([1, 2, 2, 1]);
  expect(result).toMatchObject({
    status: 'completed',
    models: { 'openai/gpt-6-sol': { modelCalls: 4 }, [`vllm/${GROUNDER}`]: { modelCalls: 4 } },
  });
  expect(requests.at(-1)?.lastUserText).toMatch(/Drag it[^]*Feed the unicorn[^]*"the unicorn" -> failed: .*not found/);
  const { client } = await (await product.client()).temporal();
  const { events } = await client.workflow.getHandle(run.id).fetchHistory();
  expect(events?.filter((event) => event.childWorkflowExecutionCompletedEventAttributes)).toHaveLength(3);
});

test.each([
  ['spends the last tokens', findSpot, { status: 'exhausted', usage: { modelCalls: 2 } }],
  ['has a bad key', () => ({ status: 401 }), { status: 'error', reason: expect.stringContaining(GROUNDER) }],
])('half a drag is not sent when the grounder %s', async (_, find, ending) => {
  const pad = await servePad();
  const { result, steps } = await finish(
    { ...planner.job, task: 'Drag.', url: pad.url, limits: { tokens: 2000 } },
    (request) => (isGrounder(request) ? find(request) : planner.turn([planner.drag?.([5, 5], [9, 9])], 'Drag.')),
  );
  expect(result).toMatchObject(ending);
  expect(steps[0].actions).toMatchObject([{ type: 'drag', outcome: 'skipped' }]);
  expect(pad.events()).toEqual([]);
});

test("yutori's summary on the last step is the answer of an exhausted run", async () => {
  const pad = await servePad();
  const yutori = dialectOf('yutori');
  const { result, rejections } = await finish(
    { ...yutori.job, task: 'Stamp twice.', url: pad.url, limits: { steps: 2 } },
    inOrder(
      () => yutori.turn([yutori.click([500, 500])], ''),
      () => 'DONE: One is stamped.',
    ),
  );
  expect(rejections).toEqual([]);
  expect(result).toMatchObject({ status: 'exhausted', answer: 'One is stamped.' });
});

test('a zoom returns the region that Claude named, at the density of the screen', async () => {
  const site = await serveSite({
    '/': '<div style="position: fixed; left: 1200px; top: 600px; width: 240px; height: 120px; background: red"></div>',
  });
  const claude = dialectOf('anthropic-cua toolset');
  const { requests, rejections } = await finish(
    { ...claude.job, task: 'Look.', url: site.url, platform: { name: 'web', viewport: [1920, 1080], pixelRatio: 2 } },
    inOrder(
      // Claude sees the screen as 1600 by 900.
      () => claude.turn([{ name: 'zoom', input: { region: [1000, 500, 1200, 600] } }], 'Closer.'),
      () => claude.done('Red.'),
    ),
  );
  expect(rejections).toEqual([]);
  const [, crop] = requests[1].images;
  expect(crop).toMatchObject({ width: 480, height: 240 });
  const [red, green] = (await sharp(crop.bytes).stats()).channels;
  expect([red.mean > 245, green.mean < 10]).toEqual([true, true]);
});

test("openai-cua's question goes to a person or a model, and its safety check holds the click", async () => {
  const pad = await servePad();
  const openai = dialectOf('openai-cua');
  const job = { ...openai.job, task: 'Stamp in blue.', url: pad.url };
  const ask = () => 'QUESTION: Which ink?';
  const safetyChecks = [{ id: 'check-1', code: 'sensitive_domain', message: 'Careful.' }];
  const { run, waiting, requests, rejections } = await start(
    job,
    inOrder(
      ask,
      () => ({ calls: [{ name: 'computer', input: [openai.click([250, 320])], safetyChecks }] }),
      () => openai.done('Stamped.'),
    ),
  );
  const question = await waiting();
  expect(question).toMatchObject({ kind: 'question', message: 'Which ink?' });
  await run.answer('Green.');
  expect(await waiting(question)).toMatchObject({ kind: 'safety' });
  expect(requests[1].lastUserText).toContain('The user answers: Green.');
  expect(pad.events()).toEqual([]);
  await run.approve();
  expect((await run.result()).status).toBe('completed');
  expect(pad.events()).toEqual([['click', [250, 320]]]);
  expect(rejections).toEqual([]);

  const byModel = await finish(
    { ...job, questions: 'model' },
    inOrder(
      ask,
      () => '{"answer": "Blue."}',
      () => openai.done('Stamped.'),
    ),
  );
  expect(byModel.requests[1].lastUserText).toMatch(/Stamp in blue[^]*Which ink[^]*button "Stamp"/);
  expect(byModel.requests[2].lastUserText).toContain('The user answers: Blue.');
});

test('operate clicks a caption that only the pixels hold', async () => {
  const site = await serveSite({
    '/': `<body style="margin: 0"><canvas width="800" height="400" onclick="fetch('/hit', { method: 'POST', body: event.clientY })"></canvas>
      <script>
        const pen = document.querySelector('canvas').getContext('2d');
        pen.font = '28px sans-serif';
        pen.fillText('Export', 300, 110);
        pen.fillText('Export all', 300, 310);
      </script>`,
    '/hit': '',
  });
  const operate = dialectOf('operate text');
  await finish(
    { ...operate.job, task: 'Export.', url: site.url },
    inOrder(
      () => operate.turn([{ operation: 'click', text: 'Export' }], 'Export it.'),
      () => operate.done('Exported.'),
    ),
  );
  expect(site.hits('/hit').map(({ body }) => Math.round(Number(body) / 20) * 20)).toEqual([100]);
});

test('every provider is reached with its own key, as each hands the run to the next', async () => {
  const pad = await servePad();
  const [model, ...fallback] = PROVIDER_NAMES.map((provider) => `${provider}/some-model`);
  const { result, requests } = await finish(
    {
      task: 'Look.',
      url: pad.url,
      model,
      fallback: [...fallback.slice(0, -1), { model: 'yutori/n1.5-latest', engine: 'yutori' }],
    },
    (request) => (request.model === 'n1.5-latest' ? 'Seen.' : { status: 402 }),
  );
  expect(result).toMatchObject({ status: 'completed', answer: 'Seen.' });
  expect(
    requests.map(({ headers }) =>
      String(headers['api-key'] ?? headers.authorization)
        .split('-')
        .at(-1),
    ),
  ).toEqual(PROVIDER_NAMES);
});

test('a ScaleCUA agent file and its templates run as they are', async () => {
  const pad = await servePad();
  const model = await serveModel((request) => {
    if (isGrounder(request)) return '<action>\nclick(x=500, y=250)\n</action>';
    return pad.events().length > 0 ? "# Over\nterminate(status='success')" : '# Open the File menu\nclick(x=40, y=12)';
  });
  product.file(
    JSON.stringify({
      sys_prompt_planning_cot: 'Plan this: {task_instruction}',
      user_prompt_planning: 'Next move?',
      sys_prompt_grounding: 'Point.',
      user_prompt_grounding: '{ref_expr}',
    }),
    'prompts.json',
  );
  const common = { engine_type: 'openai', base_url: `${model.url}/v1`, prompt_template: 'prompts.json' };
  const file = product.file({
    planner_model: { ...common, model: 'gpt-4o' },
    ui_grounding_model: {
      ...common,
      model: GROUNDER,
      resize_corrds: false,
      grounding_width: 1000,
      grounding_height: 1000,
    },
  });
  const { json } = await product.cli(['run', 'Open the menu', '-f', file, '--url', pad.url, '--json'], model.env);
  expect(json.status).toBe('completed');
  expect(pad.events()).toEqual([['click', [640, 180]]]);
  expect(model.requests.slice(0, 2)).toMatchObject([
    { system: 'Plan this: Open the menu' },
    { system: 'Point.', lastUserText: 'Open the File menu' },
  ]);
});

test("a pixel engine with the user's prompt types a secret, and its click waits for approval", async () => {
  const pad = await servePad();
  const tars = dialectOf('ui-tars 1.0');
  const model = await serveModel(
    inOrder(
      (request) => {
        const [note, stamp] = [CONTROLS.Note, CONTROLS.Stamp].map((at) =>
          tars.click(aiming(tars, request)(at).written),
        );
        return tars.turn([note, tars.type('{{secret:portal}}'), stamp], 'Sign and stamp.');
      },
      () => tars.done('Signed.'),
    ),
  );
  product.file('My own words. {instruction}', 'tars.txt');
  const job = product.file(`id: signing
task: Sign with {{secret:portal}}
url: ${pad.url}
engine: { name: ui-tars, version: 1.0, prompt: tars.txt }
model: vllm/tars
approve: [{ name: Stamp }]
`);
  const secrets = product.file({ portal: { value: PASSWORD, sites: [pad.host] } });
  const command = product.start(['run', '-f', job, '--secrets', secrets, '--json'], model.env);
  const run = (await product.client()).run('signing');
  await expect.poll(async () => (await run.status()).waiting?.message ?? command.stderr()).toContain('button "Stamp"');
  expect(pad.events()).toHaveLength(1);
  await run.approve();
  expect((await command.finished).json.status).toBe('completed');
  expect(pad.events().slice(1)).toEqual([
    ['text', PASSWORD],
    ['click', [250, 320]],
  ]);
  expect(model.requests[0].text).toContain('My own words. Sign with {{secret:portal}}');
  expect(JSON.stringify([model.requests.map(({ text }) => text), await run.history()])).not.toContain('hunter');
});
