import { Context } from '@temporalio/activity';
import { WorkflowNotFoundError } from '@temporalio/client';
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
  private confirmedAt =
    this.info.attempt === 1 && this.info.scheduledTimestampMs > workerStartedAt
      ? Math.min(this.info.scheduledTimestampMs, Date.now())
      : 0;
  private isShut = false;

  constructor(
    private readonly context: PlatformContext,
    private readonly run: string,
    private readonly key: string,
  ) {}

  /** The time until which an action may begin, or 0 if the workflow no longer wants it. */
  async deadline(): Promise<number> {
    const now = Date.now();
    if (!this.isShut && now - this.confirmedAt > FRESH_MS) {
      // In a subtask, the run knows of a pause first, and the child knows which step is due.
      const workflows = new Set([this.run, this.info.workflowExecution?.workflowId ?? this.run]);
      this.isShut = (await Promise.all([...workflows].map((id) => this.ask(id)))).includes(false);
      this.confirmedAt = now;
    }
    return this.isShut ? 0 : this.confirmedAt + ACT_WITHIN_MS;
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
