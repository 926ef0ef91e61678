import { type ImageRef, imageFormatSchema } from '../contract/blob.js';
import type { Observation } from '../contract/observation.js';
import { type Mark, renderView, type View } from '../perception/view.js';
import type { StoredRun } from '../store/stored-run.js';

/** The observation's screenshot as a view asks for it, stored so that a transcript can refer to it. */
export async function show(
  run: StoredRun,
  observation: Observation,
  view: View,
): Promise<{ image?: ImageRef; marks?: Mark[] }> {
  if (!observation.screenshot) return {};
  const { blob, width, height } = observation.screenshot;
  const screenshot = {
    bytes: await run.blob(blob),
    format: imageFormatSchema.parse(blob.split('.')[1]),
    width,
    height,
  };
  const { image, marks } = await renderView(screenshot, observation, view);
  return { marks, image: image === screenshot ? observation.screenshot : await run.putImage(image) };
}
