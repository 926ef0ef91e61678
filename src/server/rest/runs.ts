import { streamSSE } from 'hono/streaming';
import { z } from 'zod';
import { actionResultSchema, actionSchema } from '../../contract/action.js';
import { blobIdSchema } from '../../contract/blob.js';
import { UsageError } from '../../contract/errors.js';
import { sizeSchema } from '../../contract/geometry.js';
import { jobFileSchema, runIdSchema } from '../../contract/job.js';
import { runRecordSchema, runSummarySchema, statusSchema } from '../../contract/run.js';
import { stepSchema } from '../../contract/step.js';
import { isControl } from '../../contract/targets.js';
import { asConflict, startUntrusted } from '../start.js';
import { STEERING } from '../steering.js';
import { waitFor } from '../waiting.js';
import { idSchema, type Route, route, wholeNumber } from './route.js';

/** Proxies close a connection that has been silent for a minute. */
const KEEP_ALIVE_MS = 20_000;

const from = wholeNumber(1, 1e9).default(1).describe('The index of the first step');

const start = route(
  {
    method: 'post',
    path: '/runs',
    name: 'startRun',
    summary: 'Start a job. If its id exists, this is that run, and nothing is done again.',
    parameters: z.object({}),
    body: jobFileSchema,
    returns: runSummarySchema,
    also: { 201: 'A new run' },
  },
  async ({ client, written, context }) => {
    const { run, isNew } = await startUntrusted(client, written);
    return context.json(run, isNew ? 201 : 200, { location: `/api/runs/${encodeURIComponent(run.id)}` });
  },
);

const list = route(
  {
    method: 'get',
    path: '/runs',
    name: 'listRuns',
    summary: 'List runs, newest first',
    parameters: z.strictObject({
      status: statusSchema.optional(),
      search: z.string().max(200).optional().describe('Text in the id, the task or the model'),
      limit: wholeNumber(1, 1000).default(50),
      before: runIdSchema.optional().describe('The `next` of the page before'),
    }),
    returns: z.object({ runs: z.array(runSummarySchema), next: z.string().nullable() }),
  },
  async ({ client, parameters }) => {
    const found = await client.list({ ...parameters, limit: parameters.limit + 1 });
    const runs = found.slice(0, parameters.limit);
    return { runs, next: found.length > runs.length ? runs.at(-1)?.id : null };
  },
);

const status = route(
  {
    method: 'get',
    path: '/runs/:id',
    name: 'getRun',
    summary: 'Where a run stands, and once it has ended, its result',
    parameters: idSchema.extend({
      wait: wholeNumber(0, 600).default(0).describe('Seconds to wait for it to end, be paused or need a person'),
    }),
    returns: runSummarySchema,
  },
  ({ client, parameters: { id, wait }, context }) =>
    waitFor(client.run(id), { ms: wait * 1000, signal: context.req.raw.signal }),
);

const record = route(
  {
    method: 'get',
    path: '/runs/:id/record',
    name: 'getRecord',
    summary: 'The job as it was resolved at the start',
    parameters: idSchema,
    returns: runRecordSchema,
  },
  ({ client, parameters }) => client.run(parameters.id).record(),
);

const steps = route(
  {
    method: 'get',
    path: '/runs/:id/steps',
    name: 'listSteps',
    summary: 'The steps taken so far',
    parameters: idSchema.extend({ from, limit: wholeNumber(1, 1000).default(100) }),
    returns: z.object({
      steps: z.array(stepSchema),
      next: z.number().nullable().describe('The `from` of the next page'),
    }),
  },
  async ({ client, parameters: { id, from, limit } }) => {
    const found = await client.run(id).history({ from, limit: limit + 1 });
    return { steps: found.slice(0, limit), next: found[limit]?.index ?? null };
  },
);

const events = route(
  {
    method: 'get',
    path: '/runs/:id/events',
    name: 'followRun',
    summary: 'Server-sent `step` and `status` events, until the run ends. Last-Event-ID is the index of a step.',
    parameters: idSchema.extend({ from }),
    returns: 'text/event-stream',
  },
  async ({ client, parameters, context }) => {
    const run = client.run(parameters.id);
    await run.record();
    const last = wholeNumber(1, 1e9).safeParse(context.req.header('last-event-id')).data;
    context.header('x-accel-buffering', 'no');
    return streamSSE(
      context,
      async (stream) => {
        const left = new AbortController();
        stream.onAbort(() => left.abort());
        const timer = setInterval(() => void stream.write(':\n\n'), KEEP_ALIVE_MS);
        try {
          for await (const event of run.events({ from: last ? last + 1 : parameters.from, signal: left.signal })) {
            if ('step' in event)
              await stream.writeSSE({ event: 'step', id: String(event.step.index), data: JSON.stringify(event.step) });
            else await stream.writeSSE({ event: 'status', data: JSON.stringify(event.status) });
          }
        } finally {
          clearInterval(timer);
        }
      },
      // With a handler, Hono sends the message as an `error` event.
      async () => undefined,
    );
  },
);

const steering = Object.entries(STEERING).map(([name, way]) =>
  route(
    {
      method: 'post',
      path: `/runs/:id/${name}`,
      name,
      summary: way.summary,
      parameters: idSchema,
      body: way.input,
      returns: runSummarySchema,
    },
    ({ client, parameters, body }) => way.send(client.run(parameters.id), body),
  ),
);

const takeOver = route(
  {
    method: 'post',
    path: '/runs/:id/take-over',
    name: 'takeOver',
    summary: 'Use the screen of a run that is paused or waiting. With no action, only look.',
    parameters: idSchema,
    body: z.strictObject({ action: actionSchema.optional() }),
    returns: z.object({
      screenshot: blobIdSchema.nullable(),
      observation: blobIdSchema,
      size: sizeSchema,
      url: z.string().optional(),
      result: actionResultSchema.optional(),
    }),
  },
  ({ client, parameters, body }) => {
    const action = body?.action;
    if (action && (isControl(action) || action.type === 'wait' || action.type === 'zoom'))
      throw new UsageError(`action: ${action.type} is no input for a screen.`);
    return client.run(parameters.id).takeOver(action).catch(asConflict);
  },
);

export const RUN_ROUTES: Route[] = [start, list, status, record, steps, events, ...steering, takeOver];
