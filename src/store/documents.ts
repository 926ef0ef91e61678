import { z } from 'zod';
import type { Backend } from './backend.js';

/** The JSON under a key, checked against its schema; undefined if there is none. */
export async function readDocument<Schema extends z.ZodType>(
  backend: Backend,
  key: string,
  schema: Schema,
): Promise<z.infer<Schema> | undefined> {
  const bytes = await backend.read(key);
  if (!bytes) return undefined;
  try {
    return schema.parse(JSON.parse(new TextDecoder().decode(bytes)));
  } catch (error) {
    const cause = error instanceof z.ZodError ? z.prettifyError(error) : String(error);
    throw new Error(`${backend.locate(key)} is damaged, or was written by a newer Steadyhand: ${cause}`);
  }
}
