import { ActionError } from '../contract/errors.js';
import type { Check } from '../contract/platform.js';
import { fitsWildcard, fold } from '../contract/wildcard.js';
import type { Session } from './session.js';

/** The first part of a job's check that does not hold, in words for the model and the user. */
export function checkProblem(
  session: Session,
  { text, url, file, script }: Check,
  earlierFiles: string[],
): Promise<string | undefined> {
  return session.withDevice(async (device) => {
    const screen = await device.observe({ screenshot: false, tree: false, text: text !== undefined });
    if (text && !fold(screen.text ?? '').includes(fold(text)))
      return `the text ${JSON.stringify(text)} is not on the screen`;
    if (url && !fitsWildcard(screen.url ?? '', `*${url}*`)) return `the URL does not contain ${JSON.stringify(url)}`;
    const files = [
      ...earlierFiles,
      ...session.journal.events.flatMap((event) => ('file' in event ? event.file.name : [])),
    ];
    if (file && !files.some((name) => fitsWildcard(name, file))) {
      return `no file named ${JSON.stringify(file)} was downloaded`;
    }
    if (!script) return undefined;
    try {
      return (await device.evaluate?.(script)) ? undefined : 'its script did not give a true value';
    } catch (error) {
      if (error instanceof ActionError) return `its script failed: ${session.secrets.mask(error.message)}`;
      throw error;
    }
  });
}
