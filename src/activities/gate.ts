import { Context } from '@temporalio/activity';
import { WorkflowNotFoundError } from '@temporalio/client';
import type { Session } from '../contract/loop.js';
import { MAY_ACT } from '../contract/steering.js';
import type { PlatformContext } from './context.js';

/** How long the workflow's word holds. */
const FRESH_MS = 1000;
const ASK_MS = 10_000;
/** How long after that word an action may still begin. It covers the wait for a recorded target. */
export const ACT_WITHIN_MS = 20_000;

const workerStartedAt = Date.now();

/**
 * Temporal hands over a queued activity whatever has happened since it was scheduled: a pause, a cancel, a move to
 * another machine. So an action goes ahead only on the workflow's fresh word. Being scheduled just now is such a word.
 */
export class Gate {
  private readonly info = Context.current().info;
  private readonly withinMs: number;
  private confirmedAt: number;
  private isShut = false;

  constructor(
    private readonly context: PlatformContext,
    private readonly session: Session,
    private readonly key: string,
  ) {
    const { attempt, scheduledTimestampMs, workflowExecution } = this.info;
    // A subtask can schedule a step before it has heard that its run was paused or cancelled.
    const isRunsOwn = workflowExecution?.workflowId === session.run;
    const isFirst = attempt === 1 && !session.isUnconfirmed && scheduledTimestampMs > workerStartedAt;
    this.confirmedAt = isFirst && isRunsOwn ? Math.min(scheduledTimestampMs, Date.now()) : 0;
    // No action may begin once the run could have moved to another machine.
    this.withinMs = Math.min(ACT_WITHIN_MS, (session.lostAfterMs ?? Infinity) - FRESH_MS);
  }

  /** The time until which an action may begin, or 0 if the workflow no longer wants it. */
  async deadline(): Promise<number> {
    // In a subtask, the run knows of a pause first, and the child knows which step is due.
    const { run } = this.session;
    const workflows = new Set([run, this.info.workflowExecution?.workflowId ?? run]);
    // An answer that took most of the allowed time, as through an outage, is asked for again.
    for (let age = FRESH_MS; !this.isShut && Date.now() - this.confirmedAt > age; age = this.withinMs / 2) {
      this.confirmedAt = Date.now();
      this.isShut = (await Promise.all([...workflows].map((id) => this.ask(id)))).includes(false);
    }
    return this.isShut ? 0 : this.confirmedAt + this.withinMs;
  }

  /** With no agent worker there is no answer, and the step waits for one. */
  private async ask(workflowId: string): Promise<boolean> {
    const { client } = this.context;
    for (;;) {
      try {
        return await client.withDeadline(Date.now() + ASK_MS, () =>
          client.workflow.getHandle(workflowId).query<boolean, [string]>(MAY_ACT, this.key),
        );
      } catch (error) {
        if (error instanceof WorkflowNotFoundError) return false;
        await Context.current().sleep(FRESH_MS / 4);
      }
    }
  }
}
