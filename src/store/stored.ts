import { createHash } from 'node:crypto';
import type { z } from 'zod';
import { type BlobId, blobIdSchema, type ImageFormat } from '../contract/blob.js';
import { UsageError } from '../contract/errors.js';
import { runIdSchema } from '../contract/job.js';
import type { Backend } from './backend.js';
import { readDocument } from './documents.js';

export function digest(content: Uint8Array | string): string {
  return createHash('sha256').update(content).digest('hex').slice(0, 32);
}

export function blobIdOf(content: Uint8Array | string, extension: ImageFormat | 'json' | 'bin'): BlobId {
  return `${digest(content)}.${extension}`;
}

/** The folder of a run or a batch, with its blobs. Every write is idempotent, since an activity can run twice. */
export abstract class Stored {
  protected readonly folder: string;

  constructor(
    protected readonly backend: Backend,
    parent: string,
    readonly id: string,
  ) {
    const valid = runIdSchema.safeParse(id);
    if (!valid.success) throw new UsageError(`${JSON.stringify(id)} is no run id. ${valid.error.issues[0]?.message}.`);
    this.folder = `${parent}/${encodeURIComponent(id)}`;
  }

  async putBlob(content: Uint8Array | string, extension: ImageFormat | 'json' | 'bin'): Promise<BlobId> {
    const blob = blobIdOf(content, extension);
    await this.backend.write(this.blobKey(blob), content);
    return blob;
  }

  putJson(value: unknown): Promise<BlobId> {
    return this.putBlob(JSON.stringify(value), 'json');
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

  protected blobKey(blob: BlobId): string {
    return `${this.folder}/blobs/${blobIdSchema.parse(blob)}`;
  }

  protected async removeParts(parts: string[]): Promise<void> {
    await Promise.all(parts.map((part) => this.backend.remove(`${this.folder}/${part}`)));
  }

  private missing(blob: BlobId): never {
    throw new Error(`${this.locateBlob(blob)} is missing from the store`);
  }
}
