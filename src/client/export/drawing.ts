import type { OverlayOptions } from 'sharp';
import type { PerformedAction } from '../../contract/action.js';
import type { Box, Point, Size } from '../../contract/geometry.js';
import { placeOf } from './place.js';

const ARM = 10;
const STROKE = 3;
const CROSS = `m-${ARM},-${ARM}l${2 * ARM},${2 * ARM}m0,-${2 * ARM}l-${2 * ARM},${2 * ARM}`;

/** SVG in the image's coordinates, drawn for `box` alone: a layer over the whole image costs a third more time. */
export function layer({ x, y, width, height }: Box, content: string): OverlayOptions {
  const svg = `<svg xmlns="http://www.w3.org/2000/svg" width="${width}" height="${height}" viewBox="${x} ${y} ${width} ${height}">${content}</svg>`;
  return { input: Buffer.from(svg), left: x, top: y };
}

function span(values: number[], side: number): [start: number, length: number] {
  const start = Math.max(0, Math.floor(Math.min(...values)) - ARM - STROKE);
  return [start, Math.min(side, Math.ceil(Math.max(...values)) + ARM + STROKE) - start];
}

/** A red X on each action's point, and a line along each drag. `scale` turns device points into pixels. */
export function crosses(actions: PerformedAction[], scale: number, image: Size): OverlayOptions[] {
  return actions.flatMap((action) => {
    const { at, to } = placeOf(action);
    const points = [at, to].flatMap((point): Point | [] => (point ? { x: point.x * scale, y: point.y * scale } : []));
    if (points.length === 0) return [];
    const [x, width] = span(
      points.map((point) => point.x),
      image.width,
    );
    const [y, height] = span(
      points.map((point) => point.y),
      image.height,
    );
    if (width <= 0 || height <= 0) return [];
    const places = points.map((point) => `${point.x},${point.y}`);
    const path = `M${places.join('L')}${places.map((place) => `M${place}${CROSS}`).join('')}`;
    return layer({ x, y, width, height }, `<path d="${path}" stroke="#f00" stroke-width="${STROKE}" fill="none"/>`);
  });
}
