// Plain JavaScript, so that the benchmarks can use it too.
import { once } from 'node:events';
import { createServer } from 'node:net';
import { setTimeout as sleep } from 'node:timers/promises';

/** Loopback ports that were free a moment ago, from below the range that the system hands out by itself. */
export async function freePorts(count) {
  const probes = [];
  while (probes.length < count) {
    const probe = createServer().listen(10_000 + Math.floor(Math.random() * 10_000), '127.0.0.1');
    if (await once(probe, 'listening').catch(() => false)) probes.push(probe);
  }
  const ports = probes.map((probe) => probe.address().port);
  await Promise.all(probes.map((probe) => once(probe.close(), 'close')));
  return ports;
}

/** The first truthy value of `probe`, which may throw meanwhile. */
export async function until(what, probe, timeoutMs = 120_000) {
  let cause;
  for (const deadline = Date.now() + timeoutMs; Date.now() < deadline; await sleep(100)) {
    try {
      const value = await probe();
      if (value) return value;
    } catch (error) {
      cause = error;
    }
  }
  throw new Error(`Waited ${timeoutMs / 1000} s in vain for ${what}`, { cause });
}
