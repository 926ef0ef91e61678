import sharp from 'sharp';

export const SCREEN = { width: 640, height: 360 };

/** A screenshot of SVG shapes, with twice the pixels of the screen. */
export async function screenshotOf(shapes) {
  const svg = `<svg xmlns="http://www.w3.org/2000/svg" width="1280" height="720" viewBox="0 0 640 360"
    font-family="sans-serif" font-size="14"><rect width="640" height="360" fill="#fff"/>${shapes}</svg>`;
  return { bytes: await sharp(Buffer.from(svg)).png().toBuffer(), format: 'png', width: 1280, height: 720 };
}

export const caption = (text, x, y) => `<text x="${x}" y="${y + 5}" text-anchor="middle">${text}</text>`;

export function element(role, name, x, y, more = {}) {
  return { role, name, box: { x, y, width: 80, height: 20 }, ...more };
}
