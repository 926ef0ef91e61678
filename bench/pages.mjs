// node bench/pages.mjs [--steps 10] [--only frames]
// A step on large and busy pages, through the built command: from one model call to the next. Needs Linux.
import { parseArgs } from 'node:util';
import { PAGES, startPages, TYPED } from './pages/site.mjs';
import { startWorker } from './rig/measure.mjs';
import { isStale, startModel } from './rig/model.mjs';
import { cpuMs } from './rig/processes.mjs';
import { RUNTIMES, steadyhandJob } from './rig/runtimes.mjs';
import { gaps, inScratch, median } from './rig/scratch.mjs';
import { BUTTON, VIEWPORT } from './rig/site.mjs';
import { printHeader, printRow } from './rig/table.mjs';

const { values } = parseArgs({
  options: { steps: { type: 'string', default: '10' }, only: { type: 'string', default: '' } },
});
const steps = Number(values.steps);

const press = `click(start_box='(${Math.round((1000 * BUTTON.x) / VIEWPORT.width)},${Math.round((1000 * BUTTON.y) / VIEWPORT.height)})')`;
const tars = (...calls) => `Thought: One more.\nAction: ${calls.join('\n\n')}`;
const ENGINES = {
  dom: {
    engine: 'dom',
    click: (text) => RUNTIMES.steadyhand.reply(text, false),
    type(text, step) {
      const ref = new RegExp(`textbox "Field ${step}" \\[ref=(\\w+)`).exec(text)?.[1];
      return JSON.stringify({ thought: 'One more.', actions: [{ type: 'type', ref, text: TYPED }] });
    },
    done: (text) => RUNTIMES.steadyhand.reply(text, true),
  },
  'ui-tars': {
    engine: { name: 'ui-tars', version: '1.0' },
    click: () => tars(press),
    type: (_, step) => tars(...(step === 0 ? [press] : []), "hotkey(key='tab')", `type(content='${TYPED}')`),
    done: () => tars("finished(content='Over.')"),
  },
};

const site = await startPages();
let answer;
const model = await startModel((request) => answer(request));

async function measure({ steadyhand, file, processes }, page, { engine, click, type, done }) {
  const isForm = page.startsWith('form');
  const requests = [];
  const cpu = [];
  answer = (request) => {
    const step = requests.push(request) - 1;
    if (step === 1 || step === steps) cpu.push(cpuMs(processes()));
    return (step >= steps ? done : isForm ? type : click)(request.text, step);
  };
  const job = file('job.json', { ...steadyhandJob(site.urlOf(page), steps), engine });
  await steadyhand('start', '-f', job, '--wait').done;
  // Without refs, the way into the form is through the button, which counts too.
  const ahead = isForm && engine !== 'dom' ? 1 : 0;
  const stale = await Promise.all(requests.slice(1).map((request, step) => isStale(request, step + 1 + ahead)));
  return {
    stepMs: median(gaps(requests.map(({ at }) => at))),
    cpuMs: Math.round((cpu[1] - cpu[0]) / (steps - 1)),
    stale: stale.filter(Boolean).length,
  };
}

printHeader(['ms', ...Object.keys(ENGINES).flatMap((name) => [`\`${name}\` step`, 'its CPU time']), 'Stale looks']);
try {
  await inScratch(model.url, async (scratch) => {
    await startWorker(scratch.steadyhand);
    for (const page of Object.keys(PAGES).filter((name) => new RegExp(values.only).test(name))) {
      const runs = [];
      for (const engine of Object.values(ENGINES)) runs.push(await measure(scratch, page, engine));
      const stale = runs.reduce((sum, run) => sum + run.stale, 0);
      printRow([page, ...runs.flatMap((run) => [run.stepMs, run.cpuMs]), `${stale} of ${runs.length * steps}`]);
    }
  });
} finally {
  site.close();
  model.close();
}
