import type { Readable } from 'node:stream';
import { z } from 'zod';
import type { BlobId, Image, ImageRef } from '../contract/blob.js';
import { blankResult } from '../contract/result.js';
import {
  hasEnded,
  type RunFile,
  type RunRecord,
  type RunState,
  runRecordSchema,
  runStateSchema,
} from '../contract/run.js';
import { type Step, stepSchema } from '../contract/step.js';
import type { Backend } from './backend.js';
import { readDocument } from './documents.js';
import { digest, Stored } from './stored.js';

/** One empty key a run, named by its time of creation, so that a list reads only the runs that it shows. */
export const INDEX = 'index';
/** One empty key an ended run, `ID.STATUS`, so that a list by status need not read the others. */
export const ENDINGS = 'endings';

const pauseSchema = z.object({ version: z.literal(1), at: z.iso.datetime() });

function padded(number: number): string {
  return String(number).padStart(6, '0');
}

/** All that the store keeps of one run. */
export class StoredRun extends Stored {
  constructor(backend: Backend, id: string) {
    super(backend, 'runs', id);
  }

  /** Where the run is kept, as a path or a URL. */
  get location(): string {
    return this.backend.locate(this.folder);
  }

  /** Takes the id for this record unless it is taken. Returns the record that holds it. */
  async claim(fields: Pick<RunRecord, 'job' | 'queue'> & Partial<RunRecord>): Promise<RunRecord> {
    const record: RunRecord = { version: 1, id: this.id, createdAt: new Date().toISOString(), ...fields };
    // First, so that no kill can leave a run that is on no list.
    await this.backend.write(this.indexKey(record), '');
    if (await this.backend.create(`${this.folder}/run.json`, JSON.stringify(record))) return record;
    const holder = (await this.record()) ?? record;
    if (this.indexKey(holder) !== this.indexKey(record)) await this.backend.remove(this.indexKey(record));
    return holder;
  }

  record(): Promise<RunRecord | undefined> {
    return readDocument(this.backend, `${this.folder}/run.json`, runRecordSchema);
  }

  state(): Promise<RunState | undefined> {
    return readDocument(this.backend, `${this.folder}/state.json`, runStateSchema);
  }

  /** Writes a result for a run whose workflow has closed without one, as when it was terminated. */
  async endCutOff(reason: string): Promise<void> {
    const state = await this.state();
    if (state && hasEnded(state.result.status)) return;
    const last = await this.step(await this.stepCount());
    const reached = {
      ...(state?.result ?? blankResult(this.id)),
      ...(last && { steps: last.index, usage: last.total }),
    };
    await this.saveStateInOrder(
      { ...state, cutOff: true, result: { ...reached, status: 'error', reason, waiting: undefined } },
      0,
    );
  }

  /**
   * A worker may have been frozen while the run went on without it. `order` grows with each state, and an ended one
   * comes after any open one. Whoever has written over a later state puts it back.
   */
  async saveStateInOrder(state: Omit<RunState, 'version' | 'updatedAt'>, order: number): Promise<void> {
    const folder = `${this.folder}/states`;
    const isEnd = hasEnded(state.result.status);
    let name = `${isEnd ? 'z' : ''}${String(order).padStart(15, '0')}.json`;
    let content: Uint8Array | string | undefined = JSON.stringify({
      ...state,
      version: 1,
      updatedAt: new Date().toISOString(),
    } satisfies RunState);
    await this.backend.write(`${folder}/${name}`, content);
    for (let written: string | undefined; ; written = name) {
      const latest = (await this.backend.list(folder)).at(-1);
      if (!latest || latest === written) break;
      if (latest !== name) content = await this.backend.read(`${folder}/${latest}`);
      name = latest;
      if (content) await this.backend.write(`${this.folder}/state.json`, content);
    }
    if (isEnd) await this.backend.write(this.endingKey(state), '');
  }

  /** When a client last sent a pause. Without a worker, the state cannot show it. */
  async pausedAt(): Promise<string | undefined> {
    return (await readDocument(this.backend, `${this.folder}/pause.json`, pauseSchema))?.at;
  }

  notePause(at: string | undefined): Promise<void> {
    const key = `${this.folder}/pause.json`;
    return at ? this.backend.write(key, JSON.stringify({ version: 1, at })) : this.backend.remove(key);
  }

  step(index: number): Promise<Step | undefined> {
    return readDocument(this.backend, `${this.folder}/steps/${padded(index)}.json`, stepSchema);
  }

  async stepCount(): Promise<number> {
    return Number.parseInt((await this.backend.list(`${this.folder}/steps`)).at(-1) ?? '0', 10);
  }

  saveStep(step: Step): Promise<void> {
    return this.backend.write(`${this.folder}/steps/${padded(step.index)}.json`, JSON.stringify(step));
  }

  async putImage({ bytes, format, width, height }: Image): Promise<ImageRef> {
    return { blob: await this.putBlob(bytes, format), width, height };
  }

  /** A reply is kept under the name of its call, not of its content, so that a retried call can find it. */
  replyId(call: string): BlobId {
    return `${digest(call)}.json`;
  }

  saveReply(call: string, reply: unknown): Promise<void> {
    return this.backend.write(this.blobKey(this.replyId(call)), JSON.stringify(reply));
  }

  /** Each file gets a `slot` of its own, so that two of one name are both kept. */
  async saveFile(slot: string, file: RunFile): Promise<RunFile> {
    const key = `${this.folder}/files/${slot}/${file.name.replaceAll(/[/\\]|^\./g, '_')}`;
    await this.backend.upload(key, file.path);
    return { ...file, path: this.backend.locate(key) };
  }

  /** Only the end of the file's path counts, so a store can be moved. */
  openFile(file: RunFile): Promise<Readable | undefined> {
    return this.backend.stream(`${this.folder}/files/${file.path.split(/[/\\]/).slice(-2).join('/')}`);
  }

  /** The Temporal history of one of the run's workflow executions. */
  saveHistory(workflowId: string, execution: string, bytes: Uint8Array): Promise<void> {
    return this.backend.write(`${this.folder}/temporal/${execution}_${encodeURIComponent(workflowId)}.v1.pb`, bytes);
  }

  async *histories(): AsyncGenerator<{ workflowId: string; bytes: Uint8Array }> {
    for (const name of await this.backend.list(`${this.folder}/temporal`)) {
      const bytes = await this.backend.read(`${this.folder}/temporal/${name}`);
      if (bytes) yield { workflowId: decodeURIComponent(name.slice(name.indexOf('_') + 1, -'.v1.pb'.length)), bytes };
    }
  }

  /** Deletes all but the record and the result, which keep the id claimed. */
  async prune(record: RunRecord, state: RunState): Promise<void> {
    // It keeps its time, so that the next prune finishes one that was killed.
    const kept: RunState = { ...state, pruned: true, result: { ...state.result, files: [] } };
    await this.backend.write(`${this.folder}/state.json`, JSON.stringify(kept));
    await this.removeParts(['steps', 'states', 'blobs', 'files', 'temporal', 'pause.json']);
    await this.backend.remove(this.endingKey(state));
    await this.backend.remove(this.indexKey(record));
  }

  private indexKey(record: RunRecord): string {
    return `${INDEX}/${record.createdAt.replaceAll(/\D/g, '')}_${encodeURIComponent(this.id)}`;
  }

  private endingKey({ result }: Pick<RunState, 'result'>): string {
    return `${ENDINGS}/${encodeURIComponent(this.id)}.${result.status}`;
  }
}
