import type { BatchRecord, Ledger } from '../../contract/batch.js';
import type { StoredBatch } from '../../store/stored-batch.js';
import type { AgentContext } from '../context.js';

/** One pass over a batch. The ledger is changed in place; a pass that is run again starts from the same one. */
export interface Pass {
  context: AgentContext;
  batch: StoredBatch;
  record: BatchRecord;
  ledger: Ledger;
}
