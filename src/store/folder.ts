import { randomUUID } from 'node:crypto';
import { existsSync, mkdirSync, readFileSync, renameSync, writeFileSync } from 'node:fs';
import { chmod, copyFile, link, open, readdir, rm, writeFile } from 'node:fs/promises';
import { dirname, join, resolve, sep } from 'node:path';
import { setImmediate } from 'node:timers/promises';
import { hasCode } from '../local/errno.js';
import type { Backend } from './backend.js';

const DRAFT = '.draft-';
/** A long scan must let timers run, or the activities of its process would miss their heartbeats. */
const READS_A_TURN = 200;

function unless<T>(code: string, value: T): (error: unknown) => T {
  return (error) => {
    if (hasCode(error, code)) return value;
    throw error;
  };
}

/** Records and screenshots are read and written synchronously: at their size the thread pool costs more than the I/O. */
export function openFolder(folder: string): Backend {
  const root = resolve(folder);

  function locate(key: string): string {
    const path = resolve(root, key);
    if (!path.startsWith(root + sep)) throw new Error(`${key} is outside the store`);
    return path;
  }

  let reads = 0;
  async function read(key: string): Promise<Buffer | undefined> {
    if (++reads % READS_A_TURN === 0) await setImmediate();
    const path = locate(key);
    // Whoever follows a run mostly asks for what is not there yet, and an error is slow to make.
    return existsSync(path) ? readFileSync(path) : undefined;
  }

  /** Fills a draft beside the key and then publishes it, so a kill or a full disk leaves no half-written file. */
  async function throughDraft<T>(
    key: string,
    fill: (draft: string) => void | Promise<void>,
    publish: (draft: string, path: string) => T | Promise<T>,
  ): Promise<T> {
    const path = locate(key);
    const draft = join(dirname(path), DRAFT + randomUUID());
    try {
      mkdirSync(dirname(path), { recursive: true, mode: 0o700 });
      await fill(draft);
      return await publish(draft, path);
    } catch (error) {
      await rm(draft, { force: true });
      if (hasCode(error, 'ENOSPC', 'EDQUOT'))
        throw new Error(`The disk of the store ${root} is full.`, { cause: error });
      throw error;
    }
  }

  return {
    locate,
    read: (key) => read(key).catch(unless('ENOENT', undefined)),
    stream: (key) => open(locate(key)).then((file) => file.createReadStream(), unless('ENOENT', undefined)),
    write: (key, bytes) => throughDraft(key, (draft) => writeFileSync(draft, bytes, { mode: 0o600 }), renameSync),
    upload: (key, path) =>
      throughDraft(key, (draft) => copyFile(path, draft).then(() => chmod(draft, 0o600)), renameSync),
    create: (key, bytes) =>
      throughDraft(
        key,
        // A claim must outlast a power cut, or its id could run again.
        (draft) => writeFile(draft, bytes, { mode: 0o600, flush: true }),
        async (draft, path) => {
          const created = await link(draft, path).then(() => true, unless('EEXIST', false));
          await rm(draft);
          return created;
        },
      ),
    list: async (key) =>
      (await readdir(locate(key)).catch(unless('ENOENT', []))).filter((name) => !name.startsWith(DRAFT)).sort(),
    async remove(key) {
      if (existsSync(locate(key))) await rm(locate(key), { recursive: true, force: true });
    },
  };
}
