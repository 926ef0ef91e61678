import { z } from 'zod';
import { batchSummarySchema, rowResultSchema } from '../../contract/batch.js';
import { idSchema, type Route, route, wholeNumber } from './route.js';

const list = route(
  {
    method: 'get',
    path: '/batches',
    name: 'listBatches',
    summary: 'List batches, newest first',
    parameters: z.object({}),
    returns: z.object({ batches: z.array(batchSummarySchema) }),
  },
  async ({ client }) => ({ batches: await client.listBatches() }),
);

const status = route(
  {
    method: 'get',
    path: '/batches/:id',
    name: 'getBatch',
    summary: 'Where a batch stands',
    parameters: idSchema,
    returns: batchSummarySchema,
  },
  ({ client, parameters }) => client.batch(parameters.id).status(),
);

const rows = route(
  {
    method: 'get',
    path: '/batches/:id/rows',
    name: 'listRows',
    summary: "Where each of a batch's runs stands",
    parameters: idSchema.extend({ from: wholeNumber(1, 1e9).default(1), limit: wholeNumber(1, 1000).default(100) }),
    returns: z.object({
      rows: z.array(rowResultSchema),
      next: z.number().nullable().describe('The `from` of the next page'),
    }),
  },
  async ({ client, parameters: { id, from, limit } }) => {
    const found = await client.batch(id).rows({ from, limit: limit + 1 });
    return { rows: found.slice(0, limit), next: found[limit]?.index ?? null };
  },
);

export const BATCH_ROUTES: Route[] = [list, status, rows];
