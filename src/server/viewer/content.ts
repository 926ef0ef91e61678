import { createContext } from 'preact';
import { useContext, useLayoutEffect, useMemo } from 'preact/hooks';
import type { BlobId } from '../../contract/blob.js';
import type { RunFile } from '../../contract/run.js';
import { getBlob, runPath } from './api.js';
import { type Loaded, useLoad } from './hooks.js';

const MOST_KEPT = 300;

/** Where a run's screenshots and files come from: the server, or the exported page itself. */
export interface Content {
  blob(id: BlobId): Promise<Blob>;
  /** `nth` counts the files of its name from 1. */
  file(file: RunFile, nth: number): Promise<Blob>;
}

export function servedContent(run: string): Content {
  const kept = new Map<BlobId, Promise<Blob>>();
  return {
    blob(id) {
      const blob = kept.get(id) ?? getBlob(`${runPath(run)}/blobs/${id}`);
      blob.catch(() => kept.delete(id));
      kept.delete(id);
      kept.set(id, blob);
      const [oldest = id] = kept.keys();
      if (kept.size > MOST_KEPT) kept.delete(oldest);
      return blob;
    },
    file: ({ name }, nth) => getBlob(`${runPath(run)}/files/${encodeURIComponent(name)}?nth=${nth}`),
  };
}

async function embedded(id: string): Promise<Blob> {
  // An element is whole once the parser has gone past it.
  while (document.readyState === 'loading' && !document.getElementById(id)?.nextSibling)
    await new Promise(requestAnimationFrame);
  const text = document.getElementById(id)?.textContent;
  if (typeof text !== 'string') throw new Error('This report does not hold it. Take it from the store.');
  const binary = atob(text);
  const bytes = new Uint8Array(binary.length);
  for (let index = 0; index < bytes.length; index++) bytes[index] = binary.charCodeAt(index);
  return new Blob([bytes]);
}

export const ContentOf = createContext<Content>({ blob: embedded, file: ({ path }) => embedded(path) });

/** An address for an image. The one before stays until it has loaded, so stepping does not flicker. */
export function useImage(id: BlobId | null | undefined): Loaded<string> {
  const content = useContext(ContentOf);
  const { value: blob, problem } = useLoad(id, async () => (id ? content.blob(id) : undefined));
  const url = useMemo(
    () => blob && URL.createObjectURL(new Blob([blob], { type: `image/${id?.split('.')[1]}` })),
    [blob],
  );
  useLayoutEffect(() => () => URL.revokeObjectURL(url ?? ''), [url]);
  return { value: url, problem };
}

export function useJson<T>(id: BlobId | undefined): Loaded<T | undefined> {
  const content = useContext(ContentOf);
  return useLoad(
    id,
    async (): Promise<T | undefined> => (id ? JSON.parse(await (await content.blob(id)).text()) : undefined),
  );
}

/** A blob's address has our origin, so it gets a type that no browser renders. */
export function save(blob: Blob, name: string): void {
  const href = URL.createObjectURL(new Blob([blob], { type: 'application/octet-stream' }));
  Object.assign(document.createElement('a'), { href, download: name }).click();
  setTimeout(() => URL.revokeObjectURL(href), 60_000);
}
