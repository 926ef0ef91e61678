// What must hold after the faults. Each check returns its breaches, in words.
import { Worker } from '@temporalio/worker';
import { installRuntime, WORKFLOWS } from '../../dist/workers/runtime.js';
import { until } from '../../test/support/loopback.mjs';
import { signal } from './cluster.mjs';
import { ENTRIES } from './world.mjs';

const arrivalsOf = (site, id) => site.arrivals.filter(({ run }) => run === id);

export function duplicates(site, runs) {
  return runs.flatMap(({ id }) =>
    ENTRIES.flatMap((entry) => {
      const { length } = arrivalsOf(site, id).filter((arrival) => arrival.entry === entry);
      return length > 1 ? `${id}: entry ${entry} arrived ${length} times` : [];
    }),
  );
}

/** A run may move to a new session, but nothing may come from the old one once the new one has acted. */
export function rivalSessions(site, runs) {
  return runs.flatMap(({ id }) => {
    const sessions = arrivalsOf(site, id).map(({ session }) => Number(session));
    return sessions.some((session, index) => session < sessions[index - 1]) ? `${id}: sessions ${sessions.join()}` : [];
  });
}

export function wrongEndings(runs) {
  return runs.flatMap(({ id, result, unknowns, isGentle, endedAs }) => {
    if (isGentle && unknowns.size > 0) return `${id}: an outcome was unknown, though no screen was lost`;
    return ['completed', endedAs].includes(result.status) ? [] : `${id}: ${result.status}: ${result.reason}`;
  });
}

/** The steps must all be there, with their screenshots, and agree with what the site received. */
export async function brokenHistories(client, site, runs) {
  const breaches = [];
  for (const { id, result, endedAs } of runs) {
    const run = client.run(id);
    const steps = await run.history();
    if (steps.length !== result.steps || steps.some(({ index }, place) => index !== place + 1))
      breaches.push(`${id}: has steps ${steps.map(({ index }) => index).join()} of ${result.steps}`);
    await Promise.all(
      steps.flatMap(({ screenshot, reply }) => [screenshot, reply].filter(Boolean).map((blob) => run.blob(blob))),
    ).catch((error) => breaches.push(`${id}: ${error.message}`));
    // A terminated run cannot record the step that it was in.
    for (const entry of endedAs === 'error' ? [] : ENTRIES) {
      const outcomes = steps
        .filter(({ thought }) => thought === `Next is ${entry}.`)
        .flatMap(({ actions }) => actions.filter(({ type }) => type === 'click').map(({ outcome }) => outcome));
      const hasArrived = arrivalsOf(site, id).some((arrival) => arrival.entry === entry);
      if (!outcomes.includes('unknown') && hasArrived !== outcomes.includes('ok'))
        breaches.push(
          `${id}: entry ${entry} ${hasArrived ? 'arrived' : 'never arrived'}, but is recorded as ${outcomes.join()}`,
        );
    }
  }
  return breaches;
}

export async function failedReplays(client, runs) {
  const { workflow } = (await client.temporal()).client;
  async function* histories() {
    for (const { id } of runs) yield { workflowId: id, history: await workflow.getHandle(id).fetchHistory() };
  }
  installRuntime(() => {});
  const breaches = [];
  const { workflowBundle } = WORKFLOWS;
  for await (const { workflowId, error } of Worker.runReplayHistories({ workflowBundle }, histories()))
    if (error) breaches.push(`${workflowId}: ${error.message}`);
  return breaches;
}

/** Stops the workers. A host then exits by itself if it holds no device; `hurry` sends it SIGTERM instead. */
export async function leftovers(workers, { hurry }) {
  const remains = (list) => workers.flatMap((worker) => list(worker).map((what) => `${worker.name}: ${what}`));
  const lasting = (list) =>
    until('the end', () => remains(list).length === 0, 90_000).then(
      () => [],
      () => remains(list),
    );
  const sessions = await lasting((worker) => worker.sessions());
  await Promise.all(workers.map((worker) => worker.end('SIGTERM')));
  if (hurry) for (const worker of workers) signal(worker.host(), 'SIGTERM');
  const processes = await lasting((worker) => worker.processes().map(({ command }) => command.slice(0, 80)));
  return [...sessions, ...processes, ...remains((worker) => worker.temporaryFiles())];
}
