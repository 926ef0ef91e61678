import {
  type ActivityOptions,
  ActivityFailure,
  ApplicationFailure,
  ChildWorkflowFailure,
  proxyActivities,
  proxyLocalActivities,
} from '@temporalio/workflow';
import type { AgentActivities, PlatformActivities } from '../activities/index.js';

/**
 * No time-out spans the attempts, so a run can be parked for any length of time. The attempts are bounded: about
 * four minutes of a store or a device being away, since a killed worker uses up only one.
 */
const DURABLE: ActivityOptions = {
  startToCloseTimeout: '1 hour',
  heartbeatTimeout: '5s',
  retry: { initialInterval: '100ms', maximumInterval: '10s', maximumAttempts: 30 },
};

/** For calls to a model. The activity itself gives up after the model's `retry.attempts`. */
export function consulting(summary: string): AgentActivities {
  const retry = {
    initialInterval: '250ms',
    backoffCoefficient: 2.5,
    maximumInterval: '60s',
    maximumAttempts: 110,
  } as const;
  return proxyActivities<AgentActivities>({ ...DURABLE, summary, retry, cancellationType: 'TRY_CANCEL' });
}

/** For a recipe's next step. Deciding it takes less time than a trip through the server would. */
export function playing(summary: string): Pick<AgentActivities, 'predict'> {
  return proxyLocalActivities<AgentActivities>({
    summary,
    startToCloseTimeout: '1 minute',
    retry: DURABLE.retry,
    // Each retry waits on a timer, so that the workflow hears signals meanwhile and holds no worker's slot.
    localRetryThreshold: '1ms',
  });
}

export const UNTIL_STORED: ActivityOptions = { ...DURABLE, retry: { ...DURABLE.retry, maximumAttempts: undefined } };

/** For the run's own records. Without them nothing can go on or end, so the run holds until the store takes them. */
export const bookkeeping = proxyActivities<AgentActivities>(UNTIL_STORED);

export function notifying(maximumAttempts: number): AgentActivities {
  return proxyActivities<AgentActivities>({
    ...DURABLE,
    retry: { initialInterval: '1s', maximumInterval: '5m', maximumAttempts },
  });
}

export function onQueue(taskQueue: string, options: ActivityOptions = {}): PlatformActivities {
  return proxyActivities<PlatformActivities>({ ...DURABLE, taskQueue, ...options });
}

/** The failure under Temporal's wrappers. */
export function causeOf(error: unknown): unknown {
  const isWrapper = error instanceof ActivityFailure || error instanceof ChildWorkflowFailure;
  return isWrapper && error.cause ? causeOf(error.cause) : error;
}

export function isFailure(error: unknown, type: string): boolean {
  const cause = causeOf(error);
  return cause instanceof ApplicationFailure && cause.type === type;
}
