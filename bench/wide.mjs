// node bench/wide.mjs   times the command on ten times the usual: large pages, many runs at once, a full store.
import { join } from 'node:path';
import { jobSchema } from '../dist/contract/job.js';
import { blankResult } from '../dist/contract/result.js';
import { openStore } from '../dist/store/open.js';
import { clickThrough, recipeStep, withRig } from './rig/measure.mjs';
import { memoryMb } from './rig/processes.mjs';
import { RUNTIMES, steadyhandJob } from './rig/runtimes.mjs';
import { median } from './rig/scratch.mjs';

const show = (what, value, unit = 'ms') => console.log(`${what}: ${Math.round(value)} ${unit}`);

for (const query of ['elements=50000', 'frames=30']) {
  show(`a step with ${query}`, (await clickThrough('steadyhand', query, 12)).stepMs);
  show(`a recipe step with ${query}`, await recipeStep(query, 12));
}

const AT_ONCE = 50;
const CLICKS = 5;
let peakMb = 0;
let sample;
await withRig(
  {
    answer: ({ text }) => RUNTIMES.steadyhand.reply(text, text.includes(`Tally: ${CLICKS}`)),
    onClick: (count) => count % 25 === 0 && sample(),
  },
  async ({ steadyhand, file, processes }, site) => {
    sample = () => (peakMb = Math.max(peakMb, memoryMb(processes())));
    const rows = file('rows.jsonl', Array.from({ length: AT_ONCE }, (_, row) => `{"row": ${row}}\n`).join(''));
    const startedAt = Date.now();
    await steadyhand(
      'batch',
      '-f',
      file('job.json', steadyhandJob(site.url, CLICKS)),
      rows,
      '--concurrency',
      String(AT_ONCE),
    ).done;
    if (site.clicks.length !== AT_ONCE * CLICKS) throw new Error(`${site.clicks.length} clicks arrived`);
    show(`${AT_ONCE} runs of ${CLICKS + 1} steps at once`, Date.now() - startedAt);
    show('their peak memory', peakMb, 'MB');
  },
);

await withRig({}, async ({ steadyhand, folder }) => {
  const store = await openStore(join(folder, '.steadyhand', 'store'));
  const job = jobSchema.parse({ task: 'A stored run' });
  const keep = async (number) => {
    const run = store.run(`run-${number}`);
    await run.claim({
      version: 1,
      id: run.id,
      job,
      queue: 'steadyhand',
      createdAt: new Date(number * 1000).toISOString(),
    });
    await run.saveState({ result: { ...blankResult(run.id), status: number === 0 ? 'failed' : 'completed' } });
  };
  for (let first = 0; first < 10_000; first += 100)
    await Promise.all(Array.from({ length: 100 }, (_, offset) => keep(first + offset)));
  for (const command of [['--help'], ['status', 'run-7'], ['list'], ['list', '--status', 'failed']]) {
    const times = [];
    for (let round = 0; round < 3; round++) {
      const startedAt = Date.now();
      await steadyhand(...command).done;
      times.push(Date.now() - startedAt);
    }
    show(`${command.join(' ')}, with 10,000 runs stored`, median(times));
  }
});
