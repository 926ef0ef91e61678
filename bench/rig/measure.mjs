import { setTimeout as sleep } from 'node:timers/promises';
import { isStale, startModel } from './model.mjs';
import { cpuMs, memoryMb } from './processes.mjs';
import { RUNTIMES, steadyhandJob } from './runtimes.mjs';
import { gaps, inScratch, median } from './scratch.mjs';
import { BUTTON, startSite } from './site.mjs';

/** Gives `work` a site, a model that answers as told, and a scratch folder. */
export async function withRig({ answer, onClick }, work) {
  const [site, model] = await Promise.all([startSite(onClick), startModel(answer)]);
  try {
    return await inScratch(model.url, (scratch) => work(scratch, site));
  } finally {
    site.close();
    model.close();
  }
}

export async function until(test) {
  while (!test()) await sleep(20);
}

/** One runtime clicks through one page. A step is the time from one click to the next. */
export function clickThrough(name, query, clicks) {
  const requests = [];
  const cpu = [];
  let processes;
  const answer = (request) => RUNTIMES[name].reply(request.text, requests.push(request) > clicks);
  const onClick = (count) => (count === 1 || count === clicks - 1) && cpu.push(cpuMs(processes()));
  return withRig({ answer, onClick }, async (scratch, site) => {
    ({ processes } = scratch);
    const startedAt = Date.now();
    await RUNTIMES[name].start(scratch, `${site.url}?${query}`, clicks).done;
    if (site.clicks.length !== clicks)
      throw new Error(`${name} made ${site.clicks.length} clicks of ${clicks} on ?${query}`);
    const stale = await Promise.all(requests.slice(1, clicks).map((request, index) => isStale(request, index + 1)));
    return {
      stepMs: median(gaps(site.clicks.toSorted((a, b) => a - b))),
      cpuMs: (cpu[1] - cpu[0]) / (clicks - 2),
      stale: stale.filter(Boolean).length,
      coldMs: requests[0].at - startedAt,
    };
  });
}

export function recipeStep(query, clicks) {
  const steps = Array.from({ length: clicks }, () => ({
    type: 'click',
    target: { role: 'button', name: BUTTON.name },
  }));
  return withRig({}, async ({ steadyhand, file }, site) => {
    await steadyhand('run', '--recipe', file('recipe.json', steps), '--url', `${site.url}?${query}`).done;
    return median(gaps(site.clicks));
  });
}

export async function startWorker(steadyhand, ...args) {
  const worker = steadyhand('worker', ...args);
  await Promise.race([worker.done, until(() => worker.output().includes('ready'))]);
  return worker;
}

/** From typing `start` to the first model call, on a worker that has served a run. */
export function warmStart() {
  const calls = [];
  const answer = ({ text, at }) => (calls.push(at), RUNTIMES.steadyhand.reply(text, true));
  return withRig({ answer }, async ({ steadyhand, file }, site) => {
    await startWorker(steadyhand);
    const job = file('job.json', steadyhandJob(site.url, 0));
    await steadyhand('start', '-f', job, '--wait').done;
    const startedAt = Date.now();
    await steadyhand('start', '-f', job, '--wait').done;
    return calls[1] - startedAt;
  });
}

/** From typing `resume` to the next click, after `kill -9` during the fifth. */
export function resumeTime() {
  let command;
  let clicks = 0;
  const answer = ({ text }) => RUNTIMES.steadyhand.reply(text, clicks > 5);
  const onClick = (count) => (clicks = count) === 5 && command.child.kill('SIGKILL');
  return withRig({ answer, onClick }, async (scratch, site) => {
    command = RUNTIMES.steadyhand.start(scratch, site.url, 6);
    await command.done;
    const startedAt = Date.now();
    await scratch.steadyhand('resume', 'bench').done;
    return site.clicks[5] - startedAt;
  });
}

/** The memory of runs that have each made three clicks and wait for their model. Steadyhand's share one worker. */
export function memoryOf(name, runs) {
  let waiting = 0;
  const answer = ({ text }) =>
    /Tally: 3/.test(text) ? new Promise(() => waiting++) : RUNTIMES[name].reply(text, false);
  return withRig({ answer }, async (scratch, site) => {
    const { steadyhand, file, processes } = scratch;
    if (name === 'steadyhand') await startWorker(steadyhand, '--sessions', String(runs));
    for (let run = 1; run <= runs; run++) {
      if (name === 'steadyhand') await steadyhand('start', '-f', file('job.json', steadyhandJob(site.url, 9))).done;
      else RUNTIMES[name].start(scratch, site.url, 9);
      await until(() => waiting === run);
    }
    return memoryMb(processes());
  });
}
