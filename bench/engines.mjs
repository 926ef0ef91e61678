// node bench/engines.mjs [--steps 4] [--engines 'dom|tars'] [--platforms 'web|desktop']
// A step of every engine on every platform, through the built command: from one turn of the model to the next. Each step
// presses the button of the tests' form. It borrows their scripted models and devices, so the phone and the VM are
// simulated ones, whose own time is part of the figure. Needs what test/devices needs.
import { fileURLToPath } from 'node:url';
import { parseArgs } from 'node:util';
import { build } from 'esbuild';
import { centreOf } from '../dist/contract/geometry.js';
import { platformSchema } from '../dist/contract/platform.js';
import { platforms } from '../dist/platforms/registry.js';
import { startWorker } from './rig/measure.mjs';
import { gaps, inScratch, median } from './rig/scratch.mjs';
import { printHeader, printRow } from './rig/table.mjs';

const text = (value) => ({ type: 'string', default: value });
const { values } = parseArgs({ options: { steps: text('4'), engines: text(''), platforms: text('') } });
const steps = Number(values.steps);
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
].filter((name) => new RegExp(values.engines).test(name));

/** The tests are TypeScript. They are compiled in memory, against the built product. */
async function importFromTests(...paths) {
  const tests = new URL('../test/', import.meta.url);
  const built = (path) => new URL(path.replace(/^[./]+src/, '../dist'), import.meta.url).href;
  const outside = ({ path }) => ({ external: true, path: path[0] === '.' ? built(path) : import.meta.resolve(path) });
  const { outputFiles } = await build({
    stdin: { contents: paths.map((path) => `export * from './${path}';`).join(''), resolveDir: fileURLToPath(tests) },
    bundle: true,
    format: 'esm',
    write: false,
    define: { 'import.meta.dirname': JSON.stringify(fileURLToPath(new URL('support/rigs', tests))) },
    plugins: [{ name: 'outside', setup: (bundler) => bundler.onResolve({ filter: /^[^.]|^[./]+src\// }, outside) }],
  });
  return import(`data:text/javascript,${encodeURIComponent(outputFiles[0].text)}`);
}

const { aiming, dialectOf, findSpot, GROUNDER, refOf, RIGS, startModelServer } = await importFromTests(
  'end-to-end/dialects.ts',
  'support/model-server.ts',
  'support/rigs/index.ts',
);

/** Where the form's button is on a rig's screen, and the screen as the scripted models know one. */
async function survey({ platform: name, address, env, url }, folder) {
  process.env.STEADYHAND_HOME = folder;
  const platform = await platforms[name]();
  const device = await platform.open({ options: platformSchema.parse(name), address, env, folder, emit() {} });
  try {
    await device.start(url);
    const [[button], { size }] = [await device.find('button', 'Add'), await device.observe({})];
    const viewport = [size.width, size.height];
    const patched = viewport.map((side) => Math.round(side / 28) * 28);
    const { x, y } = centreOf(button.box);
    return { spot: [x, y], display: { viewport, scalecua: patched, 'ui-tars-1.5': patched } };
  } finally {
    await device.close();
    await platform.shutdown?.();
  }
}

let script;
const model = await startModelServer((request) => (request.model === GROUNDER ? findSpot : script)(request), {
  retain: false,
});

async function measure({ steadyhand, file }, { platform, url, tally }, { spot, display }, name) {
  if (name === 'yutori' && platform !== 'web') return '';
  const dialect = dialectOf(name);
  const press = (request) =>
    name === 'dom'
      ? { type: 'click', ref: refOf(request, 'button', 'Add') }
      : dialect.click(aiming(dialect, request, display)(spot).written);
  const turns = [];
  script = (request) =>
    turns.push(performance.now()) > steps ? dialect.done('Over.') : dialect.turn([press(request)], 'Again.');
  tally.presses.length = 0;
  const job = file('job.json', { task: 'Press Add.', platform, url, ...dialect.job });
  await steadyhand('start', '-f', job, '--wait').done;
  if (tally.presses.length !== steps)
    throw new Error(`${name} made ${tally.presses.length} presses of ${steps} on ${platform}`);
  return Math.round(median(gaps(turns)));
}

const columns = new Map();
try {
  for (const platform of Object.keys(RIGS).filter((name) => new RegExp(values.platforms).test(name))) {
    const rig = await RIGS[platform]();
    const column = [];
    await inScratch(model.url, async (scratch) => {
      Object.assign(scratch.env, model.env, rig.env);
      const screen = await survey(rig, scratch.folder);
      await startWorker(
        scratch.steadyhand,
        '--agent',
        '--platform',
        platform,
        ...(rig.address ? ['--device', rig.address] : []),
      );
      for (const name of ENGINES) column.push(await measure(scratch, rig, screen, name));
    }).finally(() => rig.stop());
    console.error(`${platform}: ${column.join(' ')}`);
    columns.set(platform, column);
  }
} finally {
  await model.close();
}
printHeader(['ms a step', ...columns.keys()]);
for (const [row, name] of ENGINES.entries()) printRow([name, ...[...columns.values()].map((column) => column[row])]);
