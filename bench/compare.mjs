// npm run bench [-- --rounds 3 --only steadyhand,stagehand --clicks 20]
// Steadyhand, through its built command with durability on, beside its peers. Needs Linux, and Node 24 for the peers.
import { execFileSync } from 'node:child_process';
import { existsSync } from 'node:fs';
import { cpus, loadavg } from 'node:os';
import { parseArgs } from 'node:util';
import { clickThrough, memoryOf, recipeStep, resumeTime, warmStart } from './rig/measure.mjs';
import { RUNTIMES } from './rig/runtimes.mjs';
import { median } from './rig/scratch.mjs';

const text = (value) => ({ type: 'string', default: value });
const { values } = parseArgs({
  options: { rounds: text('3'), clicks: text('20'), only: text(Object.keys(RUNTIMES).join()) },
});
const names = values.only.split(',');
const clicks = Number(values.clicks);
const PAGES = {
  light: ['', clicks],
  heavy: ['elements=5000', clicks],
  400: ['server=400', 6],
  1500: ['server=1500', 4],
};

const peers = new URL('peers', import.meta.url);
if (names.some((name) => name !== 'steadyhand') && !existsSync(new URL('peers/node_modules', import.meta.url))) {
  execFileSync('npm', ['ci', '--ignore-scripts'], { cwd: peers, stdio: ['ignore', 2, 2] });
}

// Rounds go through all runtimes in turn, so that a busy spell of the machine is shared among them.
const samples = {};
const note = (runtime, measure, value) => ((samples[runtime] ??= {})[measure] ??= []).push(value);
for (let round = 1; round <= Number(values.rounds); round++) {
  for (const name of names) {
    console.error(`Round ${round}: ${name}`);
    for (const [page, [query, count]] of Object.entries(PAGES)) {
      const { stepMs, cpuMs, stale, coldMs } = await clickThrough(name, query, count);
      note(name, `${page} ms`, stepMs);
      if (query.startsWith('server')) note(name, `${page} stale of ${count - 1}`, stale);
      else note(name, `${page} CPU ms`, cpuMs);
      if (page === 'light') note(name, 'cold ms', coldMs);
    }
    // Stagehand is the leanest peer, and like Steadyhand it sends the page's text, by which its runs are counted.
    if (name === 'steadyhand' || name === 'stagehand') note(name, '10 runs MB', await memoryOf(name, 10));
    if (name !== 'steadyhand') continue;
    note(name, 'recipe ms', await recipeStep('', clicks));
    note(name, 'warm ms', await warmStart());
    note(name, 'resume ms', await resumeTime());
  }
}

const mapValues = (object, change) =>
  Object.fromEntries(Object.entries(object).map(([key, value]) => [key, change(value, key)]));
const figures = mapValues(samples, (measures) =>
  mapValues(measures, (all, measure) => Math.round(measure.includes('stale') ? Math.max(...all) : median(all))),
);
const measures = [...new Set(Object.values(figures).flatMap(Object.keys))];
console.log(`${cpus().length} cores (${cpus()[0].model}), Node ${process.version}, load ${loadavg()[2].toFixed(1)}`);
console.table(
  Object.fromEntries(measures.map((measure) => [measure, mapValues(figures, (row) => row[measure] ?? '')])),
);

const { steadyhand: ours, playwright: _floor, ...rivals } = figures;
if (ours && Object.keys(rivals).length > 0) {
  const best = (measure) => Math.min(...Object.values(rivals).map((row) => row[measure] ?? Infinity));
  const targets = {
    'light ms': best('light ms') / 4,
    'heavy ms': best('heavy ms') / 4,
    '400 ms': 400 + 1.5 * ours['light ms'],
    '1500 ms': 1500 + 1.5 * ours['light ms'],
    'recipe ms': best('light ms') / 6,
    'cold ms': 1.25 * rivals.stagehand?.['cold ms'],
    'warm ms': best('cold ms') / 2,
    '10 runs MB': best('10 runs MB') / 2,
    'resume ms': 2000,
  };
  console.table(
    mapValues(targets, (most, measure) => ({
      ours: ours[measure],
      target: Math.round(most),
      met: ours[measure] <= most,
    })),
  );
}
