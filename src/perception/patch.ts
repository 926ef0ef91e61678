import type { Point, Size } from '../contract/geometry.js';

const PATCH: Size = { width: 120, height: 40 };
/** Two pixels that differ by more than this many grey levels differ by more than JPEG noise. */
const NOISE = 48;
/** A caret in the patch stays under this share of its pixels; one changed word does not. */
const MOST_CHANGED = 0.005;

interface Grey extends Size {
  pixels: Uint8Array;
}

async function toGrey(image: Uint8Array, size?: Size): Promise<Grey> {
  const { default: sharp } = await import('sharp');
  const scaled = size ? sharp(image).resize({ ...size, fit: 'fill' }) : sharp(image);
  const { data, info } = await scaled.removeAlpha().greyscale().raw().toBuffer({ resolveWithObject: true });
  return { pixels: data, width: info.width, height: info.height };
}

function cornerFor(point: Point, patch: Size, screen: Size): Point {
  const within = (value: number, most: number): number => Math.max(0, Math.min(Math.round(value), most));
  return {
    x: within(point.x - patch.width / 2, screen.width - patch.width),
    y: within(point.y - patch.height / 2, screen.height - patch.height),
  };
}

function fitsAt(screen: Grey, patch: Grey, corner: Point): boolean {
  let spare = patch.pixels.length * MOST_CHANGED;
  // From the middle row outwards, where the control is, so that a wrong place fails early.
  for (let count = 0; count < patch.height; count++) {
    const row = (count + (patch.height >> 1)) % patch.height;
    const from = (corner.y + row) * screen.width + corner.x;
    for (let column = 0; column < patch.width; column++) {
      const difference = (screen.pixels[from + column] ?? 0) - (patch.pixels[row * patch.width + column] ?? 0);
      if (Math.abs(difference) > NOISE && --spare < 0) return false;
    }
  }
  return true;
}

function* placesOf(screen: Grey, patch: Grey): Generator<Point> {
  for (let y = 0; y <= screen.height - patch.height; y++) {
    for (let x = 0; x <= screen.width - patch.width; x++) if (fitsAt(screen, patch, { x, y })) yield { x, y };
  }
}

function areApart(a: Point, b: Point): boolean {
  return Math.hypot(a.x - b.x, a.y - b.y) > 3;
}

function decode(screenshot: Uint8Array, size: Size, patch: string): Promise<[Grey, Grey]> {
  return Promise.all([toGrey(screenshot, size), toGrey(Buffer.from(patch, 'base64'))]);
}

/** The pixels around a point, as a base64 PNG. */
export async function cutPatch(screenshot: Uint8Array, screen: Size, point: Point): Promise<string> {
  const { default: sharp } = await import('sharp');
  const { x: left, y: top } = cornerFor(point, PATCH, screen);
  const patch = sharp(screenshot)
    .resize({ ...screen, fit: 'fill' })
    .extract({ left, top, ...PATCH });
  return (await patch.greyscale().png({ palette: true, colours: 32, dither: 0 }).toBuffer()).toString('base64');
}

/** Where the patch's point is now: in its old place if the pixels there still match, else in the one place that does. */
export async function findPatch(
  screenshot: Uint8Array,
  size: Size,
  target: Point & { patch: string },
): Promise<Point | undefined> {
  const [screen, patch] = await decode(screenshot, size, target.patch);
  const old = cornerFor(target, patch, screen);
  if (fitsAt(screen, patch, old)) return { x: target.x, y: target.y };
  let found: Point | undefined;
  for (const place of placesOf(screen, patch)) {
    if (found && areApart(place, found)) return undefined;
    found ??= place;
  }
  return found && { x: target.x + found.x - old.x, y: target.y + found.y - old.y };
}

/** Whether the patch also matches away from its point, on the screenshot from which it was cut. */
export async function fitsElsewhere(
  screenshot: Uint8Array,
  size: Size,
  target: Point & { patch: string },
): Promise<boolean> {
  const [screen, patch] = await decode(screenshot, size, target.patch);
  const own = cornerFor(target, patch, screen);
  for (const place of placesOf(screen, patch)) if (areApart(place, own)) return true;
  return false;
}
