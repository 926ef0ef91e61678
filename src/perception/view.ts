import type { Sharp } from 'sharp';
import type { Image, ImageFormat } from '../contract/blob.js';
import type { Box, Size } from '../contract/geometry.js';
import type { Element, Observation } from '../contract/observation.js';
import { scaleBox, visiblePart, wholePixels } from './coordinates.js';
import { markOverlay } from './mark-overlay.js';
import { OcrUnavailable, readText } from './ocr.js';

const MAX_MARKS = 500;
const QUALITY = 85;

/** How the screen is shown to the model, and how the model points at it. */
export interface View {
  /** The size of the image that is sent. */
  image: Size;
  /** The model's coordinates run from 0 to this over the whole screen. */
  space: Size;
  format?: ImageFormat;
  /** Number the elements on the image. */
  marks?: boolean;
}

/** A numbered box on the image, in the device's coordinates. */
export interface Mark {
  number: number;
  box: Box;
  /** Its place in the observation's elements; absent for a box that OCR found. */
  element?: number;
  /** What OCR read in it. */
  text?: string;
}

/** The part of an element that a screenshot shows, if any. */
export function shownBox({ box, states }: Element, screen: Size): Box | undefined {
  return states?.some((state) => state === 'covered' || state === 'offscreen') ? undefined : visiblePart(box, screen);
}

async function boxesToMark(screenshot: Image, { elements = [], size }: Observation): Promise<Omit<Mark, 'number'>[]> {
  const controls = elements.flatMap((element, index) => {
    const box = element.ref && shownBox(element, size);
    return box ? [{ box, element: index }] : [];
  });
  if (controls.length > 0) return controls;
  try {
    return await readText(screenshot, size);
  } catch (error) {
    // A screen with no controls is common, as while a page loads. The engine tells the model that nothing is marked.
    if (error instanceof OcrUnavailable) return [];
    throw error;
  }
}

async function decode({ bytes }: Image): Promise<Sharp> {
  const { default: sharp } = await import('sharp');
  return sharp(bytes);
}

async function encode(pipeline: Sharp, format: ImageFormat): Promise<Image> {
  // A quality would reduce a PNG to a palette. The effort is WebP's: its default is much slower and hardly smaller.
  const encoder = pipeline.toFormat(format, format === 'png' ? {} : { quality: QUALITY, effort: 2 });
  const { data, info } = await encoder.toBuffer({ resolveWithObject: true });
  return { bytes: data, format, width: info.width, height: info.height };
}

/** The screenshot as a view asks for it. It is the same object if nothing has to change. */
export async function renderView(
  screenshot: Image,
  observation: Observation,
  view: View,
): Promise<{ image: Image; marks?: Mark[] }> {
  const marks = view.marks
    ? (await boxesToMark(screenshot, observation))
        .slice(0, MAX_MARKS)
        .map((mark, index) => ({ ...mark, number: index + 1 }))
    : undefined;
  const { width, height } = view.image;
  const format = view.format ?? screenshot.format;
  if (!marks?.length && width === screenshot.width && height === screenshot.height && format === screenshot.format)
    return { image: screenshot, marks };

  const pipeline = (await decode(screenshot)).resize(width, height, { fit: 'fill' });
  if (marks?.length) {
    const drawn = marks.map(({ number, box }) => ({ number, box: scaleBox(box, observation.size, view.image) }));
    pipeline.composite([{ input: markOverlay(drawn, view.image) }]);
  }
  return { image: await encode(pipeline, format), marks };
}

/** A region, given in the device's coordinates, with all the pixels that the screenshot has of it. */
export async function cropImage(screenshot: Image, region: Box, screen: Size): Promise<Image> {
  const { x, y, width, height } = wholePixels(scaleBox(region, screen, screenshot), screenshot);
  return encode((await decode(screenshot)).extract({ left: x, top: y, width, height }), screenshot.format);
}
