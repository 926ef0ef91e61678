import { isUtf8 } from 'node:buffer';
import { UsageError } from '../contract/errors.js';

/** The text of a user's file, without its BOM. Another encoding is refused, since its garbled letters would be typed. */
export function userText(bytes: Uint8Array, path: string): string {
  if (!isUtf8(bytes) || bytes.includes(0)) throw new UsageError(`${path} is not UTF-8 text. Save it as UTF-8.`);
  return new TextDecoder().decode(bytes);
}
