// node bench/long-run.mjs [STEPS] [ELEMENTS]   shows whether step time, request size and memory stay flat.
import { countTokens } from 'gpt-tokenizer';
import { withRig } from './rig/measure.mjs';
import { memoryMb } from './rig/processes.mjs';
import { RUNTIMES } from './rig/runtimes.mjs';
import { gaps, median } from './rig/scratch.mjs';

const [steps = 1000, elements = 5000] = process.argv.slice(2).map(Number);
const MARKS = [0.05, 0.25, 0.5, 0.75, 1].map((share) => Math.round(share * steps));
const rows = {};
let calls = 0;
let processes;

function answer({ text }) {
  if (MARKS.includes(++calls)) rows[calls] = { text, 'memory MB': memoryMb(processes()) };
  return RUNTIMES.steadyhand.reply(text, calls === steps);
}

await withRig({ answer }, async (scratch, site) => {
  ({ processes } = scratch);
  await RUNTIMES.steadyhand.start(scratch, `${site.url}?elements=${elements}`, steps).done;
  if (site.clicks.length !== steps - 1) throw new Error(`${site.clicks.length} clicks arrived`);
  const stepMs = (step) => Math.round(median(gaps(site.clicks).slice(Math.max(0, step - 40), step)));
  console.table(
    Object.entries(rows).map(([step, { text, ...row }]) => ({
      step: Number(step),
      'step ms': stepMs(step),
      'text tokens': countTokens(text),
      ...row,
    })),
  );

  await scratch.steadyhand('stop').done;
  for (const command of [
    ['history', 'bench', '--json'],
    ['export', 'bench', '--format', 'html', '-o', 'run.html'],
    ['verify', 'bench'],
  ]) {
    const startedAt = Date.now();
    await scratch.steadyhand(...command).done;
    console.log(`${command.join(' ')}: ${Date.now() - startedAt} ms`);
  }
});
