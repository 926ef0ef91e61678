import { mkdtempSync, rmSync, writeFileSync } from 'node:fs';
import { tmpdir } from 'node:os';
import { join } from 'node:path';
import sharp from 'sharp';
import { jobSchema } from '../../src/contract/job.js';
import { blankResult } from '../../src/contract/result.js';
import type { RunResult } from '../../src/contract/run.js';
import type { Step } from '../../src/contract/step.js';
import { NO_USAGE } from '../../src/contract/usage.js';
import type { Store } from '../../src/store/store.js';

const SIZE = { width: 400, height: 300 };
/** Step N is decided on the Nth of these, and leads to the next. */
export const COLOURS = [
  [255, 255, 255],
  [0, 160, 0],
  [0, 0, 200],
];

interface Written {
  steps?: Partial<Step>[];
  job?: object;
  result?: Partial<RunResult>;
  /** Names and contents. */
  files?: [string, string | Buffer][];
  /** The text of every reply of the model. */
  reply?: string;
}

/** Puts an ended run into a store. Its screenshots have twice the pixels of its points' space. */
export async function storeRun(
  store: Store,
  id: string,
  { steps = [], job, result, files = [], reply = 'A reply.' }: Written = {},
) {
  const run = store.run(id);
  const record = { id, job: jobSchema.parse({ task: `The task of ${id}`, ...job }), queue: 'steadyhand' };
  await run.claim({ version: 1, ...record, createdAt: new Date().toISOString() });
  const screens = await Promise.all(
    COLOURS.map(async ([r, g, b]) => {
      const create = { width: 800, height: 600, channels: 3, background: { r, g, b } } as const;
      return run.putBlob(await sharp({ create }).jpeg().toBuffer(), 'jpeg');
    }),
  );
  const elements = [{ ref: 'e1', role: 'button', name: reply, box: { x: 10, y: 10, width: 80, height: 20 } }];
  const observation = await run.putJson({ version: 1, size: SIZE, elements });
  const replied = await run.putJson({ version: 1, message: { role: 'assistant', text: reply }, raw: { reply } });
  for (const [place, step] of steps.entries()) {
    await run.saveStep({
      version: 1,
      index: place + 1,
      at: '2030-01-02T03:04:05.678Z',
      engine: 'dom',
      model: 'openai/scripted',
      thought: `Thought ${place + 1}`,
      actions: [{ type: 'click', target: { x: 100, y: 150 }, outcome: 'ok' }],
      notes: [],
      calls: [{ purpose: 'turn', model: 'openai/scripted', usage: NO_USAGE, ms: 5, attempts: 1, reply: replied }],
      usage: NO_USAGE,
      total: NO_USAGE,
      timing: { predict: 5, act: 4, settle: 3, observe: 2 },
      size: SIZE,
      observation,
      screenshot: screens[place % 3],
      screenshotAfter: screens[(place + 1) % 3],
      reply: replied,
      ...step,
    });
  }
  const folder = mkdtempSync(join(tmpdir(), 'steadyhand-test-'));
  const saved = await Promise.all(
    files.map(([name, content], slot) => {
      const path = join(folder, String(slot));
      writeFileSync(path, content);
      return run.saveFile(String(slot), { name, path, bytes: Buffer.byteLength(content) });
    }),
  );
  rmSync(folder, { recursive: true });
  await run.saveStateInOrder(
    { result: { ...blankResult(id), status: 'completed', steps: steps.length, files: saved, ...result } },
    1,
  );
  return run;
}
