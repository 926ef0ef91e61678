import { setTimeout as sleep } from 'node:timers/promises';

/** Sleeps, and says whether the work that it is tied to has ended. It throws what that work threw. */
export type Nap = (ms: number) => Promise<boolean>;

/** Naps that the end of `work` cuts short. A race would do, but each would stay in memory for as long as `work` lasts. */
export function napsDuring(work: Promise<unknown>): Nap {
  const ended = new AbortController();
  void Promise.allSettled([work]).then(() => ended.abort());
  return (ms) => sleep(ms, false, { signal: ended.signal }).catch(() => work.then(() => true));
}
