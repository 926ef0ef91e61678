import { loadavg } from 'node:os';
import { setTimeout as sleep } from 'node:timers/promises';
import { hasEnded } from '../../dist/contract/run.js';
import { until } from '../../test/support/loopback.mjs';
import * as checks from './checks.mjs';
import { startCluster } from './cluster.mjs';
import { GENTLE, HARSH, LOST_AFTER_SECONDS } from './faults.mjs';
import { bookingJob, seeded, startModel, startSite } from './world.mjs';

const FAULTS = { ...GENTLE, ...HARSH };
const ILL_REQUESTS = 0.06;
/** With no run ending for this long, the runs that are open count as stuck. */
const PATIENCE_MS = 300_000;

/** The runs of one phase. It keeps a few more open than there are seats, and stands in for the person on call. */
class Traffic {
  runs = [];
  isOver = false;

  constructor(stage, count, isGentle) {
    Object.assign(this, stage, { count, isGentle });
  }

  get open() {
    return this.runs.filter(({ result }) => !hasEnded(result.status));
  }

  async flow() {
    const { client } = this.cluster;
    let endedAt = Date.now();
    while ((this.runs.length < this.count || this.open.length > 0) && Date.now() - endedAt < PATIENCE_MS) {
      // Temporal may be down, in which case the next round tries again.
      while (this.runs.length < this.count && this.open.length < this.seats + 2) {
        const id = `${this.isGentle ? 'gentle' : 'harsh'}-${this.runs.length + 1}`;
        if (!(await client.start(bookingJob(this.site, id)).catch(() => false))) break;
        this.runs.push({ id, isGentle: this.isGentle, unknowns: new Set(), result: { status: 'queued' } });
      }
      const { length } = this.open;
      await Promise.allSettled(this.open.map((run) => this.tend(run)));
      if (this.open.length < length) endedAt = Date.now();
      await sleep(500);
    }
    this.isOver = true;
  }

  async tend(run) {
    const handle = this.cluster.client.run(run.id);
    run.result = await (run.endedAs ? handle.diagnose() : handle.status());
    const { waiting } = run.result;
    if (waiting?.kind !== 'unknown' || run.unknowns.has(waiting.id)) return;
    const [step] = await handle.history({ from: waiting.step, limit: 1 });
    const entry = Number(/\d/.exec(step.thought)[0]) - (waiting.action.type === 'click' ? 0 : 1);
    await handle.approve({ request: waiting.id, reason: `Entry ${entry} is dealt with.` });
    run.unknowns.add(waiting.id);
  }

  async victim(run) {
    const { workflow } = (await this.cluster.client.temporal()).client;
    const end = (status, how) => () => {
      run.endedAs = status;
      return how(workflow.getHandle(run.id)).catch(() => {});
    };
    return {
      cancel: end('cancelled', (handle) => handle.cancel()),
      terminate: end('error', (handle) => handle.terminate()),
    };
  }

  /** Resolves once the fault is over. */
  async strike(name, { random, longestMs, agents, webs, aim }) {
    const pick = (list, roll) => list[Math.floor(roll * list.length)];
    // Always the same number of rolls, so that the seed alone decides what strikes and for how long.
    const [worker, lasts, run] = [random(), random(), random()];
    const working = this.open.filter(({ result }) => result.status === 'running');
    const held = aim ? await Promise.all(webs.map((web) => web.runs())) : [];
    // Runs do not wait for a lost machine to come back.
    const recovery = name.startsWith('machine away') ? this.recovery(working) : undefined;
    await FAULTS[name]({
      ...this.cluster,
      agent: pick(agents, worker),
      web: webs[held.findIndex((runs) => runs.includes(this.site.arrivals.at(-1).run))] ?? pick(webs, worker),
      victim: working.length > 0 ? await this.victim(pick(working, run)) : undefined,
      awhile: () => sleep(longestMs * (0.2 + 0.8 * lasts)),
    });
    return { recovery: recovery ?? this.recovery(working) };
  }

  /** The seconds until each of the runs has asked the model again, or has ended. */
  async recovery(runs) {
    const from = Date.now();
    const goesOn = ({ id, result }) => hasEnded(result.status) || this.model.askedAt.get(id) > from;
    await until('the runs to go on', () => this.isOver || runs.every(goesOn), PATIENCE_MS * 2);
    return (Date.now() - from) / 1000;
  }
}

/** Every fault once in a random order, then again in another. */
function* shuffled(names, random) {
  while (names.length > 0) {
    const left = [...names];
    while (left.length > 0) yield left.splice(Math.floor(random() * left.length), 1)[0];
  }
}

async function phase(stage, count, names, isGentle) {
  const traffic = new Traffic(stage, count, isGentle);
  const flowing = traffic.flow();
  const { random, struck, site, say } = stage;
  const recoveries = [];
  for (const name of shuffled(names, random)) {
    // Strike just as an entry reaches the site.
    const { length } = site.arrivals;
    await until('an entry', () => traffic.isOver || site.arrivals.length > length, PATIENCE_MS * 2);
    if (traffic.isOver) break;
    const { recovery } = await traffic.strike(name, stage);
    const recovered = recovery.then((seconds) => {
      struck.push({ name, seconds, load: loadavg()[0] });
      say(`${name}: ${seconds.toFixed(1)} s; ${traffic.runs.length - traffic.open.length} of ${count} runs have ended`);
    });
    recoveries.push(recovered);
    // Now and then the next fault comes before the runs have got over this one.
    if (random() > 0.25) await recovered;
  }
  await Promise.all([flowing, ...recoveries]);
  return traffic.runs;
}

/**
 * Half of the runs meet the `gentle` faults, and the others the `harsh` ones.
 * With `aim`, the web worker that is struck is the one whose action is at the site, so that a few faults are enough.
 */
export async function chaos({
  runs: count = 200,
  seed = 1,
  sessions = 4,
  longestMs = 10_000,
  gentle = Object.keys(GENTLE),
  harsh = Object.keys(HARSH),
  hurry = false,
  aim = false,
  logs,
  say = () => {},
}) {
  const [site, model] = await Promise.all([startSite(seeded(seed + 1)), startModel(seeded(seed + 2), ILL_REQUESTS)]);
  const cluster = await startCluster({ s3: true, env: model.env, logs });
  try {
    const web = ['--platform', 'web', '--sessions', String(sessions), '--lost-after', String(LOST_AFTER_SECONDS)];
    const [agents, webs] = await Promise.all([
      Promise.all(['agent-1', 'agent-2'].map((name) => cluster.worker(name, ['--agent']))),
      Promise.all(['web-1', 'web-2'].map((name) => cluster.worker(name, web))),
    ]);
    const struck = [];
    const stage = { cluster, site, model, agents, webs, struck, longestMs, aim, say, seats: sessions * 2 };
    const half = Math.ceil(count / 2);
    const runs = [
      ...(await phase({ ...stage, random: seeded(seed + 3) }, half, gentle, true)),
      ...(await phase({ ...stage, random: seeded(seed + 4) }, count - half, harsh, false)),
    ];
    // First, so that whatever is still to arrive has arrived, and whatever is still to be written has been.
    const left = await checks.leftovers(cluster.workers, { hurry });
    for (const run of runs) run.result = await cluster.client.run(run.id).status();
    const breaches = {
      'actions that arrived twice': checks.duplicates(site, runs),
      'runs with two sessions acting': checks.rivalSessions(site, runs),
      'runs that ended wrongly or not at all': checks.wrongEndings(runs),
      'histories that are not whole': await checks.brokenHistories(cluster.client, site, runs),
      'histories that do not replay': await checks.failedReplays(cluster.client, runs),
      'sessions, processes and temporary files left': left,
    };
    return { runs, struck, breaches, arrivals: site.arrivals, modelFaults: model.faults };
  } finally {
    await cluster.close();
    site.close();
    model.close();
  }
}
