import { z } from 'zod';
import { sizeSchema } from './geometry.js';

/** Names content in a run's part of the store: its hash, then an extension that gives the media type. */
export const blobIdSchema = z.string().regex(/^[0-9a-f]{32}\.(jpeg|png|webp|json|bin)$/);
export type BlobId = z.infer<typeof blobIdSchema>;

export const imageFormatSchema = z.enum(['jpeg', 'png', 'webp']);
export type ImageFormat = z.infer<typeof imageFormatSchema>;

export const imageRefSchema = sizeSchema.extend({ blob: blobIdSchema });
export type ImageRef = z.infer<typeof imageRefSchema>;

export const imageSchema = sizeSchema.extend({
  bytes: z.custom<Uint8Array>((value) => value instanceof Uint8Array),
  format: imageFormatSchema,
});
export type Image = z.infer<typeof imageSchema>;

export function mediaTypeOf(blob: BlobId): string {
  const extension = blob.slice(blob.indexOf('.') + 1);
  return { json: 'application/json', bin: 'application/octet-stream' }[extension] ?? `image/${extension}`;
}
