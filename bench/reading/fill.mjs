// Fills a store with made-up runs, through the calls that a worker makes.
import sharp from 'sharp';
import { LOGIN, startPortal } from '../../demo/portal.mjs';
import { jobSchema } from '../../dist/contract/job.js';
import { blankResult } from '../../dist/contract/result.js';
import { NO_USAGE } from '../../dist/contract/usage.js';

export const RUN = 'long';
const SIZE = { width: 1280, height: 720 };

/** Gives each step a screenshot of its own: the demo portal's pages, one under another, scrolled on each time. */
export async function scrolledScreens(page) {
  const portal = await startPortal();
  await page.request.post(`${portal.url}/login`, { form: LOGIN });
  const screens = [];
  for (const path of ['/invoices', '/invoices/1001', '/invoices?page=2', '/login']) {
    await page.goto(portal.url + path);
    screens.push(
      await sharp(await page.screenshot())
        .removeAlpha()
        .raw()
        .toBuffer(),
    );
  }
  await portal.close();
  const strip = Buffer.concat(screens);
  const line = SIZE.width * 3;
  return (index) => {
    const top = (index * 137) % (SIZE.height * (screens.length - 1));
    const pixels = strip.subarray(top * line, (top + SIZE.height) * line);
    return sharp(pixels, { raw: { ...SIZE, channels: 3 } })
      .jpeg({ optimiseCoding: false })
      .toBuffer();
  };
}

async function addRun(store, id, result) {
  const job = jobSchema.parse({ task: `Approve the invoice of ${id} and report its total.`, model: 'openai/scripted' });
  const run = store.run(id);
  await run.claim({ job: { ...job, id }, queue: 'steadyhand' });
  await run.saveStateInOrder({ result: { ...blankResult(id), ...result } }, 1);
  return run;
}

/** One run in 200 has failed, and one waits. The newest, `RUN`, has the steps. */
export async function fillStore(store, { runs, steps }, screenAt) {
  const statusOf = (number) => (number === 1 ? 'waiting' : number % 200 === 2 ? 'failed' : 'completed');
  for (let first = 1; first < runs; first += 100) {
    const numbers = Array.from({ length: Math.min(100, runs - first) }, (_, offset) => first + offset);
    await Promise.all(numbers.map((number) => addRun(store, `row-${number}`, { status: statusOf(number) })));
  }
  const run = await addRun(store, RUN, { status: 'completed', steps });
  const screens = await Promise.all(
    Array.from({ length: steps + 1 }, async (_, index) => run.putBlob(await screenAt(index), 'jpeg')),
  );
  for (let index = 1; index <= steps; index++) {
    await run.saveStep({
      version: 1,
      index,
      at: new Date().toISOString(),
      engine: 'dom',
      model: null,
      thought: 'Open the next invoice.',
      size: SIZE,
      notes: [],
      calls: [],
      usage: NO_USAGE,
      total: NO_USAGE,
      reply: null,
      screenshot: screens[index - 1],
      screenshotAfter: screens[index],
      actions: [{ type: 'click', target: { x: 100 + index, y: 360 }, outcome: 'ok' }],
      timing: { predict: 900, act: 20, settle: 50, observe: 40 },
      observation: await run.putJson({ version: 1, size: SIZE, title: String(index) }),
    });
  }
}
