import type { Readable } from 'node:stream';
import type { Action } from '../contract/action.js';
import type { BlobId } from '../contract/blob.js';
import { NotFoundError, UsageError } from '../contract/errors.js';
import type { Recipe } from '../contract/recipe.js';
import { hasEnded, type RunFile, type RunRecord, type RunResult, type RunSummary } from '../contract/run.js';
import {
  PAUSE,
  REPLY,
  RESUME,
  type Reply,
  TAKE_OVER,
  type TakeoverInput,
  type TakeoverView,
} from '../contract/steering.js';
import type { Step } from '../contract/step.js';
import { mapInOrder, range } from '../local/in-order.js';
import { type Nap, napsDuring } from '../local/nap.js';
import { sealText } from '../local/sealed-text.js';
import { readRecording } from '../store/recording.js';
import type { StoredRun } from '../store/stored-run.js';
import type { Client } from './client.js';
import type { Execution } from './execution.js';
import type { ExportFormat } from './export/formats.js';
import { currentResult, summarize } from './summary.js';

const POLL_MS = { least: 50, most: 250 };

/** A step that has been taken, or a change in where the run stands. */
export type RunEvent = { step: Step } | { status: RunResult };

export interface VerdictOptions {
  /** The verdict holds only if the waiting request is of this step, or has this id. */
  step?: number;
  request?: string;
  /** The model is told. */
  reason?: string;
}

/** One run, open or ended. It holds nothing but the id, so it can be made anywhere at any time. */
export class RunHandle {
  readonly id: string;

  constructor(
    private readonly client: Client,
    private readonly stored: StoredRun,
  ) {
    this.id = stored.id;
  }

  async exists(): Promise<boolean> {
    return (await this.stored.record()) !== undefined;
  }

  /** The job as it was resolved at the start. */
  async record(): Promise<RunRecord> {
    return (await this.stored.record()) ?? this.notFound();
  }

  async status(): Promise<RunSummary> {
    return (await summarize(this.stored)) ?? this.notFound();
  }

  /** The status, with what only Temporal knows: a fault that is being retried, or a workflow that has been ended. */
  async diagnose(): Promise<RunSummary> {
    const [stored, { cluster }] = await Promise.all([this.status(), this.record()]);
    if (hasEnded(stored.status)) return stored;
    // Looking starts no server.
    const isEmbedded = cluster === 'embedded' || !(await import('../temporal/settings.js')).hasClusterSettings();
    if (isEmbedded && !(await import('../temporal/embedded.js')).embeddedServerProcess()) return stored;
    const hindrance = await this.execution()
      .then((execution) => execution.hindrance())
      .catch(() => undefined);
    const status = await this.status();
    return hindrance && !hasEnded(status.status) && !status.waiting ? { ...status, reason: hindrance } : status;
  }

  /** Waits for the run to end. */
  async result(): Promise<RunResult> {
    let result: RunResult | undefined;
    for await (const event of this.events({ from: Infinity })) if ('status' in event) result = event.status;
    return result ?? this.notFound();
  }

  /** The steps taken so far. */
  async history({ from = 1, limit = Infinity }: { from?: number; limit?: number } = {}): Promise<Step[]> {
    await this.record();
    const last = Math.min(await this.stored.stepCount(), from + limit - 1);
    const steps = await mapInOrder(range(from, last), (index) => this.stored.step(index));
    return steps.filter((step) => step !== undefined);
  }

  /** Every step, as it happens, until the run ends. */
  async *steps(options: { from?: number; signal?: AbortSignal } = {}): AsyncGenerator<Step> {
    for await (const event of this.events(options)) if ('step' in event) yield event.step;
  }

  /** Steps and changes of status, as they happen. The last event is the result. */
  async *events({ from = 1, signal }: { from?: number; signal?: AbortSignal } = {}): AsyncGenerator<RunEvent> {
    await this.record();
    const left = new AbortController();
    let nap: Nap | undefined;
    let shown = '';
    let pause = POLL_MS.least;
    try {
      for (let next = from; !signal?.aborted; pause = Math.min(pause * 1.2, POLL_MS.most)) {
        // Read before the steps, so that every step of an ended run comes before its result.
        const state = await this.stored.state();
        for (let step: Step | undefined; next < Infinity && (step = await this.stored.step(next)); next++) {
          pause = POLL_MS.least;
          yield { step };
        }
        const version = `${state?.updatedAt} ${state?.result.status} ${await this.stored.pausedAt()}`;
        if (version !== shown) yield { status: await currentResult(this.stored, state) };
        shown = version;
        if (state && hasEnded(state.result.status)) return;
        nap ??= napsDuring(this.execution().then((execution) => execution.closed(left.signal)));
        await nap(pause);
      }
    } finally {
      left.abort();
    }
  }

  /** The steps of a completed run, as a job's `recipe`. For a run that repaired its recipe, this is the repaired one. */
  async recipe(): Promise<Recipe> {
    const { recordRecipe } = await import('../engines/recipe/record.js');
    return recordRecipe(await readRecording(this.stored));
  }

  /** No further action is sent until `resume`, and a person may use the screen. It needs no worker. */
  async pause(): Promise<void> {
    await this.steer((execution) => execution.signal(PAUSE, {}));
    await this.stored.notePause(new Date().toISOString());
  }

  async resume(): Promise<void> {
    await this.steer((execution) => execution.signal(RESUME, {}));
    await this.stored.notePause(undefined);
  }

  /** The action in flight finishes, and no other is sent. */
  cancel(): Promise<void> {
    return this.steer((execution) => execution.cancel());
  }

  approve(options: VerdictOptions = {}): Promise<void> {
    return this.reply(options, { approved: true, text: options.reason });
  }

  deny(options: VerdictOptions = {}): Promise<void> {
    return this.reply(options, { approved: false, text: options.reason });
  }

  /** A `secret` answer is read by the run's host alone. The model gets a placeholder to type. */
  async answer(text: string, options: VerdictOptions & { secret?: boolean } = {}): Promise<void> {
    return this.reply(
      options,
      { approved: true, ...(options.secret ? { sealed: await this.seal(text) } : { text }) },
      'question',
    );
  }

  /** Uses the screen of a run that is paused or waiting, and returns it as it then looks. Typed text is kept nowhere. */
  async takeOver(action?: Action): Promise<TakeoverView> {
    const input: TakeoverInput = {
      action: action?.type === 'type' ? { ...action, text: await this.seal(action.text) } : action,
    };
    return this.steer((execution) => execution.update<TakeoverView>(TAKE_OVER, input));
  }

  /** A screenshot, an observation or a raw reply that a step refers to. */
  async blob(blob: BlobId): Promise<Uint8Array> {
    const bytes = await this.stored.findBlob(blob);
    if (!bytes) throw new NotFoundError(`The run ${this.id} has no ${blob} in the store.`);
    return bytes;
  }

  /** The path or URL of such a blob. */
  locate(blob: BlobId): string {
    return this.stored.locateBlob(blob);
  }

  async openFile(file: RunFile): Promise<Readable> {
    const stream = await this.stored.openFile(file);
    if (!stream) throw new NotFoundError(`${file.name} is no longer in the store.`);
    return stream;
  }

  /** Writes the run out: `html` and `video` to a file, the others into a folder. Returns the absolute path. */
  async export(format: ExportFormat, path: string): Promise<string> {
    return (await import('./export/index.js')).exportRun(this, format, path);
  }

  /** @internal A kill can come between claiming an id and starting its workflow. */
  async ensureStarted(): Promise<void> {
    if (!(await this.stored.state())) await (await this.execution()).start();
  }

  /** @internal */
  async execution(): Promise<Execution> {
    const [record, temporal, { Execution }] = await Promise.all([
      this.record(),
      this.client.temporal(),
      import('./execution.js'),
    ]);
    return new Execution(temporal, this.stored, record);
  }

  private async steer<T>(send: (execution: Execution) => Promise<T>): Promise<T> {
    const { status } = await this.status();
    if (hasEnded(status)) throw new UsageError(`The run ${this.id} has already ended as ${status}.`);
    await this.ensureStarted();
    return send(await this.execution());
  }

  private async reply(
    { step, request }: VerdictOptions,
    reply: Omit<Reply, 'request'>,
    kind?: 'question',
  ): Promise<void> {
    const { waiting, status } = await this.status();
    const refuse = (why: string): never => {
      throw new UsageError(`The run ${this.id} ${why}.`);
    };
    if (!waiting) return refuse(`is not waiting for a person: it is ${status}`);
    if ((step ?? waiting.step) !== waiting.step || (request ?? waiting.id) !== waiting.id)
      refuse(`is now waiting for something else, at step ${waiting.step}`);
    if (kind && waiting.kind !== kind) refuse('has asked no question. It waits for approve or deny');
    if (new Date(waiting.expiresAt) < new Date()) refuse(`stopped waiting at ${waiting.expiresAt}`);
    await this.steer((execution) => execution.signal(REPLY, { ...reply, request: waiting.id }));
  }

  private async seal(text: string): Promise<string> {
    const key = (await this.stored.state())?.sealingKey;
    if (!key) throw new UsageError(`The run ${this.id} has no screen now.`);
    return sealText(text, key);
  }

  private notFound(): never {
    throw new NotFoundError(`There is no run ${this.id}.`);
  }
}
