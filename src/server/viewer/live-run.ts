import { useLayoutEffect, useState } from 'preact/hooks';
import { messageOf } from '../../contract/errors.js';
import type { RunRecord, RunSummary } from '../../contract/run.js';
import { hasEnded } from '../../contract/status.js';
import type { Step } from '../../contract/step.js';
import { events, get, runPath } from './api.js';
import type { Loaded } from './hooks.js';

const RECONNECT_MS = 1000;

interface LiveRun {
  run: RunSummary;
  record: RunRecord;
  steps: Step[];
}

async function stepsAfter(path: string, known: Step[]): Promise<Step[]> {
  const steps = [...known];
  for (let from: number | null = steps.length + 1; from; ) {
    const page: { steps: Step[]; next: number | null } = await get(`${path}/steps?from=${from}&limit=1000`);
    steps.push(...page.steps);
    from = page.next;
  }
  return steps;
}

function withEvent(live: LiveRun, { event, data }: { event?: string; data: string }): LiveRun {
  if (event === 'error') throw new Error(data);
  if (event === 'status') return { ...live, run: { ...live.run, waiting: undefined, ...JSON.parse(data) } };
  const step: Step = JSON.parse(data);
  const figures = step.index >= live.run.steps && { steps: step.index, usage: step.total };
  return {
    ...live,
    steps: [...live.steps, step],
    run: { ...live.run, model: live.run.model ?? step.model, ...figures },
  };
}

/** A run as it goes on, through any restart of the server. */
export function useLiveRun(id: string): Loaded<LiveRun> {
  const [loaded, setLoaded] = useState<Loaded<LiveRun>>({});
  useLayoutEffect(() => {
    const path = runPath(id);
    let live: LiveRun | undefined;
    let current = new AbortController();
    let timer: number | undefined;

    async function follow(signal: AbortSignal): Promise<void> {
      // The status comes before the steps, so that an ended run has all of them.
      const [run, record] = await Promise.all([get<RunSummary>(path), get<RunRecord>(`${path}/record`)]);
      const steps = await stepsAfter(path, live?.steps ?? []);
      signal.throwIfAborted();
      setLoaded({ value: (live = { run, record, steps }) });
      // A browser opens six connections to a host at most, so a hidden tab holds none.
      if (hasEnded(run.status) || document.hidden) return;
      for await (const event of events(`${path}/events?from=${steps.length + 1}`, signal))
        setLoaded({ value: (live = withEvent(live, event)) });
      if (!hasEnded(live.run.status)) throw new Error('The connection to the server was lost.');
    }

    function stop(): void {
      current.abort();
      clearTimeout(timer);
    }

    function connect(): void {
      stop();
      const { signal } = (current = new AbortController());
      follow(signal).catch((error: unknown) => {
        if (signal.aborted) return;
        setLoaded({ value: live, problem: messageOf(error) });
        timer = window.setTimeout(connect, RECONNECT_MS);
      });
    }

    connect();
    document.addEventListener('visibilitychange', connect);
    return () => {
      stop();
      document.removeEventListener('visibilitychange', connect);
    };
  }, [id]);
  return loaded;
}
