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
import type { BlobId } from '../contract/blob.js';
import { modelLabel } from '../contract/model.js';
import { type Recipe, recipeSchema } from '../contract/recipe.js';
import { blankResult } from '../contract/result.js';
import { inOrder } from '../local/in-order.js';
import type { Backend } from './backend.js';
import { readDocument } from './documents.js';
import { Stored } from './stored.js';

export const BATCHES = 'batches';
const PAGE_ROWS = 100;

const pageSchema = z.object({ version: z.literal(1), rows: z.array(rowSchema) });
const keptResultSchema = rowResultSchema.extend({ version: z.literal(1), round: z.number() });
type KeptResult = z.infer<typeof keptResultSchema>;
const repairSchema = z.object({ version: z.literal(1), run: z.string() });

/** All that the store keeps of one batch, besides its runs. */
export class StoredBatch extends Stored {
  private page: { blob: BlobId; read: Promise<z.infer<typeof pageSchema>> } | undefined;

  constructor(backend: Backend, id: string) {
    super(backend, BATCHES, id);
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

  /** A worker that was frozen while the batch went on without it must not set the ledger back. */
  async saveLedger(ledger: Ledger): Promise<void> {
    if (((await this.ledger())?.pass ?? 0) > (ledger.pass ?? 0)) return;
    await this.backend.write(`${this.folder}/ledger.json`, JSON.stringify(ledger));
  }

  /** Parsed first, so that a recipe has one name whatever the order in which its fields were written. */
  putRecipe(recipe: Recipe): Promise<BlobId> {
    return this.putJson(recipeSchema.parse(recipe));
  }

  recipe(blob: BlobId): Promise<Recipe> {
    return this.json(blob, recipeSchema);
  }

  async putRows(rows: Row[]): Promise<BlobId[]> {
    const pages: BlobId[] = [];
    for (let first = 0; first < rows.length; first += PAGE_ROWS)
      pages.push(await this.putJson({ version: 1, rows: rows.slice(first, first + PAGE_ROWS) }));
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
    for await (const result of inOrder(names, (name) => this.result(Number.parseInt(name, 10))))
      if (result) yield result;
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

  /** Deletes all but the record and the ledger, which keep the id claimed and hold the counts. */
  async prune(record: BatchRecord): Promise<void> {
    if (!record.pruned) await this.saveRecord({ ...record, pruned: true });
    await this.removeParts(['blobs', 'results', 'repairs']);
  }
}
