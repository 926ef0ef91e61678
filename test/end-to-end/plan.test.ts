import { expect, test } from 'vitest';
import type { RunHandle } from '../../src/client/run-handle.js';
import type { RunResult } from '../../src/contract/run.js';
import type { Step } from '../../src/contract/step.js';
import { replayRun } from '../../src/workers/replay.js';
import { useWorkers } from '../support/in-process.js';
import type { SeenRequest } from '../support/model-server.js';
import { click, DONE, inOrder, isSecondLook, latch, reply, serveSite } from '../support/site.js';
import { dialectOf } from './dialects.js';
import { servePad } from './pad.js';
import { isPlanner, planning } from './planner.js';

const { product, start, finish } = useWorkers();

const STAMP = { type: 'navigate', task: 'Press Stamp.' };
const stamp = (request: SeenRequest) => reply(click(request, 'Stamp'));
const job = (url: string, more: object = {}) => ({ task: 'Do the paperwork.', url, plan: true, ...more });
const outline = (steps: Step[]) =>
  steps.map(
    ({ index, engine, actions }) => `${index} ${engine} ${actions.map((a) => `${a.type}:${a.outcome}`).join(' ')}`,
  );

async function workflowOf(run: RunHandle) {
  return (await (await product.client()).temporal()).client.workflow.getHandle(run.id);
}

/** A run's last history is stored just after its result. */
async function replay(run: RunHandle) {
  await (await workflowOf(run)).result();
  return replayRun(await product.client(), run.id);
}

test('navigate, extract and loop run in turn, and the planner keeps every report', async () => {
  const site = await serveSite({ '/': 'Home', '/a': '<title>Item A</title>', '/b': '<title>Item B</title>' });
  const long = `${'The list is long. '.repeat(20)}It ends with Zebra.`;
  const orders = [
    { type: 'extract', task: 'What does the list hold?' },
    { type: 'navigate', task: 'Open the vault.' },
    {
      type: 'loop',
      task: 'Read the title.',
      values: [`${site.url}/a`, 'file:///nowhere', `${site.url}/b`],
      links: true,
    },
  ];
  // This engine has no action that opens an address.
  const { result, steps, requests, rejections, run } = await finish(
    job(site.url, { engine: 'openai-cua', verify: true }),
    planning(orders, ({ text }) => {
      if (text.includes('the list hold')) return `DONE: ${long}`;
      return text.includes('vault') ? 'FAILED: It is locked.' : `DONE: ${/Title: (.*)/.exec(text)?.[1]}`;
    }),
  );
  expect(rejections).toEqual([]);
  expect(result).toMatchObject({ status: 'completed', answer: 'All done.', usage: { modelCalls: requests.length } });
  expect(outline(steps)).toEqual([
    '1 plan subtask:ok',
    '2 openai-cua done:ok',
    '3 plan subtask:ok',
    '4 openai-cua fail:ok',
    '5 plan subtask:ok subtask:ok subtask:ok',
    '6 plan navigate:ok',
    '7 openai-cua done:ok',
    expect.stringMatching(/^8 plan navigate:(failed|denied)$/),
    '9 plan navigate:ok',
    '10 openai-cua done:ok',
    '11 plan done:ok',
  ]);
  expect(steps[3].subtask).toBe('Open the vault.');
  expect(site.hits('/')).toHaveLength(1);
  const [, ...later] = requests.filter((request) => isPlanner(request) || isSecondLook(request));
  for (const { lastUserText } of later) expect(lastUserText).toContain('Zebra');
  for (const { lastUserText } of later.slice(-2)) {
    expect(lastUserText).toMatch(
      /failed: It is locked[^]*completed: Item A[^]*could not be opened[^]*completed: Item B/,
    );
    expect(lastUserText).not.toMatch(/subtask .* -> ok/);
  }
  expect(await (await workflowOf(run)).query('steps')).toEqual(steps);
  expect(await replay(run)).toMatchObject({ executions: 6, problems: [] });
});

test('a claim of done behind a subtask is not taken', async () => {
  const pad = await servePad();
  const { result, requests } = await finish(job(pad.url), () => reply(STAMP, DONE));
  expect(result).toMatchObject({ status: 'error', steps: 0 });
  expect(requests[1].lastUserText).toContain('Give one action');
});

test('the limit of steps holds inside a loop, and yutori works under a planModel', async () => {
  const pad = await servePad();
  const yutori = dialectOf('yutori');
  const { result, steps, rejections } = await finish(
    { ...yutori.job, task: 'Stamp.', url: pad.url, planModel: 'anthropic/claude-sonnet-5-5', limits: { steps: 3 } },
    planning([{ type: 'loop', task: 'Stamp {value}.', values: [1, 2, 3] }], ({ lastUserText }) =>
      lastUserText.includes('Stop here') ? 'One of three is stamped.' : yutori.turn([yutori.click([500, 500])], ''),
    ),
  );
  expect(rejections).toEqual([]);
  expect(result).toMatchObject({ status: 'exhausted', answer: 'One of three is stamped.', steps: 3 });
  expect(steps.map(({ model }) => model?.split('/')[0])).toEqual(['anthropic', 'yutori', 'yutori']);
});

test("a subtask that does the work at the run's limit of tokens completes the job, by its check", async () => {
  const site = await serveSite({ '/': '<button onclick="this.after(\'Filed\')">Stamp</button>' });
  const { result, steps } = await finish(
    job(site.url, { check: { text: 'Filed' }, limits: { tokens: 2000 } }),
    planning([STAMP], stamp),
  );
  expect(result).toMatchObject({ status: 'completed', reason: expect.stringContaining('2000 tokens') });
  expect(outline(steps)).toEqual(['1 plan subtask:ok', '2 dom click:ok']);
});

test('a stuck subtask is reported with its findings, and a fallback keeps the later subtasks', async () => {
  const pad = await servePad();
  const { result, steps, requests } = await finish(
    job(pad.url, { fallback: ['anthropic/claude-sonnet-5-5'] }),
    planning([STAMP, { type: 'extract', task: 'Count.' }], (request) => {
      if (request.api === 'chat') return { status: 401, body: { error: { message: 'No.' } } };
      if (request.text.includes('Count.')) return reply(DONE);
      return JSON.stringify({ memory: 'The ink is dry.', actions: [click(request, 'Stamp')] });
    }),
  );
  expect(result.status).toBe('completed');
  expect(requests.filter(isPlanner)[1].lastUserText).toMatch(/stuck: .*Found so far: The ink is dry/);
  expect(
    requests.filter((request) => request.api === 'chat' && !isPlanner(request) && !isSecondLook(request)),
  ).toHaveLength(1);
  expect(steps.filter(({ subtask }) => subtask).at(-1)?.model).toBe('anthropic/claude-sonnet-5-5');
});

test('a person pauses, takes over, answers, approves and cancels while a subtask is at work', async () => {
  const pad = await servePad();
  const [first, last] = [latch(), latch()];
  const { run, waiting, requests } = await start(
    job(pad.url, { approve: [{ name: 'Stamp' }] }),
    planning(
      [STAMP],
      inOrder(
        (request) => first.wait().then(() => stamp(request)),
        () => reply({ type: 'ask', question: 'Which ink?' }),
        stamp,
        (request) => last.wait().then(() => stamp(request)),
      ),
    ),
  );
  const workflow = await workflowOf(run);
  const queried = () => workflow.query<RunResult>('status');
  await first.reached;
  await run.pause();
  await expect.poll(queried).toMatchObject({ status: 'paused', steps: 1 });
  first.open();
  await run.takeOver({ type: 'click', target: { x: 600, y: 600 } });
  await run.resume();

  const question = await waiting();
  expect(requests.at(-1)?.lastUserText).toContain('The run was paused');
  await expect.poll(queried).toMatchObject({ status: 'waiting', steps: 2, waiting: { message: 'Which ink?' } });
  await run.takeOver({ type: 'click', target: { x: 700, y: 600 } });
  await run.answer('Blue.');
  expect(await waiting(question)).toMatchObject({ kind: 'approval', step: 3 });
  expect(requests.at(-1)?.lastUserText).toMatch(/The user answers: Blue[^]*may have used the screen/);
  expect(pad.events()).toHaveLength(2);
  await run.approve();

  await last.reached;
  await run.cancel();
  expect(await run.result()).toMatchObject({ status: 'cancelled', steps: 3 });
  expect(outline(await run.history())).toEqual(['1 plan subtask:ok', '2 dom ask:ok', '3 dom click:ok']);
  expect(pad.events().slice(2)).toEqual([['click', [250, 320]]]);
  expect((await replay(run)).problems).toEqual([]);
});

test('a loop continues as new between subtasks, and loses no step and no report', async () => {
  const pad = await servePad();
  const hold = latch();
  const { run, requests } = await start(
    job(pad.url),
    planning([{ type: 'loop', task: 'Double {value}.', values: [1, 2, 3] }], async ({ text }) => {
      await hold.wait();
      return reply({ type: 'done', answer: 2 * Number(/Double (\d)/.exec(text)?.[1]) });
    }),
  );
  await hold.reached;
  // Signals that mean nothing make the history as long as sixty subtasks would, in less time.
  const workflow = await workflowOf(run);
  for (let sent = 0; sent < 1200; sent += 20)
    await Promise.all(Array.from({ length: 20 }, () => workflow.signal('reply')));
  hold.open();

  expect((await run.result()).status).toBe('completed');
  expect((await run.history()).map(({ index }) => index)).toEqual([1, 2, 3, 4, 5]);
  expect(requests.findLast(isPlanner)?.lastUserText).toContain(
    [1, 2, 3].map((value) => `Subtask "Double ${value}." completed: ${2 * value}`).join('\n'),
  );
  // Three subtasks, and the run in two parts.
  expect(await replay(run)).toMatchObject({ executions: 5, problems: [] });
});
