import { ApplicationFailure, Context } from '@temporalio/activity';
import { messageOf, UsageError } from '../contract/errors.js';
import { SESSION_GONE } from '../contract/loop.js';
import { HostError } from '../host/protocol.js';

const HEARTBEAT_MS = 1000;
/** About 25 seconds for a device to come back. */
const HOST_ATTEMPTS = 9;

type Activity<Own> = (context: Own, input: never) => Promise<unknown>;
export type Bound<Activities> = {
  [Name in keyof Activities]: Activities[Name] extends (context: never, input: infer Input) => infer Output
    ? (input: Input) => Output
    : never;
};

function classify(error: unknown, attempt: number): unknown {
  if (error instanceof HostError && error.kind === 'no-session')
    return ApplicationFailure.nonRetryable(error.message, SESSION_GONE);
  const isFinal =
    error instanceof UsageError ||
    (error instanceof HostError && (error.kind === 'refused' || attempt >= HOST_ATTEMPTS));
  return isFinal ? ApplicationFailure.nonRetryable(error.message, 'Refused') : error;
}

/** Gives activities their context and a heartbeat, and marks the failures that another try would not mend. */
export function bind<
  Own extends { warn(run: string, message: string): void },
  Activities extends Record<string, Activity<Own>>,
>(own: Own, activities: Activities): Bound<Activities> {
  const bound = Object.entries(activities).map(([name, activity]) => [
    name,
    async (input: never) => {
      const context = Context.current();
      const heartbeat = setInterval(() => context.heartbeat(), HEARTBEAT_MS);
      try {
        return await activity(own, input);
      } catch (error) {
        const failure = classify(error, context.info.attempt);
        const isRetried = !(failure instanceof ApplicationFailure && failure.nonRetryable);
        if (isRetried && !context.cancellationSignal.aborted) {
          own.warn(
            context.info.workflowExecution?.workflowId ?? '',
            `${name} will be tried again: ${messageOf(error)}`,
          );
        }
        throw failure;
      } finally {
        clearInterval(heartbeat);
      }
    },
  ]);
  return Object.fromEntries(bound);
}
