import { buffer } from 'node:stream/consumers';
import type { BlobId } from '../../contract/blob.js';
import type { Job } from '../../contract/job.js';
import type { RunFile, RunSummary } from '../../contract/run.js';
import type { Step } from '../../contract/step.js';
import { inOrder } from '../../local/in-order.js';
import { viewerPage } from './page.js';
import type { Source } from './source.js';

const MOST_FILE_BYTES = 25_000_000;

/** What an exported page shows. Each blob, and each file under its `path`, is base64 in the element of that id. */
export interface Report {
  version: 1;
  run: RunSummary;
  job: Job;
  steps: Step[];
}

function blobsOf({ steps, summary }: Source): BlobId[] {
  const named = steps.flatMap((step) => [
    step.screenshot,
    step.screenshotAfter,
    step.observation,
    ...step.calls.map(({ reply }) => reply),
    ...step.actions.map(({ image }) => image?.blob),
  ]);
  return [...new Set([summary.waiting?.screenshot, ...named])].filter((blob) => typeof blob === 'string');
}

function embed(id: string, bytes: Uint8Array): string {
  return `<script type="text/plain" id="${id}">${Buffer.from(bytes).toString('base64')}</script>\n`;
}

/** The viewer with the run inside it. The blobs come last, so that the page is in use while they are still read. */
export async function* reportParts(source: Source): AsyncGenerator<string> {
  const { run, summary, job, steps } = source;
  // A report is passed around, so it does not say where the store is.
  const pathOf = (file: RunFile, index: number): string => (file.bytes > MOST_FILE_BYTES ? '' : `file-${index}`);
  const files = summary.files.map((file, index) => ({ ...file, path: pathOf(file, index) }));
  const report: Report = { version: 1, run: { ...summary, files }, job, steps };
  yield (await viewerPage(JSON.stringify(report))).html;
  yield* inOrder(blobsOf(source), async (blob) => embed(blob, await run.blob(blob)));
  for (const [index, file] of summary.files.entries()) {
    const id = pathOf(file, index);
    if (id) yield embed(id, await buffer(await run.openFile(file)));
  }
}
