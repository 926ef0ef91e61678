import { useEffect, useLayoutEffect, useState } from 'preact/hooks';
import { messageOf } from '../../contract/errors.js';

export interface Loaded<T> {
  value?: T;
  problem?: string;
}

/** Loads when `key` changes, and with `everyMs` again and again. The last value stays until the next is there. */
export function useLoad<T>(key: unknown, load: () => Promise<T>, everyMs?: number): Loaded<T> {
  const [loaded, setLoaded] = useState<Loaded<T>>({});
  // A plain effect would hold each request back by a frame.
  useLayoutEffect(() => {
    let isCurrent = true;
    let timer: number | undefined;
    async function refresh(isWanted: boolean): Promise<void> {
      try {
        const next = isWanted && { value: await load() };
        if (isCurrent && next) setLoaded(next);
      } catch (error) {
        if (isCurrent) setLoaded(({ value }) => ({ value: everyMs ? value : undefined, problem: messageOf(error) }));
      }
      if (isCurrent && everyMs) timer = window.setTimeout(() => void refresh(!document.hidden), everyMs);
    }
    void refresh(true);
    return () => {
      isCurrent = false;
      clearTimeout(timer);
    };
  }, [key]);
  return loaded;
}

/** For what a button starts: whether it is under way, and why it failed. */
export function useAttempt(): {
  isBusy: boolean;
  problem?: string;
  attempt(this: void, work: () => Promise<unknown>): void;
} {
  const [state, setState] = useState<{ isBusy: boolean; problem?: string }>({ isBusy: false });
  function attempt(work: () => Promise<unknown>): void {
    setState({ isBusy: true });
    work().then(
      () => setState({ isBusy: false }),
      (error: unknown) => setState({ isBusy: false, problem: messageOf(error) }),
    );
  }
  return { ...state, attempt };
}

export function useTitle(title: string): void {
  useEffect(() => {
    document.title = `${title} · Steadyhand`;
  }, [title]);
}
