import type { Element } from '../../contract/observation.js';
import { lettering, rectangle } from './drawing.js';

/** Glyphs can reach a little past their box. */
const MARGIN = 2;
const BASELINE = 15;

/** Shapes that hide each element that shows a secret, lettered with what the model may read of it. */
export function secretCovers(elements: Element[], mask: (text: string) => string): string {
  return elements
    .filter(({ states }) => !states?.includes('offscreen'))
    .flatMap(({ name, value = '', box }) => {
      const telling = [value, name].find((text) => mask(text) !== text);
      if (!telling) return [];
      const size = { width: box.width + MARGIN * 2, height: box.height + MARGIN * 2 };
      return [
        `<svg x="${box.x - MARGIN}" y="${box.y - MARGIN}" width="${size.width}" height="${size.height}">`,
        rectangle({ x: 0, y: 0, ...size }, '#ddd'),
        lettering(mask(telling), { x: MARGIN, y: BASELINE }, '#111'),
        '</svg>',
      ];
    })
    .join('');
}
