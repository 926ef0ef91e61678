import { expect, test, vi } from 'vitest';
import type { SeenRequest } from '../support/model-server.js';
import { useProduct } from '../support/product.js';
import { latch, serveModel } from '../support/site.js';
import { aiming, type Dialect, dialectOf, findSpot, GROUNDER } from './dialects.js';
import { CONTROLS, type Point, servePad } from './pad.js';
import { planning } from './planner.js';

// Each test has several runs and commands going at once.
vi.setConfig({ testTimeout: 360_000 });

const product = useProduct();

/** Types half a note, then the other half, and ends. It goes by the page, so a repeated call gets the same reply. */
async function writeNote(dialect: Dialect) {
  const pad = await servePad();
  const turnDue = () => [0, 1, 1, 2][pad.events().length];
  function answer(request: SeenRequest) {
    const click = (at: Point) => dialect.click(aiming(dialect, request)(at).written);
    return [
      dialect.turn([click(CONTROLS.Note), dialect.type('Before, ')], 'The first half.'),
      dialect.turn([dialect.type('and after.'), click(CONTROLS.Stamp)], 'The second half.'),
      dialect.done('Written.'),
    ][turnDue()];
  }
  function expectWrittenOnce() {
    const place = expect.any(Array);
    expect(pad.hits('/')).toHaveLength(1);
    expect(pad.events()).toEqual([
      ['click', place],
      ['text', 'Before, and after.'],
      ['click', place],
    ]);
  }
  return { dialect, pad, answer, expectWrittenOnce, hold: latch(), seen: [] as SeenRequest[] };
}

test('every engine goes on with its conversation whole after kill -9 of the worker', async () => {
  const names = ['dom', 'openai-cua', 'anthropic-cua toolset', 'yutori', 'ui-tars 1.5', 'scalecua'];
  const dialects = [...names, 'osworld pyautogui screenshot', 'operate percent'].map(dialectOf);
  const notes = await Promise.all(dialects.map(writeNote));
  const model = await serveModel(async (request) => {
    const note = notes[Number(/Write note (\d)/.exec(request.text)?.[1])];
    if (note.seen.push(request) === 2) await note.hold.wait();
    return note.answer(request);
  });
  const startWorker = () => product.start(['worker', '--sessions', String(notes.length)], model.env);
  const worker = startWorker();
  const client = await product.client();
  const runs = await Promise.all(
    notes.map(({ dialect, pad }, index) =>
      client.start({ ...dialect.job, task: `Write note ${index}.`, url: pad.url }),
    ),
  );
  await Promise.all(notes.map(({ hold }) => hold.reached));
  await worker.kill();
  startWorker();

  for (const [index, { dialect, seen, expectWrittenOnce }] of notes.entries()) {
    expect(await runs[index].result(), dialect.name).toMatchObject({
      status: 'completed',
      answer: 'Written.',
      steps: 3,
    });
    expectWrittenOnce();
    expect(seen[2].body, dialect.name).toEqual(seen[1].body);
    expect(JSON.stringify(seen.at(-1)?.body), dialect.name).toMatch(/The first half.*The second half/);
  }
  expect(model.rejections).toEqual([]);
});

test('a run that is killed in a grounding child or a subtask resumes inside it', async () => {
  const note = await writeNote(dialectOf('planner and grounder'));
  const subtask = await writeNote(dialectOf('anthropic-cua toolset'));
  const order = [{ type: 'navigate', task: 'Write the note.' }];
  const [grounding, conversing] = await Promise.all([
    serveModel(
      planning(order, async (request) => {
        if (request.model !== GROUNDER) return note.answer(request);
        if (note.seen.push(request) === 2) await note.hold.wait();
        return findSpot(request);
      }),
    ),
    serveModel(
      planning(order, async (request) => {
        if (subtask.seen.push(request) === 2) await subtask.hold.wait();
        return subtask.answer(request);
      }),
    ),
  ]);
  const cases = [
    { id: 'grounding', ...note, model: grounding, calls: 7 },
    { id: 'subtask', ...subtask, model: conversing, calls: 5 },
  ];
  await Promise.all(
    cases.map(async ({ id, dialect, pad, hold, model, seen, calls, expectWrittenOnce }) => {
      const job = product.file({ ...dialect.job, id, task: 'Leave a note.', url: pad.url, plan: true, verify: false });
      const command = product.start(['run', '-f', job], model.env);
      await hold.reached;
      await command.kill();
      const { json } = await product.cli(['resume', id, '--json'], model.env);
      expect(json).toMatchObject({ status: 'completed', answer: 'All done.', steps: 5, usage: { modelCalls: calls } });
      expectWrittenOnce();
      expect(seen[2].body).toEqual(seen[1].body);
      expect(model.rejections).toEqual([]);
    }),
  );
  expect((await product.cli(['verify', 'grounding', '--json'])).json).toMatchObject({ ok: true, executions: 2 });
});

test('a cancel of a run that was killed inside a subtask comes before its next action', async () => {
  const note = await writeNote(dialectOf('planner and grounder'));
  const model = await serveModel(
    planning([{ type: 'navigate', task: 'Write the note.' }], (request) =>
      request.model === GROUNDER ? note.hold.wait().then(() => findSpot(request)) : note.answer(request),
    ),
  );
  const job = product.file({ ...note.dialect.job, id: 'parked', task: 'Leave a note.', url: note.pad.url, plan: true });
  const command = product.start(['run', '-f', job], model.env);
  await note.hold.reached;
  expect((await command.kill()).stderr).toContain('scalecua engine');
  note.hold.open();
  expect((await product.cli(['cancel', 'parked', '--json'], model.env)).json.status).toBe('cancelled');
  expect(note.pad.events()).toEqual([]);
  expect(product.sessions()).toEqual([]);
});
