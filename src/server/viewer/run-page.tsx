import type { VNode } from 'preact';
import { useMemo, useState } from 'preact/hooks';
import { isPrivateQueue } from '../../contract/queues.js';
import type { RunSummary } from '../../contract/run.js';
import { hasEnded } from '../../contract/status.js';
import { setParameter } from './address.js';
import { getBlob, post, runPath } from './api.js';
import { ContentOf, save, servedContent } from './content.js';
import { useAttempt } from './hooks.js';
import { useLiveRun } from './live-run.js';
import { Pending, Problem } from './parts.js';
import { Request } from './request.js';
import { RunView } from './run-view.js';
import { Takeover } from './takeover.js';

function Controls({ run }: { run: RunSummary }): VNode {
  const { isBusy, problem, attempt } = useAttempt();
  const path = runPath(run.id);
  function steer(name: string): void {
    setParameter('step', undefined);
    attempt(() => post(`${path}/${name}`));
  }
  const cancel = (): void => {
    if (confirm('Cancel this run? It cannot be resumed afterwards.')) steer('cancel');
  };
  const report = async (): Promise<void> => save(await getBlob(`${path}/report`), `${run.id}.html`);
  return (
    <div class="buttons">
      <Problem text={problem} />
      {(run.status === 'running' || run.status === 'queued') && (
        <button type="button" disabled={isBusy} onClick={() => steer('pause')}>
          Pause
        </button>
      )}
      {run.status === 'paused' && (
        <button type="button" class="primary" disabled={isBusy} onClick={() => steer('resume')}>
          Resume
        </button>
      )}
      {!hasEnded(run.status) && (
        <button type="button" class="danger" disabled={isBusy} onClick={cancel}>
          Cancel
        </button>
      )}
      {!run.pruned && (
        <button type="button" disabled={isBusy} onClick={() => attempt(report)}>
          Save report
        </button>
      )}
    </div>
  );
}

/** A run on the server: live, and with all that steers it. */
export function RunPage({ id, step }: { id: string; step: number | undefined }): VNode {
  const { value, problem } = useLiveRun(id);
  const content = useMemo(() => servedContent(id), [id]);
  const [takenAt, setTakenAt] = useState<string>();
  if (!value) return <Pending problem={problem} />;
  const { run, record, steps } = value;
  const { waiting } = run;
  const isTaken = run.status === 'paused' || (waiting !== undefined && takenAt === waiting.id);
  function takeOver(): void {
    setParameter('step', undefined);
    setTakenAt(waiting?.id);
  }
  const banner = (
    <>
      <Problem text={problem} />
      {waiting && <Request key={waiting.id} run={id} request={waiting} takeOver={isTaken ? undefined : takeOver} />}
      {run.status === 'paused' && isPrivateQueue(record.queue) && (
        <p class="banner">
          This run's worker is the command that started it. If that has ended, go on with{' '}
          <code>steadyhand resume {run.batch ?? id}</code>.
        </p>
      )}
    </>
  );
  return (
    <ContentOf.Provider value={content}>
      <RunView
        run={run}
        job={record.job}
        steps={steps}
        chosen={step}
        served={{ controls: <Controls run={run} />, banner, screen: isTaken && <Takeover run={run} /> }}
      />
    </ContentOf.Provider>
  );
}
