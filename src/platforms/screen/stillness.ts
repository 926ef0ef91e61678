import { setTimeout as delay } from 'node:timers/promises';
import sharp from 'sharp';
import type { Look, Pace } from './screen.js';

/** Screens are compared in grey at this many pixels on the longer side. The sizes below are in those pixels. */
const SIDE = 480;
const TILE = 16;
const CARET = { width: 6, height: 20 };
/** Less than this is JPEG noise. */
const CONTRAST = 12;
const LOOK_EVERY_MS = 25;

interface Thumbnail {
  pixels: Uint8Array;
  width: number;
}

export function isSameLook(a: Look, b: Look): boolean {
  return Buffer.compare(a.screenshot.bytes, b.screenshot.bytes) === 0;
}

async function thumbnailOf({ screenshot }: Look): Promise<Thumbnail> {
  const { data, info } = await sharp(screenshot.bytes)
    .resize(SIDE, SIDE, { fit: 'inside', kernel: 'linear' })
    .removeAlpha()
    .greyscale()
    .raw()
    .toBuffer({ resolveWithObject: true });
  return { pixels: data, width: info.width };
}

/** The tiles that differ, and whether the change outside the `ignored` ones is more than a caret's blink. */
function compare(before: Thumbnail, after: Thumbnail, ignored: Set<number>): { tiles: Set<number>; moved: boolean } {
  const tiles = new Set<number>();
  const { pixels, width } = after;
  if (before.width !== width || before.pixels.length !== pixels.length) return { tiles, moved: true };
  let [left, top, right, bottom] = [SIDE, SIDE, -1, -1];
  for (let index = 0; index < pixels.length; index++) {
    if (Math.abs((pixels[index] ?? 0) - (before.pixels[index] ?? 0)) < CONTRAST) continue;
    const [x, y] = [index % width, Math.floor(index / width)];
    const tile = Math.floor(y / TILE) * SIDE + Math.floor(x / TILE);
    tiles.add(tile);
    if (ignored.has(tile)) continue;
    [left, top, right, bottom] = [Math.min(left, x), Math.min(top, y), Math.max(right, x), Math.max(bottom, y)];
  }
  const [across, down] = [right - left + 1, bottom - top + 1];
  const isCaret = across <= CARET.width && down <= CARET.height && down > across;
  return { tiles, moved: right >= 0 && !isCaret };
}

/** Waits until a screen's pixels stop changing. */
export class Stillness {
  /** Tiles that outlasted a whole wait, such as a video's. They are not waited for again while they keep moving. */
  private restless = new Set<number>();

  constructor(
    private readonly look: () => Promise<Look>,
    private readonly pace: Pace,
  ) {}

  /** `before` is the screen as it was before the action. */
  async wait(before: Look | undefined): Promise<void> {
    const { react, quiet, cap } = this.pace;
    const began = performance.now();
    const lastMoved = new Map<number, number>();
    let previous = before ?? (await this.look());
    let anchor: Thumbnail | undefined;
    let stillAt = began + react;
    let isFirst = true;
    for (;;) {
      // A look counts from when it was asked for, so that a slow one cannot pass for a quiet spell.
      const askedAt = performance.now();
      const look = await this.look();
      if (!isSameLook(previous, look)) {
        const seenAt = performance.now();
        const [old, thumbnail]: [Thumbnail, Thumbnail] = await Promise.all([
          anchor ?? thumbnailOf(previous),
          thumbnailOf(look),
        ]);
        const { tiles, moved } = compare(old, thumbnail, this.restless);
        for (const tile of tiles) lastMoved.set(tile, askedAt);
        anchor = moved ? thumbnail : old;
        if (moved) stillAt = seenAt + quiet;
      }
      previous = look;
      if (askedAt >= stillAt && !isFirst) {
        this.restless = new Set([...this.restless].filter((tile) => lastMoved.has(tile)));
        return;
      }
      if (askedAt - began >= cap) {
        this.restless = new Set([...lastMoved].flatMap(([tile, at]) => (at - began > cap / 2 ? tile : [])));
        return;
      }
      isFirst = false;
      await delay(Math.min(LOOK_EVERY_MS, Math.max(0, stillAt - performance.now())));
    }
  }
}
