import { randomUUID } from 'node:crypto';
import { mkdirSync, renameSync, statSync } from 'node:fs';
import { rm } from 'node:fs/promises';
import { extname, join } from 'node:path';
import { namesIn } from '../../local/files.js';
import type { DeviceContext } from '../device.js';
import { RECORDING } from '../recorder.js';
import type { Activity } from './activity.js';
import { firstLine } from './browser.js';

const WAIT_MS = 60_000;
const MAX_STEM_BYTES = 180;

/** A name that is harmless on any file system, and that differs from those taken in more than letter case. */
export function safeName(suggested: string, taken: string[]): string {
  const clean = (suggested.split(/[/\\]/).pop() ?? '')
    .replaceAll(/[\p{Cc}\p{Cf}\p{Cs}<>:"|?*]/gu, '_')
    .replaceAll(/^[\s.-]+|[\s.]+$/g, '')
    .replace(/^(con|prn|aux|nul|com\d|lpt\d)(?=\.|$)/i, '_$1');
  const extension = extname(clean).length <= 12 ? extname(clean) : '';
  const letters = Array.from(clean.slice(0, clean.length - extension.length)).slice(0, MAX_STEM_BYTES);
  while (Buffer.byteLength(letters.join('')) > MAX_STEM_BYTES) letters.pop();
  const stem = letters.join('') || 'download';
  const used = new Set(taken.map((name) => name.toLowerCase()));
  let name = stem + extension;
  for (let copy = 2; used.has(name.toLowerCase()); copy++) name = `${stem} (${copy})${extension}`;
  return name;
}

/** Keeps a download in the session's folder once `write` has completed it, and reports it either way. */
export async function keepDownload(
  context: DeviceContext,
  activity: Activity,
  suggested: string,
  write: (path: string) => Promise<void>,
): Promise<void> {
  const folder = join(context.folder, 'downloads');
  const draft = join(folder, `.${randomUUID()}.part`);
  const label = JSON.stringify(safeName(suggested, []));
  activity.start(draft, WAIT_MS, `The download of ${label} is still going on.`);
  try {
    mkdirSync(folder, { recursive: true, mode: 0o700 });
    await write(draft);
    const name = safeName(suggested, [...namesIn(folder), ...(context.record ? [RECORDING] : [])]);
    const path = join(folder, name);
    renameSync(draft, path);
    const { size: bytes } = statSync(path);
    context.emit({ file: { name, path, bytes } });
    context.emit({ note: `Downloaded ${JSON.stringify(name)} (${bytes} bytes).` });
  } catch (error) {
    context.emit({ note: `The download of ${label} failed: ${firstLine(error)}` });
    await rm(draft, { force: true });
  } finally {
    activity.end(draft);
  }
}
