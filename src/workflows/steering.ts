import {
  CancellationScope,
  condition,
  defineQuery,
  defineSignal,
  type ExternalWorkflowHandle,
  isCancellation,
  setDefaultSignalHandler,
  setHandler,
} from '@temporalio/workflow';
import { MAY_ACT, PAUSE, REPLY, RESUME, type Reply } from '../contract/steering.js';
import type { State } from './state.js';

/** What people have said to a run. Signals only set flags here; the loop reads them at fixed points. */
export class Steering {
  cancelled = false;
  paused: boolean;
  /** A pause came that the loop has not dealt with. It outlasts a resume, since the screen may have been used. */
  interrupted: boolean;
  /** The request that is waiting, and the reply to it. */
  awaited: { id: string; reply?: Reply } | undefined;
  /** The key of the batch that may send input now. */
  acting: string | undefined;
  /** The subtask at work, which hears all that this run hears. */
  child: Pick<ExternalWorkflowHandle, 'signal'> | undefined;
  /** Whether payloads are sealed. Assumed until the run knows. */
  sealed = true;
  /** Settles once every signal to another workflow has arrived. */
  sent: Promise<void> = Promise.resolve();

  constructor(carried?: Pick<State, 'paused' | 'interrupted'>) {
    this.paused = carried?.paused ?? false;
    this.interrupted = carried?.interrupted ?? false;
    CancellationScope.current().cancelRequested.catch(() => {
      this.cancelled = true;
    });
    // One handler for both, since signals that came before the first task keep their order only within a handler.
    setDefaultSignalHandler((signal, proof) => {
      // Anybody can send a signal with no payload. Only a holder of the key can send one with.
      if (signal !== PAUSE && (signal !== RESUME || (this.sealed && !proof))) return;
      this.paused = signal === PAUSE;
      this.interrupted ||= this.paused;
      this.forward(signal, {});
    });
    // Checked by hand, which keeps zod out of the workflow bundle and a second off each worker's start.
    setHandler(defineSignal<[Partial<Record<keyof Reply, unknown>>?]>(REPLY), (sent) => {
      if (typeof sent?.request !== 'string') return;
      const text = (value: unknown): string | undefined => (typeof value === 'string' ? value : undefined);
      const reply = {
        request: sent.request,
        approved: sent.approved === true,
        text: text(sent.text),
        sealed: text(sent.sealed),
      };
      // A denial overrules an approval that has not been acted on.
      if (this.awaited?.id === reply.request && !(this.awaited.reply && reply.approved)) this.awaited.reply = reply;
      this.forward(REPLY, reply);
    });
    setHandler(defineQuery<boolean, [string]>(MAY_ACT), (key) =>
      this.child ? !this.paused && !this.cancelled : !this.halted && key === this.acting,
    );
  }

  get halted(): boolean {
    return this.interrupted || this.cancelled;
  }

  /** Does work that `stop` may cut short, in which case there is no result. */
  async unless<T>(stop: () => boolean, work: () => Promise<T>): Promise<T | undefined> {
    const scope = new CancellationScope();
    let settled = false;
    const running = scope.run(work).finally(() => {
      settled = true;
    });
    running.catch(() => undefined);
    await condition(() => settled || stop());
    if (!settled) scope.cancel();
    return running.catch((error: unknown) => {
      if (isCancellation(error)) return undefined;
      throw error;
    });
  }

  unlessHalted<T>(work: () => Promise<T>): Promise<T | undefined> {
    return this.halted ? Promise.resolve(undefined) : this.unless(() => this.halted, work);
  }

  /** A person has used the screen, so the agent at work must look again, and be told, before it acts. */
  interrupt(): void {
    this.interrupted = true;
    if (this.paused) return;
    this.forward(PAUSE, {});
    this.forward(RESUME, {});
  }

  /** Temporal may deliver two signals that are sent together in either order, so each waits for the last. */
  send(to: Pick<ExternalWorkflowHandle, 'signal'>, signal: string, payload: object): void {
    // A workflow that has just ended has no use for it.
    this.sent = this.sent.then(() => to.signal(signal, payload)).catch(() => undefined);
  }

  forward(signal: string, payload: object): void {
    if (this.child) this.send(this.child, signal, payload);
  }
}
