import { createWriteStream } from 'node:fs';
import { mkdtemp, rm, writeFile } from 'node:fs/promises';
import { tmpdir } from 'node:os';
import { join } from 'node:path';
import { pipeline } from 'node:stream/promises';
import sharp from 'sharp';
import type { BlobId } from '../../contract/blob.js';
import { describeAction } from '../../contract/describe.js';
import { UsageError } from '../../contract/errors.js';
import type { Size } from '../../contract/geometry.js';
import type { RunFile } from '../../contract/run.js';
import type { Step } from '../../contract/step.js';
import { oneLine } from '../../contract/wording.js';
import { inOrder } from '../../local/in-order.js';
import { findOnPath, runQuietly } from '../../local/programs.js';
import { drawActions, type Pixels, pixelsOf } from './drawing.js';
import { actionsTaken, IMAGES_AT_ONCE, recordingsOf, type Source } from './source.js';

const LONGEST_SIDE = 1280;
const CAPTION = { height: 40, fontSize: 16, letterWidth: 8.5, margin: 12 };
const ENCODE = '-pix_fmt yuv420p -colorspace smpte170m -c:v libx264 -preset ultrafast'.split(' ');

interface Frame {
  step: Step;
  screenshot: BlobId;
  caption: string;
  isMarked: boolean;
}

function ffmpegTo(path: string): (args: string[], input?: AsyncIterable<Uint8Array>) => Promise<void> {
  const program = findOnPath('ffmpeg');
  if (!program) throw new UsageError('A video needs ffmpeg, which is not on PATH. Install it, or export as html.');
  return (args, input) =>
    runQuietly(program, ['-loglevel', 'error', '-y', ...args, '-movflags', '+faststart', '-f', 'mp4', path], input);
}

function framesOf({ steps, summary }: Source): Frame[] {
  const frames = steps.flatMap((step): Frame[] => {
    const told = step.actions.map(
      (action) => describeAction(action) + (action.outcome === 'ok' ? '' : ` (${action.outcome})`),
    );
    return step.screenshot
      ? [{ step, screenshot: step.screenshot, caption: `${step.index}. ${told.join('; ')}`, isMarked: true }]
      : [];
  });
  const step = steps.at(-1);
  const screenshot = step?.screenshotAfter;
  return step && screenshot ? [...frames, { step, screenshot, caption: summary.status, isMarked: false }] : frames;
}

/** H.264 takes even sides only. */
function canvasFor({ width, height }: Size): Size {
  const even = (side: number): number =>
    2 * Math.round((side * Math.min(1, LONGEST_SIDE / Math.max(width, height))) / 2);
  return { width: even(width), height: even(height) };
}

function drawCaption(caption: string, width: number): Promise<Pixels> {
  const text = oneLine(caption, Math.floor((width - 2 * CAPTION.margin) / CAPTION.letterWidth))
    .replaceAll(/[\p{Cc}\p{Cs}\ufffe\uffff]/gu, ' ')
    .replaceAll(/[<>&]/g, (sign) => `&#${sign.charCodeAt(0)};`);
  const svg = `<svg xmlns="http://www.w3.org/2000/svg" width="${width}" height="${CAPTION.height}">
<rect width="100%" height="100%" fill="#16181d"/>
<text x="${CAPTION.margin}" y="26" font-family="sans-serif" font-size="${CAPTION.fontSize}" fill="#fff">${text}</text></svg>`;
  return pixelsOf(sharp(Buffer.from(svg)));
}

/** The raw pixels of each frame: its screen, and under that its caption. */
async function* draw({ run }: Source, frames: Frame[], canvas: Size): AsyncGenerator<Uint8Array> {
  async function partsOf({ step, screenshot, caption, isMarked }: Frame): Promise<Uint8Array[]> {
    const fitted = sharp(await run.blob(screenshot)).resize({ ...canvas, fit: 'contain', position: 'left top' });
    const [screen, words] = await Promise.all([pixelsOf(fitted), drawCaption(caption, canvas.width)]);
    const scale = Math.min(canvas.width / step.size.width, canvas.height / step.size.height);
    if (isMarked) drawActions(screen, actionsTaken(step), scale);
    return [screen.data, words.data];
  }
  for await (const parts of inOrder(frames, partsOf, IMAGES_AT_ONCE)) yield* parts;
}

async function joinRecordings({ run }: Source, recordings: RunFile[], path: string): Promise<void> {
  const ffmpeg = ffmpegTo(path);
  const folder = await mkdtemp(join(tmpdir(), 'steadyhand-video-'));
  try {
    for (const [index, file] of recordings.entries())
      await pipeline(await run.openFile(file), createWriteStream(join(folder, `${index}.mp4`)));
    await writeFile(join(folder, 'list.txt'), recordings.map((_, index) => `file ${index}.mp4\n`).join(''));
    await ffmpeg(['-f', 'concat', '-i', join(folder, 'list.txt'), '-c', 'copy']);
  } finally {
    await rm(folder, { recursive: true, force: true });
  }
}

/** The run's own recording if it has one, and otherwise its steps at one a second, each with its actions drawn on it. */
export async function writeVideo(source: Source, path: string): Promise<void> {
  const recordings = recordingsOf(source);
  if (recordings.length > 1) return joinRecordings(source, recordings, path);
  if (recordings[0]) return pipeline(await source.run.openFile(recordings[0]), createWriteStream(path));
  const frames = framesOf(source);
  if (!frames[0]) throw new UsageError(`The run ${source.summary.id} has no screenshots to make a video of.`);
  const canvas = canvasFor(frames[0].step.size);
  const input = `-f rawvideo -pix_fmt rgb24 -s ${canvas.width}x${canvas.height + CAPTION.height} -framerate 1 -i pipe:0`;
  await ffmpegTo(path)([...input.split(' '), ...ENCODE], draw(source, frames, canvas));
}
