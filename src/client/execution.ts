import { setMaxListeners } from 'node:events';
import { setTimeout as sleep } from 'node:timers/promises';
import {
  WorkflowExecutionAlreadyStartedError,
  WorkflowFailedError,
  type WorkflowHandle,
  WorkflowNotFoundError,
  WorkflowUpdateFailedError,
} from '@temporalio/client';
import { clip } from '../contract/describe.js';
import { messageOf, UsageError } from '../contract/errors.js';
import { WORKFLOW_TASK_TIMEOUT_MS } from '../contract/queues.js';
import type { RunRecord } from '../contract/run.js';
import { RUN_WORKFLOW } from '../contract/steering.js';
import type { StoredRun } from '../store/stored-run.js';
import { requireOwnCluster, type Temporal } from '../temporal/connect.js';

const RECONNECT_MS = 500;
const DESCRIBE_MS = 3000;
const UPDATE_MS = 35_000;

/** A run's workflow in Temporal. */
export class Execution {
  private readonly handle: WorkflowHandle;

  constructor(
    private readonly temporal: Temporal,
    private readonly stored: StoredRun,
    private readonly record: RunRecord,
  ) {
    requireOwnCluster(temporal, record);
    this.handle = temporal.client.workflow.getHandle(record.id);
  }

  async start(): Promise<void> {
    const { id, job, queue, batch } = this.record;
    // A batch starts its own rows.
    if (batch) return;
    try {
      await this.temporal.client.workflow.start(RUN_WORKFLOW, {
        workflowId: id,
        taskQueue: queue,
        args: [job, { claimed: true }],
        workflowIdReusePolicy: 'REJECT_DUPLICATE',
        workflowTaskTimeout: WORKFLOW_TASK_TIMEOUT_MS,
        staticSummary: clip(job.task, 150),
      });
    } catch (error) {
      if (!(error instanceof WorkflowExecutionAlreadyStartedError)) throw error;
    }
  }

  signal(name: string, payload: object): Promise<void> {
    return this.whileOpen(this.handle.signal(name, payload));
  }

  async cancel(): Promise<void> {
    await this.whileOpen(this.handle.cancel());
  }

  update<Result>(name: string, input: object): Promise<Result> {
    const updated = this.temporal.client.withDeadline(Date.now() + UPDATE_MS, () =>
      this.handle.executeUpdate<Result, [object]>(name, { args: [input] }),
    );
    return this.whileOpen(updated).catch((error: unknown) => {
      throw error instanceof WorkflowUpdateFailedError ? new UsageError(messageOf(error.cause)) : error;
    });
  }

  /** Waits until the workflow has closed, through any outage. If it closed without a result, the store is told why. */
  async closed(signal = new AbortController().signal): Promise<void> {
    // The SDK adds a listener for each long poll.
    setMaxListeners(0, signal);
    while (!signal.aborted) {
      try {
        await this.ensureExists();
        await this.temporal.client.withAbortSignal(signal, () => this.handle.result());
        return await this.stored.endCutOff(
          'The workflow ended, but its result is not in this store. Check STEADYHAND_STORE.',
        );
      } catch (error) {
        if (error instanceof WorkflowFailedError)
          return this.stored.endCutOff(`The workflow was ended: ${messageOf(error.cause ?? error)}`);
        if (error instanceof WorkflowNotFoundError && (await this.stored.state()))
          return this.stored.endCutOff('Temporal no longer has the workflow.');
        await sleep(RECONNECT_MS, undefined, { signal }).catch(() => undefined);
      }
    }
  }

  /** Why the workflow is making no headway, if it is not. If it has closed without a result, the store is told why. */
  async hindrance(): Promise<string | undefined> {
    const { client } = this.temporal;
    const { status, raw } = await client.withDeadline(Date.now() + DESCRIBE_MS, () => this.handle.describe());
    if (status.name !== 'RUNNING') return this.closed(AbortSignal.timeout(DESCRIBE_MS)).then(() => undefined);
    const held = raw.pendingActivities?.find(({ lastFailure }) => lastFailure);
    if (!held?.lastFailure) return undefined;
    const { payloadCodecs, failureConverter, payloadConverter } = client.options.loadedDataConverter;
    const { message, encodedAttributes: sealed } = held.lastFailure;
    const [encodedAttributes] = (sealed && (await payloadCodecs[0]?.decode([sealed]))) ?? [];
    const cause = failureConverter.failureToError({ message, encodedAttributes }, payloadConverter);
    return `Trying ${held.activityType?.name} again (attempt ${held.attempt}): ${cause.message}`;
  }

  private async ensureExists(): Promise<void> {
    if (!(await this.stored.state())) await this.start();
  }

  private whileOpen<T>(call: Promise<T>): Promise<T> {
    return call.catch(async (error: unknown) => {
      if (!(error instanceof WorkflowNotFoundError)) throw error;
      if (await this.stored.state()) await this.closed();
      throw new UsageError(`The run ${this.record.id} is not open.`);
    });
  }
}
