import type { Box, Size } from '../contract/geometry.js';

/** Each digit as strokes in a cell of 6 by 10. They are drawn, since a server may have no font. */
const DIGITS = [
  'M3 0C-1 0-1 10 3 10C7 10 7 0 3 0Z',
  'M1 2L3.5 0V10',
  'M0 2.5C0-1 6-1 6 2.7C6 5 2 7 0 10H6',
  'M0 1.5C2-1.5 9 1 2.6 4.7C9 6 4 13 0 8.5',
  'M4.5 10V0L0 7H6.3',
  'M5.6 0H1L.5 4.5C8 1.5 7.5 13 0 9',
  'M5 .3C-1-1-1.5 10 3 10C7 10 7 4 3.2 4C2 4 .8 4.6 .2 6',
  'M0 0H6L2 10',
  'M3 4.6C-.5 4.6-.5 0 3 0C6.5 0 6.5 4.6 3 4.6C-1 4.6-1 10 3 10C7 10 7 4.6 3 4.6Z',
  'M1 9.7C7 11 7.5 0 3 0C-1 0-1 6 2.8 6C4 6 5.2 5.4 5.8 4',
];
const DIGIT_WIDTH = 9;
const PADDING = 3;
const LABEL_HEIGHT = 10 + 2 * PADDING;
/** Neighbours differ in colour, which shows whose label is whose. All are dark enough for white digits. */
const COLOURS = ['#d00000', '#0050c8', '#007030', '#8020b0', '#a04800', '#006878'];

function drawMark(number: number, box: Box, image: Size, scale: number): string {
  const digits = Array.from(String(number), (digit) => DIGITS[Number(digit)]);
  const width = digits.length * DIGIT_WIDTH + PADDING;
  const colour = COLOURS[number % COLOURS.length];
  // A label stands above its box, where it hides none of the caption, but never off the image.
  const x = Math.max(0, Math.min(box.x, image.width - width * scale));
  const y = Math.max(0, box.y - LABEL_HEIGHT * scale);
  const strokes = digits.map(
    (path, place) => `<path transform="translate(${PADDING + place * DIGIT_WIDTH} ${PADDING})" d="${path}"/>`,
  );
  return `<rect x="${box.x}" y="${box.y}" width="${box.width}" height="${box.height}" stroke="${colour}"/>
    <g transform="translate(${x} ${y}) scale(${scale})">
      <rect width="${width}" height="${LABEL_HEIGHT}" fill="${colour}"/>
      <g stroke="#fff" stroke-width="1.6">${strokes.join('')}</g>
    </g>`;
}

/** An SVG of numbered boxes, given in the image's pixels. */
export function markOverlay(marks: { number: number; box: Box }[], image: Size): Buffer {
  const scale = Math.max(1, Math.max(image.width, image.height) / 1600);
  return Buffer.from(
    `<svg xmlns="http://www.w3.org/2000/svg" width="${image.width}" height="${image.height}" fill="none"
      stroke-width="${2 * scale}" stroke-linecap="round" stroke-linejoin="round">
      ${marks.map(({ number, box }) => drawMark(number, box, image, scale)).join('')}
    </svg>`,
  );
}
