// Runs on a cluster under random faults: node bench/chaos.mjs [--runs N] [--seed N] [--only FAULT]... [--aim] [--logs FILE]
// It exits with 1 if a promise was broken. Build first.
import { availableParallelism } from 'node:os';
import { parseArgs } from 'node:util';
import { GENTLE, HARSH } from './chaos/faults.mjs';
import { chaos } from './chaos/run.mjs';

const { values } = parseArgs({
  options: {
    runs: { type: 'string', default: '200' },
    seed: { type: 'string', default: '1' },
    only: { type: 'string', multiple: true },
    aim: { type: 'boolean' },
    logs: { type: 'string' },
  },
});
const names = Object.keys({ ...GENTLE, ...HARSH });
const unknown = values.only?.find((name) => !names.includes(name));
if (unknown) throw new Error(`There is no fault "${unknown}". The faults are: ${names.join(', ')}`);
const chosen = (faults) => Object.keys(faults).filter((name) => values.only?.includes(name) ?? true);

function median(numbers) {
  const sorted = numbers.toSorted((a, b) => a - b);
  const middle = (sorted.length - 1) / 2;
  return ((sorted[Math.floor(middle)] + sorted[Math.ceil(middle)]) / 2).toFixed(1);
}

const { runs, struck, breaches, arrivals, modelFaults } = await chaos({
  runs: Number(values.runs),
  seed: Number(values.seed),
  gentle: chosen(GENTLE),
  harsh: chosen(HARSH),
  aim: values.aim,
  logs: values.logs,
  say: (line) => console.error(`${Math.round(performance.now() / 1000)} s  ${line}`),
});

console.log('| Fault | Times | Median recovery, s | Longest, s |\n| --- | --- | --- | --- |');
for (const name of names) {
  const times = struck.filter((fault) => fault.name === name).map(({ seconds }) => seconds);
  if (times.length > 0)
    console.log(`| ${name} | ${times.length} | ${median(times)} | ${Math.max(...times).toFixed(1)} |`);
}
const endings = {};
for (const { result } of runs) endings[result.status] = (endings[result.status] ?? 0) + 1;
const moved = runs.filter(
  ({ id }) => new Set(arrivals.flatMap(({ run, session }) => (run === id ? session : []))).size > 1,
);
console.log(`
Seed ${values.seed}, ${Math.round(performance.now() / 1000)} s, ${availableParallelism()} cores, median load ${median(struck.map(({ load }) => load))}
Endings: ${JSON.stringify(endings)}
Actions at the site: ${arrivals.length}. Faults of the model: ${JSON.stringify(modelFaults)}
Runs that waited on an unknown: ${runs.filter(({ unknowns }) => unknowns.size > 0).length}. Runs that acted in a second session: ${moved.length}
`);
for (const [what, found] of Object.entries(breaches)) console.log([`${found.length} ${what}`, ...found].join('\n  '));
process.exit(Object.values(breaches).flat().length > 0 ? 1 : 0);
