import sharp, { type Sharp } from 'sharp';
import type { PerformedAction } from '../../contract/action.js';
import type { Point, Size } from '../../contract/geometry.js';
import { placeOf } from './place.js';

const RED = '#ff0000';
const ARM = 10;

export function toPng(image: Sharp | Uint8Array): Promise<Buffer> {
  // Level 6 takes twice as long for files a tenth smaller.
  return (image instanceof Uint8Array ? sharp(image) : image).removeAlpha().png({ compressionLevel: 2 }).toBuffer();
}

/** SVG for a red X on each action's point, and a line along each drag. `scale` turns device points into pixels. */
export function crosses(actions: PerformedAction[], scale: number): string {
  const pixel = ({ x, y }: Point): string => `${x * scale},${y * scale}`;
  const strokes = actions.flatMap((action) => {
    const points = [placeOf(action).at, placeOf(action).to].filter((point) => point !== undefined);
    const cross = (point: Point): string =>
      `M${pixel(point)}m-${ARM},-${ARM}l${2 * ARM},${2 * ARM}m0,-${2 * ARM}l-${2 * ARM},${2 * ARM}`;
    return [...points.map(cross), ...(points.length > 1 ? [`M${points.map(pixel).join('L')}`] : [])];
  });
  return strokes.length > 0 ? `<path d="${strokes.join('')}" stroke="${RED}" stroke-width="3" fill="none"/>` : '';
}

export function svg({ width, height }: Size, content: string): Buffer {
  return Buffer.from(`<svg xmlns="http://www.w3.org/2000/svg" width="${width}" height="${height}">${content}</svg>`);
}
