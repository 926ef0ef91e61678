import { DefaultLogger, NativeConnection, Runtime, Worker, type WorkerOptions } from '@temporalio/worker';
import { globalHandlers } from '@temporalio/worker/lib/workflow/vm-shared';
import { messageOf, UsageError } from '../contract/errors.js';
import { packageFile } from '../local/package.js';
import type { Temporal } from '../temporal/connect.js';
import type { Address } from './health.js';
import type { Log } from './options.js';

/** An activity that holds no seat mostly waits, for a model or a screen. */
export const MOST_ACTIVITIES = 1000;

export const WORKFLOWS = {
  workflowBundle: { codePath: packageFile('dist/workflows.bundle.js') },
  // How long a run stalls when the worker that had it in memory dies.
  stickyQueueScheduleToStartTimeout: '1s',
  // A task's time-out runs from when it is taken, so take few at once.
  maxConcurrentWorkflowTaskExecutions: 8,
  maxCachedWorkflows: 500,
} satisfies Partial<WorkerOptions>;

/**
 * Call it once a worker that runs workflows on this thread, as in `debugMode` or a replay, has been made.
 * The SDK hooks every promise of that thread, ours included, only to answer its stack trace query.
 */
export function unhookPromises(): void {
  globalHandlers.uninstall();
}

let isInstalled = false;

/** Signals are left to the program, and the SDK reports only what no run's own record would show. */
export function installRuntime(log: Log, metrics?: Address): void {
  if (isInstalled && !metrics) return;
  isInstalled = true;
  const logger = new DefaultLogger('WARN', ({ message, meta }) => {
    if (message === 'Workflow failed' || message.startsWith('Failing workflow task')) {
      log('warn', `${message}: ${String(meta?.error ?? meta?.failure ?? '')}`, { run: meta?.workflowId });
    }
  });
  try {
    Runtime.install({
      logger,
      shutdownSignals: [],
      telemetryOptions: {
        logging: { filter: { core: 'WARN', other: 'ERROR' }, forward: {} },
        metrics: metrics && {
          prometheus: { bindAddress: `${metrics.host}:${metrics.port}`, countersTotalSuffix: true },
        },
      },
    });
  } catch (error) {
    if (metrics)
      throw new UsageError(`Metrics cannot be served at ${metrics.host}:${metrics.port}: ${messageOf(error)}`);
    // The program that embeds us has installed a runtime of its own.
  }
}

export interface Polling {
  /** Rejects if the worker fails. */
  done: Promise<void>;
  stop(): Promise<void>;
}

/** Workers of one process on one connection. */
export class Pollers {
  private readonly all: Polling[] = [];

  private constructor(
    private readonly temporal: Temporal,
    private readonly connection: NativeConnection,
  ) {}

  static async connect(temporal: Temporal, log: Log): Promise<Pollers> {
    installRuntime(log);
    return new Pollers(temporal, await NativeConnection.connect(temporal.connectionOptions));
  }

  async poll(options: WorkerOptions): Promise<Polling> {
    const { namespace, dataConverter } = this.temporal;
    const worker = await Worker.create({
      connection: this.connection,
      namespace,
      dataConverter,
      maxHeartbeatThrottleInterval: '1s',
      ...options,
    });
    const done = worker.run();
    const polling = {
      done,
      stop: () => {
        if (worker.getState() === 'RUNNING') worker.shutdown();
        return done;
      },
    };
    this.all.push(polling);
    return polling;
  }

  /** Settles when all have stopped, or when one fails. */
  async done(): Promise<void> {
    await Promise.all(this.all.map(({ done }) => done));
  }

  async stop(): Promise<void> {
    await Promise.allSettled(this.all.map((polling) => polling.stop()));
    await this.connection.close();
  }
}
