import proto from '@temporalio/proto';
import { Worker } from '@temporalio/worker';
import { messageOf, UsageError } from '../contract/errors.js';
import { hasEnded } from '../contract/run.js';
import { type Backing, logToConsole } from './options.js';
import { installRuntime, unhookPromises, WORKFLOWS } from './runtime.js';

export interface Replay {
  executions: number;
  events: number;
  problems: string[];
}

/** Replays a run's Temporal histories against this build's workflows. */
export async function replayRun(client: Backing, id: string): Promise<Replay> {
  const run = client.store.run(id);
  const temporal = await client.temporal();
  const histories: { workflowId: string; history: proto.temporal.api.history.v1.IHistory }[] = [];
  for await (const { workflowId, bytes } of run.histories())
    histories.push({ workflowId, history: proto.temporal.api.history.v1.History.decode(bytes) });
  if (
    !hasEnded((await run.state())?.result.status ?? 'queued') ||
    !histories.some(({ workflowId }) => workflowId === id)
  ) {
    const history = await temporal.client.workflow
      .getHandle(id)
      .fetchHistory()
      .catch(() => undefined);
    if (history) histories.push({ workflowId: id, history });
  }
  if (histories.length === 0) throw new UsageError(`Neither the store nor Temporal has a history of ${id}.`);

  installRuntime(logToConsole);
  const problems: string[] = [];
  const options = { workflowBundle: WORKFLOWS.workflowBundle, dataConverter: temporal.dataConverter };
  function* onceWorkerIsMade(): Generator<(typeof histories)[number]> {
    unhookPromises();
    yield* histories;
  }
  for await (const { workflowId, error } of Worker.runReplayHistories(options, onceWorkerIsMade())) {
    if (error) problems.push(`${workflowId}: ${messageOf(error)}`);
  }
  return {
    executions: histories.length,
    events: histories.reduce((sum, { history }) => sum + (history.events?.length ?? 0), 0),
    problems,
  };
}
