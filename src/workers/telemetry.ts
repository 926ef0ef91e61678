// Logs and metrics, read off what the activities are given and return. They hold no task, page or answer.
import { activityInfo } from '@temporalio/activity';
import { Runtime } from '@temporalio/worker';
import type { AgentActivities, PlatformActivities } from '../activities/index.js';
import type { PlatformName } from '../contract/platform.js';
import { hasEnded, type RunResult } from '../contract/run.js';
import type { ModelCall } from '../contract/step.js';
import type { Log } from './options.js';
import type { Seats } from './seats.js';

function noting<Input, Output>(
  activity: (input: Input) => Promise<Output>,
  note: (output: Output, input: Input) => void,
): (input: Input) => Promise<Output> {
  return async (input) => {
    const output = await activity(input);
    note(output, input);
    return output;
  };
}

export function observedAgent(activities: AgentActivities, log: Log): AgentActivities {
  const meter = Runtime.instance().metricMeter;
  const ended = meter.createCounter('steadyhand_runs_ended', undefined, 'Runs that have ended');
  const tokens = meter.createCounter('steadyhand_tokens', undefined, 'Tokens sent to and received from models');
  const callMs = meter.createHistogram('steadyhand_model_call_ms', 'int', undefined, 'Model calls that were answered');

  function count({ calls }: { calls: ModelCall[] }): void {
    for (const { model, purpose, usage, ms } of calls) {
      tokens.add(usage.inputTokens, { model, kind: 'input' });
      tokens.add(usage.outputTokens, { model, kind: 'output' });
      callMs.record(ms, { model, purpose });
    }
  }

  function tell({ id: run, status, reason, waiting, steps, usage, activeMs }: RunResult): void {
    if (waiting) return log('info', 'Run waits for a person.', { run, status, kind: waiting.kind, step: waiting.step });
    const cause = (status === 'error' || status === 'queued') && reason ? { reason } : {};
    if (!hasEnded(status)) return log('info', `Run is ${status}.`, { run, status, ...cause });
    ended.add(1, { status });
    log('info', 'Run ended.', { run, status, ...cause, steps, activeMs, ...usage });
  }

  return {
    ...activities,
    begin: noting(activities.begin, (_, { run }) => log('info', 'Run began.', { run })),
    report: noting(activities.report, (_, { result }) => tell(result)),
    finish: noting(activities.finish, (_, { result }) => hasEnded(result.status) && tell(result)),
    predict: noting(activities.predict, count),
    locate: noting(activities.locate, count),
    review: noting(activities.review, count),
    answer: noting(activities.answer, count),
  };
}

export function observedPlatform(activities: PlatformActivities, log: Log): PlatformActivities {
  const meter = Runtime.instance().metricMeter;
  const stepMs = meter.createHistogram('steadyhand_step_ms', 'int', undefined, 'The phases of a step on a device');
  const actions = meter.createCounter('steadyhand_actions', undefined, 'Actions on a device, by their outcome');
  return {
    ...activities,
    open: noting(activities.open, ({ run, id }) =>
      log('info', 'Session opened.', { run, session: id, attempt: activityInfo().attempt }),
    ),
    step: noting(activities.step, ({ timing, look, results }) => {
      for (const [phase, ms] of Object.entries({ ...timing, observe: look.ms })) stepMs.record(ms, { phase });
      for (const { outcome } of results) actions.add(1, { outcome });
    }),
  };
}

export function measureSeats(seats: Seats, worker: string, platforms: PlatformName[]): void {
  const gauge = Runtime.instance().metricMeter.createGauge('steadyhand_seats', 'int', undefined, 'Seats of a worker');
  function measure(): void {
    for (const platform of platforms) {
      gauge.set(seats.free(platform).length, { worker, platform, state: 'free' });
      gauge.set(seats.sessions(platform).length, { worker, platform, state: 'taken' });
    }
  }
  seats.onChange(measure);
  measure();
}
