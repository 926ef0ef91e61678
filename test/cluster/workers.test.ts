import { execFileSync } from 'node:child_process';
import { existsSync, readFileSync, writeFileSync } from 'node:fs';
import { join } from 'node:path';
import { beforeAll, describe, expect, test } from 'vitest';
import { signal } from '../../bench/chaos/cluster.mjs';
import { keepLedger, ledgerJob, serveLedger } from '../support/ledger.js';
import { freePorts } from '../support/scratch.js';
import { DONE, latch, reply } from '../support/site.js';
import { askingJob, logOf, useCluster, type Worker } from './support.js';

const stage = useCluster();
const { cli, answerWith } = stage;
const WEB = ['--platform', 'web', '--sessions', '1'];
const start = (job: object) => stage.cluster.client.start(job);
const statusOf = (id: string) => expect.poll(() => stage.cluster.client.run(id).status());
const shownBy = (id: string) => expect.poll(async () => (await cli(['status', id, '--json'])).json);
const get = async (port: number, path: string) => {
  const response = await fetch(`http://127.0.0.1:${port}${path}`);
  return { status: response.status, text: await response.text() };
};
let agent: Worker;
let agentMetrics: number;

test('a queued run says which worker it waits for', async () => {
  const run = await start(askingJob('early'));
  expect((await run.status()).reason).toContain('Waiting for an agent worker');
  [agentMetrics] = await freePorts(1);
  agent = await stage.cluster.worker('agent', ['--agent', '--metrics', String(agentMetrics)]);
  await statusOf('early').toMatchObject({ status: 'queued', reason: 'Waiting for a web worker with a free seat.' });
  await run.cancel();
  expect((await run.result()).status).toBe('cancelled');
});

describe('with a web worker of one seat', () => {
  let web: Worker;
  let metrics: number;
  let health: number;
  beforeAll(async () => {
    [metrics, health] = await freePorts(2);
    web = await stage.cluster.worker('web', [...WEB, '--metrics', String(metrics), '--health', String(health)]);
    return () => web.end();
  });

  test('a second run waits for the seat, and gets it when the first is terminated', async () => {
    await start(askingJob('first'));
    await statusOf('first').toMatchObject({ status: 'waiting' });
    const second = await start(askingJob('second'));
    await statusOf('second').toMatchObject({ status: 'queued', reason: expect.stringContaining('free seat') });
    expect((await get(metrics, '/metrics')).text).toMatch(/^steadyhand_seats\{.*state="taken".*\} 1$/m);
    await (await stage.cluster.client.temporal()).client.workflow.getHandle('first').terminate('By hand');
    await statusOf('second').toMatchObject({ status: 'waiting' });
    expect(await web.runs()).toEqual(['second']);
    await shownBy('first').toMatchObject({ status: 'error', reason: expect.stringContaining('By hand') });
    await second.answer('Yes');
    expect((await second.result()).status).toBe('completed');
  });

  test('its name is refused to another worker, on its machine or on another', async () => {
    await Promise.all(
      ['web', 'elsewhere'].map((machine) =>
        expect(stage.worker('web', WEB, { machine })).rejects.toThrow('The name web is taken'),
      ),
    );
  });

  test('a restart with SIGTERM loses no session; logs and metrics tell of the run', async () => {
    const hold = latch();
    const site = await serveLedger();
    answerWith(async (request) => {
      if (request.lastUserText.includes('pay went through')) await hold.wait();
      return keepLedger(request);
    });
    const run = await start(ledgerJob(site.url, 'restarted'));
    await hold.reached;
    expect(await web.end('SIGTERM')).toBe(0);
    hold.open();
    await web.start();
    expect((await run.result()).status).toBe('completed');
    expect(site.hits('/file').map(({ body }) => body)).toEqual(['unsaved note']);
    expect(site.hits('/ledger')).toHaveLength(1);

    const told = () => logOf(agent, web).filter((line) => line.run === 'restarted');
    await expect.poll(told).toContainEqual(expect.objectContaining({ message: 'Run ended.', status: 'completed' }));
    expect(told().map(({ message }) => message)).toEqual(expect.arrayContaining(['Run began.', 'Session opened.']));
    const [ofAgent, ofWeb] = [(await get(agentMetrics, '/metrics')).text, (await get(metrics, '/metrics')).text];
    expect(ofAgent).toMatch(/^steadyhand_tokens_total\{.*kind="input".*\} [1-9]/m);
    expect(ofAgent).toMatch(/^temporal_workflow_completed/m);
    expect(ofWeb).toMatch(/^steadyhand_step_ms_count\{.*phase="settle".*\} [1-9]/m);
  });

  test('the health check names the part that does not answer', async () => {
    await expect.poll(() => get(health, '/')).toMatchObject({ status: 200 });
    signal(web.host(), 'SIGSTOP');
    const { status, text } = await get(health, '/').finally(() => signal(web.host(), 'SIGCONT'));
    expect([status, JSON.parse(text).host]).toEqual([503, 'No answer in 3 s.']);
  });

  test('a frozen browser that outlives its host is ended by the next', async () => {
    const run = await start(askingJob('stray'));
    await statusOf('stray').toMatchObject({ status: 'waiting' });
    const frozen = web.browser();
    signal(frozen, 'SIGSTOP');
    signal(web.host(), 'SIGKILL');
    await run.answer('Yes');
    expect((await run.result()).status).toBe('completed');
    expect(frozen).toBeDefined();
    expect(web.processes().map(({ pid }) => pid)).not.toContain(frozen);
  });

  test('a store that takes no more holds a run with the cause, and harms no earlier run', async () => {
    const before = await stage.cluster.client.run('restarted').history();
    const limit = (bytes: string) => execFileSync('prlimit', [`--pid=${agent.pid}`, `--fsize=${bytes}:`]);
    answerWith(() => reply(DONE));
    limit('100');
    const run = await start({ id: 'held', task: 'Nothing', model: 'openai/gpt-6-sol', verify: false });
    await shownBy('held')
      .toMatchObject({ reason: expect.stringContaining('file too large') })
      .finally(() => limit('unlimited'));
    expect((await run.result()).status).toBe('completed');
    expect(await stage.cluster.client.run('restarted').history()).toEqual(before);
  });

  test('a client with another store than the workers is told so', async () => {
    const job = stage.file(askingJob('astray'));
    const { code, stdout } = await cli(['start', '-f', job, '--wait'], { STEADYHAND_STORE: join(stage.folder, 'own') });
    expect([code, stdout]).toEqual([1, expect.stringContaining('must share one store')]);
  });

  test('drained, it finishes its run, takes no other, and exits', async () => {
    const held = await start(askingJob('last'));
    await statusOf('last').toMatchObject({ status: 'waiting' });
    const draining = cli(['drain', 'web', '--json']);
    await expect.poll(() => web.lines.join()).toContain('Draining');
    const late = await start(askingJob('late'));
    await statusOf('late').toMatchObject({ reason: expect.stringContaining('free seat') });
    await held.answer('Yes');
    expect((await draining).json).toEqual({ name: 'web', status: 'drained' });
    expect([await web.exited, (await held.result()).status]).toEqual([0, 'completed']);
    expect((await late.status()).status).toBe('queued');
    expect((await cli(['drain', 'nobody'])).code).toBe(2);

    // The name is free at once.
    await stage.worker('web', WEB, { machine: 'new' });
    await statusOf('late').toMatchObject({ status: 'waiting' });
    await late.cancel();
    await late.result();
  });
});

test('a platform worker with another store ends the run with that cause', async () => {
  await stage.worker('astray', WEB, { env: { STEADYHAND_STORE: join(stage.folder, 'other') } });
  const run = await start(askingJob('mismatch'));
  expect(await run.result()).toMatchObject({
    status: 'error',
    reason: expect.stringContaining('must share one store'),
  });
});

test('a machine that goes silent loses its run, and does not act when it is back', async () => {
  const flags = [...WEB, '--lost-after', '10'];
  const lost = await stage.worker('lost', flags);
  const hold = latch();
  const site = await serveLedger();
  answerWith(async (request) => {
    if (request.lastUserText.includes('button "Pay"')) await hold.wait();
    return keepLedger(request);
  });
  const run = await start(ledgerJob(site.url, 'moved'));
  await hold.reached;
  signal(lost.pid, 'SIGSTOP');
  hold.open();
  const other = await stage.worker('other', flags);
  await statusOf('moved').toMatchObject({ waiting: { kind: 'unknown' } });
  const ending = latch();
  answerWith(async () => (await ending.wait(), reply(DONE)));
  await run.approve();
  await ending.reached;
  expect([await other.runs(), site.hits('/ledger').map(({ cookie }) => cookie)]).toEqual([
    ['moved'],
    ['session=ops', ''],
  ]);

  signal(lost.pid, 'SIGCONT');
  await expect.poll(() => lost.sessions()).toEqual([]);
  ending.open();
  expect((await run.result()).status).toBe('completed');
  expect(site.hits('/pay')).toEqual([]);
});

test('desktop runs leave nothing behind however they end, and the reset runs after each', async () => {
  const count = Number(process.env.DESKTOP_RUNS ?? 3);
  const [resets, broken] = [join(stage.folder, 'resets'), join(stage.folder, 'broken')];
  const reset = `echo $STEADYHAND_DEVICE >> ${resets}; test ! -e ${broken} || { rm ${broken}; exit 1; }`;
  writeFileSync(broken, '');
  const desk = await stage.worker('desk', ['--platform', 'desktop', '--app', 'xterm', '--reset', reset]);
  const seen = new Set<number>();
  const endings: string[] = [];
  for (let number = 0; number < count; number++) {
    const run = await start(askingJob(`desk-${number}`, { platform: 'desktop' }));
    await statusOf(run.id).toMatchObject({ status: 'waiting' });
    expect(desk.processes().map(({ command }) => command)).toContainEqual(expect.stringContaining('Xvfb'));
    for (const { pid } of desk.processes()) if (pid !== desk.host()) seen.add(pid);
    if (number % 3 === 2) signal(desk.host(), 'SIGKILL');
    await (number % 3 === 0 ? run.answer('Yes') : run.cancel());
    endings.push((await run.result()).status);
  }
  expect(endings).toEqual(endings.map((_, number) => (number % 3 === 0 ? 'completed' : 'cancelled')));
  await expect.poll(() => desk.sessions()).toEqual([]);
  const isAlive = (pid: number) => existsSync(`/proc/${pid}`) && readFileSync(`/proc/${pid}/cmdline`).length > 0;
  await expect.poll(() => [...seen].filter(isAlive)).toEqual([]);
  expect(desk.temporaryFiles()).toEqual([]);
  // The first reset failed, and was run again.
  expect(readFileSync(resets, 'utf8')).toBe('virtual\n'.repeat(count + 1));
});
