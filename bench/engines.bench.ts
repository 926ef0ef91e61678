// npx vitest run --mode bench   times a step of every engine on every platform, through the library.
// It borrows the tests' scripted models and devices, so the phone and the VM are simulated ones.
import { expect, onTestFinished, test } from 'vitest';
import { PLATFORM_NAMES } from '../src/contract/platform.js';
import { startWorkers } from '../src/index.js';
import { dialectOf, findSpot, GROUNDER } from '../test/end-to-end/dialects.js';
import { useProduct } from '../test/support/product.js';
import { RIGS } from '../test/support/rigs/index.js';
import { serveModel } from '../test/support/site.js';
import { gaps, median } from './rig/scratch.mjs';

const STEPS = 6;
const ENGINES = [
  'dom',
  'openai-cua',
  'anthropic-cua toolset',
  'yutori',
  'ui-tars 1.5',
  'scalecua',
  'planner and grounder',
  'osworld pyautogui screenshot',
  'osworld pyautogui som',
  'operate percent',
];
const product = useProduct();
const stepMs: Record<string, Record<string, number | string>> = {};

test.each(PLATFORM_NAMES)('%s', { timeout: 600_000 }, async (platform) => {
  const rig = await RIGS[platform]();
  onTestFinished(() => rig.stop());
  let dialect = dialectOf('dom');
  let turns: number[] = [];
  const model = await serveModel((request) => {
    if (request.model === GROUNDER) return findSpot(request);
    const turn = turns.push(performance.now());
    // A different empty spot each time, or the run would end as stuck.
    const scale = dialect.space === 'fraction' ? 1000 : 1;
    return turn > STEPS
      ? dialect.done('Over.')
      : dialect.turn([dialect.click([(200 + 5 * turn) / scale, 400 / scale])], 'Again.');
  });
  Object.assign(process.env, model.env, rig.env);
  const client = await product.client();
  const workers = await startWorkers(client, {
    agent: true,
    platforms: [platform],
    devices: rig.address ? [rig.address] : [],
  });
  onTestFinished(() => workers.stop());
  for (const name of ENGINES) {
    [dialect, turns] = [dialectOf(name), []];
    const { status, reason } = await (
      await client.start({ task: 'Click', platform, url: rig.url, ...dialect.job })
    ).result();
    if (turns.length > 0) expect(status, `${name}: ${reason}`).toBe('completed');
    (stepMs[name] ??= {})[platform] = turns.length > 0 ? Math.round(median(gaps(turns))) : 'refused';
  }
  if (platform === PLATFORM_NAMES.at(-1)) console.table(stepMs);
});
