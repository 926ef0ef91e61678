import { writeFile } from 'node:fs/promises';
import sharp, { type Sharp } from 'sharp';
import type { PerformedAction } from '../../contract/action.js';
import { type BlobId, mediaTypeOf } from '../../contract/blob.js';
import type { Point, Size } from '../../contract/geometry.js';
import { placeOf } from './place.js';
import type { Source } from './source.js';

const ARM = 10;
/** A line is this much wider on each side than one pixel. */
const SPREAD = 1;
/** More than any screen has along a side. */
const MOST_DOTS = 10_000;
const RED = Uint8Array.of(255, 0, 0);
/** The default level takes nearly twice the time, for files that are a few percent smaller. */
const PNG = { compressionLevel: 2 };

/** Red, green and blue, row by row. */
export interface Pixels extends Size {
  data: Buffer;
}

export async function pixelsOf(image: Sharp): Promise<Pixels> {
  const { data, info } = await image.removeAlpha().raw().toBuffer({ resolveWithObject: true });
  return { data, width: info.width, height: info.height };
}

export async function savePixels({ data, width, height }: Pixels, path: string): Promise<void> {
  await sharp(data, { raw: { width, height, channels: 3 } })
    .png(PNG)
    .toFile(path);
}

/** One that is stored as a PNG is copied. */
export async function saveScreenshot({ run }: Source, screenshot: BlobId, path: string): Promise<void> {
  const bytes = await run.blob(screenshot);
  await (mediaTypeOf(screenshot) === 'image/png' ? writeFile(path, bytes) : sharp(bytes).png(PNG).toFile(path));
}

function drawDot({ data, width, height }: Pixels, { x, y }: Point): void {
  for (let row = Math.max(0, y - SPREAD); row <= Math.min(height - 1, y + SPREAD); row++)
    for (let column = Math.max(0, x - SPREAD); column <= Math.min(width - 1, x + SPREAD); column++)
      data.set(RED, (row * width + column) * 3);
}

function drawLine(pixels: Pixels, from: Point, to: Point): void {
  const [dx, dy] = [to.x - from.x, to.y - from.y];
  const dots = Math.min(MOST_DOTS, Math.max(1, Math.abs(dx), Math.abs(dy)));
  for (let dot = 0; dot <= dots; dot++)
    drawDot(pixels, { x: from.x + Math.round((dx * dot) / dots), y: from.y + Math.round((dy * dot) / dots) });
}

/**
 * Draws a red X on each action's point, and a line along each drag, and says whether there was any.
 * `scale` turns device points into pixels. Having sharp lay them on would cost more than decoding the screenshot.
 */
export function drawActions(pixels: Pixels, actions: PerformedAction[], scale: number): boolean {
  const scaled = (point: Point | undefined): Point | [] =>
    point ? { x: Math.round(point.x * scale), y: Math.round(point.y * scale) } : [];
  const places = actions.map(placeOf).map(({ at, to }) => [at, to].flatMap(scaled));
  for (const [at, to] of places) if (at && to) drawLine(pixels, at, to);
  for (const { x, y } of places.flat())
    for (const rise of [ARM, -ARM]) drawLine(pixels, { x: x - ARM, y: y - rise }, { x: x + ARM, y: y + rise });
  return places.flat().length > 0;
}
