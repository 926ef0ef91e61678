import { Readable } from 'node:stream';
import { z } from 'zod';
import { reportParts } from '../../client/export/html.js';
import { readSource } from '../../client/export/source.js';
import { blobIdSchema, mediaTypeOf } from '../../contract/blob.js';
import { NotFoundError } from '../../contract/errors.js';
import { asConflict } from '../start.js';
import { idSchema, type Route, route, wholeNumber } from './route.js';

const BYTES = 'application/octet-stream';

/** What a site wrote is never given a type that a browser would render on our origin. */
function download(name: string, content: Readable): Response {
  const encoded = encodeURIComponent(Buffer.from(name).toString()).replaceAll(
    /['()*]/g,
    (sign) => `%${sign.charCodeAt(0).toString(16)}`,
  );
  const plain = name.replaceAll(/[^\w. -]/g, '_');
  // Node and the DOM each declare this one class.
  return new Response(Readable.toWeb(content) as ReadableStream, {
    headers: {
      'content-type': BYTES,
      'content-disposition': `attachment; filename="${plain}"; filename*=UTF-8''${encoded}`,
    },
  });
}

const file = route(
  {
    method: 'get',
    path: '/runs/:id/files/:name',
    name: 'getFile',
    summary: "One of the run's files",
    parameters: idSchema.extend({
      name: z.string(),
      nth: wholeNumber(1, 1e6).default(1).describe('Which, if several have this name'),
    }),
    returns: BYTES,
  },
  async ({ client, parameters: { id, name, nth } }) => {
    const run = client.run(id);
    const found = (await run.status()).files.filter((candidate) => candidate.name === name)[nth - 1];
    if (!found) throw new NotFoundError(`The run ${id} has no file ${JSON.stringify(name)}.`);
    return download(name, await run.openFile(found));
  },
);

const blob = route(
  {
    method: 'get',
    path: '/runs/:id/blobs/:blob',
    name: 'getBlob',
    summary: 'A screenshot, an observation or a raw reply that a step refers to',
    parameters: idSchema.extend({ blob: blobIdSchema }),
    returns: '*/*',
  },
  async ({ client, parameters }) =>
    new Response(Buffer.from(await client.run(parameters.id).blob(parameters.blob)), {
      headers: { 'content-type': mediaTypeOf(parameters.blob) },
    }),
);

const report = route(
  {
    method: 'get',
    path: '/runs/:id/report',
    name: 'getReport',
    summary: 'The run as one HTML file',
    parameters: idSchema,
    returns: BYTES,
  },
  async ({ client, parameters: { id } }) => {
    const source = await readSource(client.run(id)).catch(asConflict);
    return download(`${id}.html`, Readable.from(reportParts(source), { objectMode: false }));
  },
);

export const CONTENT_ROUTES: Route[] = [file, blob, report];
