import { existsSync } from 'node:fs';
import { mkdtemp, readdir, readFile, rename, rm, writeFile } from 'node:fs/promises';
import { createRequire } from 'node:module';
import { basename, join } from 'node:path';
import type { PaddleOcrService } from 'ppu-paddle-ocr';
import type { Image } from '../contract/blob.js';
import { messageOf } from '../contract/errors.js';
import type { Box, Size } from '../contract/geometry.js';
import { homePath } from '../local/home.js';
import { scaleBox } from './coordinates.js';

const PACKAGES = ['ppu-paddle-ocr', 'onnxruntime-node'];
const DOWNLOAD_TIMEOUT_MS = 60_000;
const FOLDER_RULE =
  'STEADYHAND_OCR_MODELS names a folder with PaddleOCR weights: *det*.onnx, *rec*.onnx and *dict*.txt or *keys*.txt.';

export interface TextBox {
  text: string;
  box: Box;
}

/** OCR's packages or weights are missing. The message says how to get them. */
export class OcrUnavailable extends Error {
  override name = 'OcrUnavailable';
}

function checkPackages(): void {
  try {
    for (const name of PACKAGES) createRequire(import.meta.url).resolve(name);
  } catch {
    throw new OcrUnavailable(
      `OCR is not installed. Add it beside Steadyhand: npm install --ignore-scripts ${PACKAGES.join(' ')}`,
    );
  }
}

async function weightsIn(folder: string): Promise<{ detection: string; recognition: string; dictionary: string }> {
  const names = await readdir(folder).catch((): string[] => []);
  const find = (pattern: RegExp, what: string): string => {
    const name = names.find((candidate) => pattern.test(candidate));
    if (!name) throw new OcrUnavailable(`OCR finds no ${what} in ${folder}. ${FOLDER_RULE}`);
    return join(folder, name);
  };
  return {
    detection: find(/det.*\.onnx$/i, 'detection model'),
    recognition: find(/rec.*\.onnx$/i, 'recognition model'),
    dictionary: find(/(dict|keys).*\.txt$/i, 'dictionary'),
  };
}

/** The library can download too, but it reports that on standard output and keeps half-written files. */
async function downloadedWeights(urls: string[]): Promise<string> {
  const folder = homePath('ocr');
  if (existsSync(folder)) return folder;
  const partial = await mkdtemp(`${folder}-`);
  try {
    for (const url of urls) {
      const response = await fetch(url, { signal: AbortSignal.timeout(DOWNLOAD_TIMEOUT_MS) });
      if (!response.ok) throw new Error(`${url} answered ${response.status}`);
      await writeFile(join(partial, basename(url)), Buffer.from(await response.arrayBuffer()));
    }
    await rename(partial, folder);
  } catch (error) {
    await rm(partial, { recursive: true, force: true });
    // Another process may have got there first.
    if (!existsSync(folder))
      throw new OcrUnavailable(`OCR's weights could not be downloaded (${messageOf(error)}). ${FOLDER_RULE}`);
  }
  return folder;
}

async function startService(): Promise<PaddleOcrService> {
  checkPackages();
  process.env.ORT_DISABLE_TELEMETRY = '1';
  const paddle = await import('ppu-paddle-ocr');
  const { detection, recognition, dictionary } = await weightsIn(
    process.env.STEADYHAND_OCR_MODELS || (await downloadedWeights(Object.values(paddle.V4_MOBILE_MODEL))),
  );
  // The model's first class is the blank and its last the space. Dictionaries differ in whether they list the two.
  const characters = (await readFile(dictionary, 'utf8')).replaceAll(/^[\uFEFF\r\n]+|[\r\n][\r\n ]*$/g, '');
  const charactersDictionary = new TextEncoder().encode(`\n${characters}\n `).buffer;
  const started = new paddle.PaddleOcrService({ model: { detection, recognition, charactersDictionary } });
  await started.initialize();
  return started;
}

let service: Promise<PaddleOcrService> | undefined;

/** The lines of text on a screenshot, with boxes in the device's coordinates. Throws `OcrUnavailable`. */
export async function readText(screenshot: Image, screen: Size): Promise<TextBox[]> {
  service ??= startService().catch((error: unknown) => {
    service = undefined;
    throw error;
  });
  // The library's cache keys on a sample of the bytes, so it can mistake one screen for another.
  const options = { flatten: true, strategy: 'per-box', noCache: true } as const;
  const { results } = await (await service).recognize(Uint8Array.from(screenshot.bytes).buffer, options);
  return results
    .map(({ text, box }) => ({ text: text.trim(), box: scaleBox(box, screenshot, screen) }))
    .filter(({ text }) => text !== '');
}

/** What OCR lacks, and how to get it. Weights that are yet to be downloaded are no problem. */
export async function ocrProblem(): Promise<string | undefined> {
  try {
    checkPackages();
    if (process.env.STEADYHAND_OCR_MODELS) await weightsIn(process.env.STEADYHAND_OCR_MODELS);
    return undefined;
  } catch (error) {
    return messageOf(error);
  }
}
