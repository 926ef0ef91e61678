import sharp from 'sharp';
import type { Image } from '../../contract/blob.js';

const SIGNATURE = Buffer.from('89504e470d0a1a0a', 'hex');

/** Undefined if there is no PNG. A phone with two displays prints a warning before it. */
export async function readPng(output: Buffer): Promise<Image | undefined> {
  const start = output.indexOf(SIGNATURE);
  if (start < 0) return undefined;
  const bytes = output.subarray(start);
  const found = await sharp(bytes)
    .metadata()
    .catch(() => undefined);
  return found && { bytes, width: found.width, height: found.height, format: 'png' };
}
