import type { Image } from '../../contract/blob.js';
import type { Box, Point, Size } from '../../contract/geometry.js';

export const JPEG_QUALITY = 80;

export function rectangle({ x, y, width, height }: Box, fill: string, stroke = 'none'): string {
  return `<rect x="${x}" y="${y}" width="${width}" height="${height}" rx="3" fill="${fill}" stroke="${stroke}"/>`;
}

export function lettering(text: string, { x, y }: Point, fill: string, anchor = 'start'): string {
  const safe = text
    .replaceAll(/[\p{Cc}\p{Cs}\uFFFE\uFFFF]/gu, ' ')
    .replaceAll(/[<>&]/g, (sign) => `&#${sign.charCodeAt(0)};`);
  return `<text x="${x}" y="${y}" fill="${fill}" text-anchor="${anchor}" font-family="sans-serif" font-size="14">${safe}</text>`;
}

/** Draws what the browser shows outside the page over a screenshot, or over white. Shapes are in `size`'s space. */
export async function drawOver(picture: Image | undefined, size: Size, ratio: number, shapes: string): Promise<Image> {
  const { default: sharp } = await import('sharp');
  const width = picture?.width ?? Math.round(size.width * ratio);
  const height = picture?.height ?? Math.round(size.height * ratio);
  const svg = `<svg xmlns="http://www.w3.org/2000/svg" width="${width}" height="${height}" viewBox="0 0 ${size.width} ${size.height}">${shapes}</svg>`;
  const base = picture ? sharp(picture.bytes) : sharp({ create: { width, height, channels: 3, background: 'white' } });
  const bytes = await base
    .composite([{ input: Buffer.from(svg) }])
    .jpeg({ quality: JPEG_QUALITY })
    .toBuffer();
  return { bytes, format: 'jpeg', width, height };
}
