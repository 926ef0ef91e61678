import { existsSync, readdirSync, readFileSync, rmSync } from 'node:fs';
import { join } from 'node:path';
import fc from 'fast-check';
import sharp from 'sharp';
import { expect, test } from 'vitest';
import { drawActions } from '../../src/client/export/drawing.js';
import { useProduct } from '../support/product.js';
import { latch, serveSite } from '../support/site.js';
import { COLOURS, storeRun } from '../support/stored-run.js';
import { framesOf } from '../support/video.js';

const product = useProduct();
const at = (...names: string[]) => join(product.folder, ...names);
const linesOf = (path: string) =>
  readFileSync(path, 'utf8')
    .trimEnd()
    .split('\n')
    .map((line) => JSON.parse(line));
const near = (colour: number[]) => colour.map((part) => expect.closeTo(part, -2));
const ok = (action: object) => ({ ...action, outcome: 'ok' });

async function pixel(path: string, left: number, top: number) {
  return [...(await sharp(path).extract({ left, top, width: 1, height: 1 }).raw().toBuffer())];
}

async function stored(id: string, written?: Parameters<typeof storeRun>[2]) {
  const client = await product.client();
  await storeRun(client.store, id, written);
  return client.run(id);
}

const field = { role: 'textbox', name: 'City', value: 'Porto', box: { x: 180, y: 50, width: 40, height: 20 } };
const TEXT = 'a "b" <c>\n\\';
const steps = [
  {
    actions: [
      ok({ type: 'click', target: { x: 100, y: 150 }, count: 2 }),
      ok({ type: 'key', keys: 'Control+ArrowLeft' }),
    ],
  },
  {
    actions: [
      ok({ type: 'type', target: { ref: 'e1' }, text: TEXT, submit: true, element: field }),
      { type: 'click', target: { x: 1, y: 1 }, outcome: 'denied' },
    ],
  },
  {
    actions: [
      ok({ type: 'scroll', dx: 0, dy: 0.8, unit: 'page' }),
      ok({ type: 'navigate', url: 'https://shop.example/\nx' }),
    ],
  },
  {
    actions: [
      ok({ type: 'drag', from: { x: 40, y: 30 }, to: { x: 200, y: 30 } }),
      ok({ type: 'done', answer: 'Lisbon' }),
    ],
  },
];

test('scalecua has a list of calls for each step, and the screen before it', async () => {
  await stored('scale', { steps });
  const { json } = await product.cli(['export', 'scale', '--format', 'scalecua', '-o', 'out/scale', '--json']);
  const call = (name, parameters) => ({ name, parameters });
  expect(linesOf(join(json.path, 'action.jsonl'))).toEqual([
    [call('doubleClick', { x: 0.25, y: 0.5 }), call('hotkey', { args: ['ctrl', 'left'] })],
    [
      call('click', { x: 0.5, y: 0.2 }),
      call('hotkey', { args: ['ctrl', 'a'] }),
      call('write', { message: TEXT }),
      call('press', { keys: 'enter' }),
    ],
    [call('swipe', { direction: 'up', amount: 0.8 }), call('navigate', { url: 'https://shop.example/\nx' })],
    [
      call('moveTo', { x: 0.1, y: 0.1 }),
      call('dragTo', { x: 0.5, y: 0.1 }),
      call('response', { answer: 'Lisbon' }),
      call('terminate', { status: 'success' }),
    ],
  ]);
  expect(readdirSync(json.path).join(' ')).toBe(
    'action.jsonl draw_step-0.png draw_step-1.png draw_step-3.png step-0.png step-1.png step-2.png step-3.png',
  );
  expect(await sharp(join(json.path, 'step-1.png')).metadata()).toMatchObject({ format: 'png', width: 800 });
  expect(await pixel(join(json.path, 'step-1.png'), 400, 120)).toEqual(near(COLOURS[1]));
  expect(await pixel(join(json.path, 'draw_step-1.png'), 400, 120)).toEqual([255, 0, 0]);
  expect(await pixel(join(json.path, 'draw_step-1.png'), 2, 2)).toEqual(near(COLOURS[1]));
});

test('a cross is drawn on its point, anywhere on or off the screen', () => {
  const size = { width: 60, height: 40 };
  const part = fc.integer({ min: -40, max: 100 });
  const onPoint = (x, y) => {
    const data = Buffer.alloc(size.width * size.height * 3);
    drawActions({ ...size, data }, [ok({ type: 'click', target: { x, y } })], 1);
    const red = [...data.keys()].filter((byte) => data[byte] === 255).map((byte) => byte / 3);
    if (x >= 0 && x < size.width && y >= 0 && y < size.height) expect(red).toContain(y * size.width + x);
    // Nothing wraps round to the other side.
    expect(red.filter((place) => Math.abs((place % size.width) - x) > 11)).toEqual([]);
  };
  fc.assert(fc.property(part, part, onPoint), {
    seed: 7,
    numRuns: 60,
    examples: [
      [0, 0],
      [59, 39],
    ],
  });
});

test('osworld has a line for each action taken, and the screen after it', async () => {
  const folder = await (await stored('world', { steps })).export('osworld', at('world'));
  const lines = linesOf(join(folder, 'traj.jsonl'));
  expect(
    lines.map(({ step_num, action }) => [step_num, ...action.replace('import pyautogui\n', '').split('\n')]),
  ).toEqual([
    [1, 'pyautogui.click(100, 150, clicks=2)'],
    [1, 'pyautogui.hotkey("ctrl", "left")'],
    [
      2,
      'pyautogui.click(200, 60)',
      'pyautogui.hotkey("ctrl", "a")',
      String.raw`pyautogui.write("a \"b\" <c>\n\\")`,
      'pyautogui.press("enter")',
    ],
    [3, 'pyautogui.scroll(-2)'],
    [3, '# navigate https://shop.example/ x'],
    [4, 'pyautogui.moveTo(40, 30)', 'pyautogui.dragTo(200, 30, duration=1)'],
    [4, 'DONE'],
  ]);
  expect(lines.at(-1)).toEqual({
    step_num: 4,
    action_timestamp: '20300102@030405',
    action: 'DONE',
    response: 'A reply.',
    reward: 0,
    done: true,
    info: { done: true },
    screenshot_file: 'step_4_20300102@030405.png',
  });
  expect(await pixel(join(folder, lines[0].screenshot_file), 0, 0)).toEqual(near(COLOURS[1]));
});

test('with no recording, a video shows a step a second and then the last screen', async () => {
  const frames = framesOf(await (await stored('film', { steps })).export('video', at('film.mp4')));
  expect(frames.map(({ seconds }) => seconds).sort((a, b) => a - b)).toEqual([0, 1, 2, 3, 4]);
  expect(frames.map(({ colour }) => colour)).toEqual([0, 1, 2, 0, 1].map((place) => near(COLOURS[place])));
});

test('the recordings of several sessions are joined', async () => {
  const part = readFileSync(await (await stored('part', { steps: [{}] })).export('video', at('part.mp4')));
  const run = await stored('parts', {
    job: { record: true },
    files: [
      ['recording.mp4', part],
      ['recording.mp4', part],
    ],
  });
  expect(framesOf(await run.export('video', at('parts.mp4')))).toHaveLength(4);
});

test('the recording of `record: true` spans a killed worker', async () => {
  const held = latch();
  const page = (colour, next) => `<body style="background:${colour}"><a href="${next}">Next</a>`;
  const site = await serveSite({
    '/': page('#f00', '/green'),
    '/green': async () => (await held.wait(), page('#0f0', '/blue')),
    '/blue': page('#00f', '/'),
  });
  const next = { type: 'click', target: { role: 'link', name: 'Next' } };
  // Each page stays for some frames of the recording.
  const look = { type: 'wait', ms: 500 };
  const recipe = { version: 1, steps: [look, next, look, next, look, { type: 'done' }] };
  const first = product.start([
    'run',
    '-f',
    product.file({ id: 'filmed', task: 'Walk', url: site.url, record: true, recipe }),
  ]);
  await held.reached;
  await first.kill();
  held.open();
  const { json } = await product.cli(['resume', 'filmed', '--json']);
  expect(json).toMatchObject({ status: 'completed', files: [{ name: 'recording.mp4' }] });
  const run = (await product.client()).run('filmed');
  const path = await run.export('video', at('filmed.mp4'));
  expect(readFileSync(path).equals(readFileSync(json.files[0].path))).toBe(true);
  const colours = framesOf(path).map(({ colour }) => colour.map((part) => Number(part > 128)).join(''));
  expect([...new Set(colours)].filter((colour) => colour !== '111')).toEqual(['100', '010', '001']);
  expect(readdirSync(await run.export('osworld', at('filmed')))).toContain('recording.mp4');
});

test('an export that cannot be made names the cause and spoils nothing', async () => {
  const run = await stored('spoilt', { steps });
  const kept = product.file('kept', 'kept.mp4');
  await run.export('scalecua', at('twice'));
  await expect(run.export('scalecua', at('twice'))).rejects.toThrow('action.jsonl exists');
  await expect(run.export('html', product.folder)).rejects.toThrow('is not a file');
  await expect(run.export('osworld', kept)).rejects.toThrow('cannot be made');
  await expect((await stored('empty')).export('video', kept)).rejects.toThrow('has no screenshots');
  const noFfmpeg = await product.cli(['export', 'spoilt', '--format', 'video', '-o', kept], { PATH: product.folder });
  expect(noFfmpeg).toMatchObject({ code: 2, stderr: expect.stringContaining('needs ffmpeg') });
  rmSync(run.locate((await run.history())[2].screenshot));
  for (const format of ['video', 'html'] as const)
    await expect(run.export(format, kept)).rejects.toThrow(/has no \w+\.jpeg/);
  expect(readFileSync(kept, 'utf8')).toBe('kept');
  expect(readdirSync(product.folder).filter((name) => name.endsWith('.tmp'))).toEqual([]);
  expect(await product.cli(['export', 'absent', '-o', 'absent.html'])).toMatchObject({ code: 2 });
  expect(existsSync(at('absent.html'))).toBe(false);
});
