// Each fault strikes, lasts and is mended. It is given the cluster, one worker of each role, and how long to last.
import { setTimeout as sleep } from 'node:timers/promises';
import { signal } from './cluster.mjs';

export const LOST_AFTER_SECONDS = 90;

async function freeze(pids, wait) {
  for (const pid of pids) signal(pid, 'SIGSTOP');
  await wait();
  for (const pid of pids) signal(pid, 'SIGCONT');
}

async function restart(program, name, wait) {
  await program.end(name);
  await wait?.();
  await program.start();
}

const everythingOn = (worker) => [worker.pid, ...worker.processes().map(({ pid }) => pid)];

/** No screen is lost to these, so every run must complete. */
export const GENTLE = {
  'agent worker killed': ({ agent }) => restart(agent, 'SIGKILL'),
  'web worker killed': ({ web }) => restart(web, 'SIGKILL'),
  'web worker given SIGTERM': ({ web }) => restart(web, 'SIGTERM'),
  'Temporal killed': ({ server, awhile }) => restart(server, 'SIGKILL', awhile),
  'agent worker frozen': ({ agent, awhile }) => freeze([agent.pid], awhile),
  'web worker frozen': ({ web, awhile }) => freeze([web.pid], awhile),
  'Temporal frozen': ({ server, awhile }) => freeze([server.pid], awhile),
  'store frozen': ({ store, awhile }) => freeze([store.pid], awhile),
  async 'store unreachable'({ store, awhile }) {
    store.door.setOpen(false);
    await awhile();
    store.door.setOpen(true);
  },
};

export const HARSH = {
  'host killed': ({ web }) => signal(web.host(), 'SIGKILL'),
  'browser killed': ({ web }) => signal(web.browser(), 'SIGKILL'),
  'host frozen': ({ web, awhile }) => freeze([web.host()], awhile),
  'browser frozen': ({ web, awhile }) => freeze([web.browser()], awhile),
  'host frozen for good': ({ web }) => signal(web.host(), 'SIGSTOP'),
  'browser frozen for good': ({ web }) => signal(web.browser(), 'SIGSTOP'),
  async 'machine rebooted'({ web }) {
    for (const pid of everythingOn(web)) signal(pid, 'SIGKILL');
    await restart(web);
  },
  'machine away past --lost-after': ({ web }) =>
    freeze(everythingOn(web), () => sleep((LOST_AFTER_SECONDS + 30) * 1000)),
  'run cancelled': ({ victim }) => victim?.cancel(),
  'run terminated': ({ victim }) => victim?.terminate(),
};
