import { z } from 'zod';
import {
  type BatchRecord,
  batchRecordSchema,
  type Ledger,
  ledgerSchema,
  type Row,
  type RowResult,
  rowResultSchema,
  rowSchema,
} from '../contract/batch.js';
import { modelsOf, placeOf } from '../contract/batch-runs.js';
import { type BlobId, blobIdSchema } from '../contract/blob.js';
import { UsageError } from '../contract/errors.js';
import { runIdSchema } from '../contract/job.js';
import { modelLabel } from '../contract/model.js';
import { type Recipe, recipeSchema } from '../contract/recipe.js';
import { blankResult } from '../contract/result.js';
import type { Backend } from './backend.js';
import { readDocument } from './documents.js';
import { blobIdOf } from './stored-run.js';

export const BATCHES = 'batches';
const PAGE_ROWS = 100;
const READ_AT_ONCE = 64;

const pageSchema = z.object({ version: z.literal(1), rows: z.array(rowSchema) });
const keptResultSchema = rowResultSchema.extend({ version: z.literal(1), round: z.number() });
export type KeptResult = z.infer<typeof keptResultSchema>;
const repairSchema = z.object({ version: z.literal(1), run: z.string() });

/** All that the store keeps of one batch, besides its runs. Every write is idempotent. */
export class StoredBatch {
  private readonly folder: string;
  private page: { blob: BlobId; read: Promise<z.infer<typeof pageSchema>> } | undefined;

  constructor(
    private readonly backend: Backend,
    readonly id: string,
  ) {
    const valid = runIdSchema.safeParse(id);
    if (!valid.success) throw new UsageError(`${JSON.stringify(id)} is no run id. ${valid.error.issues[0]?.message}.`);
    this.folder = `${BATCHES}/${encodeURIComponent(id)}`;
  }

  record(): Promise<BatchRecord | undefined> {
    return readDocument(this.backend, `${this.folder}/batch.json`, batchRecordSchema);
  }

  /** Takes the id, and says whether it was free. */
  claim(record: BatchRecord): Promise<boolean> {
    return this.backend.create(`${this.folder}/batch.json`, JSON.stringify(record));
  }

  saveRecord(record: BatchRecord): Promise<void> {
    return this.backend.write(`${this.folder}/batch.json`, JSON.stringify(record));
  }

  ledger(): Promise<Ledger | undefined> {
    return readDocument(this.backend, `${this.folder}/ledger.json`, ledgerSchema);
  }

  saveLedger(ledger: Ledger): Promise<void> {
    return this.backend.write(`${this.folder}/ledger.json`, JSON.stringify(ledger));
  }

  async putBlob(content: Uint8Array | string, extension: 'json' | 'bin'): Promise<BlobId> {
    const blob = blobIdOf(content, extension);
    await this.backend.write(this.blobKey(blob), content);
    return blob;
  }

  async blob(blob: BlobId): Promise<Uint8Array> {
    return (await this.backend.read(this.blobKey(blob))) ?? this.missing(blob);
  }

  /** Parsed first, so that a recipe has one name whatever the order in which its fields were written. */
  putRecipe(recipe: Recipe): Promise<BlobId> {
    return this.putBlob(JSON.stringify(recipeSchema.parse(recipe)), 'json');
  }

  recipe(blob: BlobId): Promise<Recipe> {
    return this.json(blob, recipeSchema);
  }

  async putRows(rows: Row[]): Promise<BlobId[]> {
    const pages: BlobId[] = [];
    for (let first = 0; first < rows.length; first += PAGE_ROWS) {
      pages.push(
        await this.putBlob(JSON.stringify({ version: 1, rows: rows.slice(first, first + PAGE_ROWS) }), 'json'),
      );
    }
    return pages;
  }

  /** Rows count from 1. The latest page is remembered, so reading in order is cheap. */
  async row({ pages }: BatchRecord, number: number): Promise<Row> {
    const blob = pages[Math.floor((number - 1) / PAGE_ROWS)];
    if (blob && this.page?.blob !== blob) this.page = { blob, read: this.json(blob, pageSchema) };
    const row = blob && (await this.page?.read)?.rows[(number - 1) % PAGE_ROWS];
    if (!row) throw new Error(`The batch ${this.id} has no row ${number}.`);
    return row;
  }

  /** A run of the batch as it stands before it begins. */
  async blankResult(record: BatchRecord, index: number): Promise<RowResult> {
    const { row, repeat, slot } = placeOf(record, index);
    const { key, inputs } = await this.row(record, row);
    const model = modelsOf(record)[slot];
    const place = { index, row, key, inputs, repeat, model: model ? modelLabel(model) : null };
    return rowResultSchema.parse({ ...blankResult(''), ...place, id: null, attempt: 0, uncertain: false });
  }

  /** Of the latest attempt that has ended. */
  result(index: number): Promise<KeptResult | undefined> {
    return readDocument(this.backend, `${this.folder}/results/${index}.json`, keptResultSchema);
  }

  /** In no order. */
  async *results(): AsyncGenerator<KeptResult> {
    const names = await this.backend.list(`${this.folder}/results`);
    while (names.length > 0) {
      const read = names.splice(-READ_AT_ONCE).map((name) => this.result(Number.parseInt(name, 10)));
      yield* (await Promise.all(read)).filter((result) => result !== undefined);
    }
  }

  saveResult(result: RowResult, round: number): Promise<void> {
    const kept: KeptResult = { ...result, version: 1, round };
    return this.backend.write(`${this.folder}/results/${result.index}.json`, JSON.stringify(kept));
  }

  /** The run that holds a turn at repairing a recipe. The first to ask gets it. */
  async takeRepairTurn(recipe: BlobId, turn: number, run: string): Promise<string> {
    const key = `${this.folder}/repairs/${recipe}-${turn}`;
    const holder = async (): Promise<string | undefined> => (await readDocument(this.backend, key, repairSchema))?.run;
    if (!(await holder())) await this.backend.create(key, JSON.stringify({ version: 1, run }));
    return (await holder()) ?? run;
  }

  private async json<Schema extends z.ZodType>(blob: BlobId, schema: Schema): Promise<z.infer<Schema>> {
    return (await readDocument(this.backend, this.blobKey(blob), schema)) ?? this.missing(blob);
  }

  private blobKey(blob: BlobId): string {
    return `${this.folder}/blobs/${blobIdSchema.parse(blob)}`;
  }

  private missing(blob: BlobId): never {
    throw new Error(`${this.backend.locate(this.blobKey(blob))} is missing from the store`);
  }
}
