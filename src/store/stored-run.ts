import { createHash } from 'node:crypto';
import type { Readable } from 'node:stream';
import { z } from 'zod';
import { type BlobId, blobIdSchema, type Image, type ImageFormat, type ImageRef } from '../contract/blob.js';
import { UsageError } from '../contract/errors.js';
import { runIdSchema } from '../contract/job.js';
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

/** One empty key a run, named by its time of creation, so that a list reads only the runs that it shows. */
export const INDEX = 'index';

const pauseSchema = z.object({ version: z.literal(1), at: z.iso.datetime() });

export function digest(content: Uint8Array | string): string {
  return createHash('sha256').update(content).digest('hex').slice(0, 32);
}

export function blobIdOf(content: Uint8Array | string, extension: ImageFormat | 'json' | 'bin'): BlobId {
  return `${digest(content)}.${extension}`;
}

function padded(number: number): string {
  return String(number).padStart(6, '0');
}

function stamped(state: Omit<RunState, 'version' | 'updatedAt'>): string {
  return JSON.stringify({ ...state, version: 1, updatedAt: new Date().toISOString() } satisfies RunState);
}

/** All that the store keeps of one run. Every write is idempotent, since an activity can run twice. */
export class StoredRun {
  private readonly folder: string;

  constructor(
    private readonly backend: Backend,
    readonly id: string,
  ) {
    const valid = runIdSchema.safeParse(id);
    if (!valid.success) throw new UsageError(`${JSON.stringify(id)} is no run id. ${valid.error.issues[0]?.message}.`);
    this.folder = `runs/${encodeURIComponent(id)}`;
  }

  /** Where the run is kept, as a path or a URL. */
  get location(): string {
    return this.backend.locate(this.folder);
  }

  /** Takes the id for this record unless it is taken. Returns the record that holds it. */
  async claim(fields: Pick<RunRecord, 'job' | 'queue'> & Partial<RunRecord>): Promise<RunRecord> {
    const record: RunRecord = { version: 1, id: this.id, createdAt: new Date().toISOString(), ...fields };
    const isNew = await this.backend.create(`${this.folder}/run.json`, JSON.stringify(record));
    const holder = isNew ? record : ((await this.record()) ?? record);
    await this.backend.write(this.indexKey(holder), '');
    return holder;
  }

  record(): Promise<RunRecord | undefined> {
    return readDocument(this.backend, `${this.folder}/run.json`, runRecordSchema);
  }

  state(): Promise<RunState | undefined> {
    return readDocument(this.backend, `${this.folder}/state.json`, runStateSchema);
  }

  saveState(state: Omit<RunState, 'version' | 'updatedAt'>): Promise<void> {
    return this.backend.write(`${this.folder}/state.json`, stamped(state));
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
    await this.saveState({
      ...state,
      cutOff: true,
      result: { ...reached, status: 'error', reason, waiting: undefined },
    });
  }

  /**
   * For a worker, which may have been frozen while the run went on without it. `order` grows with each state.
   * Whoever has written over a later state puts it back.
   */
  async saveStateInOrder(state: Omit<RunState, 'version' | 'updatedAt'>, order: number): Promise<void> {
    const folder = `${this.folder}/states`;
    let name = `${hasEnded(state.result.status) ? 'z' : ''}${String(order).padStart(15, '0')}.json`;
    let content: Uint8Array | string | undefined = stamped(state);
    await this.backend.write(`${folder}/${name}`, content);
    for (let written: string | undefined; ; written = name) {
      const latest = (await this.backend.list(folder)).at(-1);
      if (!latest || latest === written) return;
      if (latest !== name) content = await this.backend.read(`${folder}/${latest}`);
      name = latest;
      if (content) await this.backend.write(`${this.folder}/state.json`, content);
    }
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

  async putBlob(content: Uint8Array | string, extension: ImageFormat | 'json' | 'bin'): Promise<BlobId> {
    const blob = blobIdOf(content, extension);
    await this.backend.write(this.blobKey(blob), content);
    return blob;
  }

  async putImage({ bytes, format, width, height }: Image): Promise<ImageRef> {
    return { blob: await this.putBlob(bytes, format), width, height };
  }

  putJson(value: unknown): Promise<BlobId> {
    return this.putBlob(JSON.stringify(value), 'json');
  }

  /** A reply is kept under the name of its call, not of its content, so that a retried call can find it. */
  replyId(call: string): BlobId {
    return `${digest(call)}.json`;
  }

  saveReply(call: string, reply: unknown): Promise<void> {
    return this.backend.write(this.blobKey(this.replyId(call)), JSON.stringify(reply));
  }

  findBlob(blob: BlobId): Promise<Uint8Array | undefined> {
    return this.backend.read(this.blobKey(blob));
  }

  async blob(blob: BlobId): Promise<Uint8Array> {
    return (await this.findBlob(blob)) ?? this.missing(blob);
  }

  findJson<Schema extends z.ZodType>(blob: BlobId, schema: Schema): Promise<z.infer<Schema> | undefined> {
    return readDocument(this.backend, this.blobKey(blob), schema);
  }

  async json<Schema extends z.ZodType>(blob: BlobId, schema: Schema): Promise<z.infer<Schema>> {
    return (await this.findJson(blob, schema)) ?? this.missing(blob);
  }

  locateBlob(blob: BlobId): string {
    return this.backend.locate(this.blobKey(blob));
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
    await this.saveState({ ...state, pruned: true, result: { ...state.result, files: [] } });
    for (const part of ['steps', 'states', 'blobs', 'files', 'temporal'])
      await this.backend.remove(`${this.folder}/${part}`);
    await this.backend.remove(this.indexKey(record));
  }

  private indexKey(record: RunRecord): string {
    return `${INDEX}/${record.createdAt.replaceAll(/\D/g, '')}_${encodeURIComponent(this.id)}`;
  }

  private blobKey(blob: BlobId): string {
    return `${this.folder}/blobs/${blobIdSchema.parse(blob)}`;
  }

  private missing(blob: BlobId): never {
    throw new Error(`${this.locateBlob(blob)} is missing from the store`);
  }
}
