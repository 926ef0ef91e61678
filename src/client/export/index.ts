import { randomUUID } from 'node:crypto';
import { createWriteStream, existsSync, statSync } from 'node:fs';
import { mkdir, rename, rm } from 'node:fs/promises';
import { dirname, join, resolve } from 'node:path';
import { pipeline } from 'node:stream/promises';
import { messageOf, UsageError } from '../../contract/errors.js';
import { EXPORT_FORMATS, type ExportFormat } from './formats.js';
import { reportParts } from './html.js';
import { type ReadableRun, readSource, type Source } from './source.js';

async function makeFolder(path: string): Promise<void> {
  await mkdir(path, { recursive: true }).catch((error: unknown) => {
    throw new UsageError(`The folder ${path} cannot be made: ${messageOf(error)}`);
  });
}

/** A failed export leaves what was at the path as it was. */
async function toFile(path: string, write: (draft: string) => Promise<void>): Promise<void> {
  if (existsSync(path) && !statSync(path).isFile())
    throw new UsageError(`${path} is not a file, and this format is one file.`);
  await makeFolder(dirname(path));
  const draft = join(dirname(path), `.${randomUUID()}.tmp`);
  try {
    await write(draft);
    await rename(draft, path);
  } finally {
    await rm(draft, { force: true });
  }
}

/** The index is written last, so a folder that has one is complete. */
async function toFolder(index: string, groups: AsyncIterable<object[]>): Promise<void> {
  if (existsSync(index))
    throw new UsageError(`${index} exists, and the screenshots of two runs would be mixed. Choose another folder.`);
  async function* lines(): AsyncGenerator<string> {
    for await (const group of groups) yield group.map((line) => `${JSON.stringify(line)}\n`).join('');
  }
  await toFile(index, (draft) => pipeline(lines, createWriteStream(draft)));
}

// Each format but html needs sharp, which is slow to load.
const WRITERS: Record<ExportFormat, (source: Source, path: string) => Promise<void>> = {
  html: (source, path) => toFile(path, (draft) => pipeline(reportParts(source), createWriteStream(draft))),
  async scalecua(source, folder) {
    const { scalecuaLines } = await import('./scalecua.js');
    await toFolder(join(folder, 'action.jsonl'), scalecuaLines(source, folder));
  },
  async osworld(source, folder) {
    const { osworldLines } = await import('./osworld.js');
    await toFolder(join(folder, 'traj.jsonl'), osworldLines(source, folder));
  },
  async video(source, path) {
    const { writeVideo } = await import('./video.js');
    await toFile(path, (draft) => writeVideo(source, draft));
  },
};

export async function exportRun(run: ReadableRun, format: ExportFormat, path: string): Promise<string> {
  if (!EXPORT_FORMATS.includes(format))
    throw new UsageError(`${JSON.stringify(format)} is no format. The formats are ${EXPORT_FORMATS.join(', ')}.`);
  await WRITERS[format](await readSource(run), resolve(path));
  return resolve(path);
}
