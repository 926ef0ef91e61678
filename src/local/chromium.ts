import { createRequire } from 'node:module';
import { dirname, join } from 'node:path';
import { messageOf, UsageError } from '../contract/errors.js';
import { findOnPath, isProgram, programFromSetting, runQuietly } from './programs.js';

const HOW_TO_GET =
  'Install it (`apt-get install chromium`, or `npx playwright-core install chromium`), or set STEADYHAND_CHROMIUM to its path.';

async function installedChromium(): Promise<string | undefined> {
  const found =
    programFromSetting('STEADYHAND_CHROMIUM') ??
    findOnPath('chromium', 'google-chrome', 'google-chrome-stable', 'chromium-browser');
  if (found) return found;
  const { chromium } = await import('playwright-core');
  const downloaded = chromium.executablePath();
  return isProgram(downloaded) ? downloaded : undefined;
}

export async function findChromium(): Promise<string> {
  const found = await installedChromium();
  if (!found) throw new UsageError(`Chromium was not found. ${HOW_TO_GET}`);
  return found;
}

/** Finds Chromium, and downloads it with Playwright's installer if there is none. */
export async function ensureChromium(say: (message: string) => void): Promise<string> {
  const found = await installedChromium();
  if (found) return found;
  say("Chromium was not found. Downloading it with Playwright's installer; this happens once.");
  const playwright = dirname(createRequire(import.meta.url).resolve('playwright-core/package.json'));
  try {
    await runQuietly(process.execPath, [join(playwright, 'cli.js'), 'install', '--no-shell', 'chromium']);
  } catch (error) {
    throw new UsageError(`Chromium could not be downloaded. ${HOW_TO_GET}\n${messageOf(error)}`);
  }
  return findChromium();
}
