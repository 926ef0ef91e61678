import type { Readable } from 'node:stream';

/** Bytes under keys such as `runs/a/state.json`. A reader never sees half of a write. */
export interface Backend {
  read(key: string): Promise<Uint8Array | undefined>;
  /** For files of any size. */
  stream(key: string): Promise<Readable | undefined>;
  write(key: string, bytes: Uint8Array | string): Promise<void>;
  /** Copies a local file of any size. */
  upload(key: string, path: string): Promise<void>;
  /** Writes only if the key is new, and says whether it was. Of several callers at once, exactly one wins. */
  create(key: string, bytes: Uint8Array | string): Promise<boolean>;
  /** The sorted names of the keys and folders directly in a folder. */
  list(folder: string): Promise<string[]>;
  /** Removes a key, or a folder with all in it. */
  remove(key: string): Promise<void>;
  /** Where a person finds the key: a path or a URL. */
  locate(key: string): string;
}
