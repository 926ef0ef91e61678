import { warmModel } from '../activities/admit.js';
import type { Job } from '../contract/job.js';
import type { PlatformName } from '../contract/platform.js';
import { Host } from '../host/stub.js';
import { ensureChromium } from '../local/chromium.js';
import type { DeviceOptions } from './options.js';

// Slow starts that can overlap. Any fault in them shows again, with its message, when the real work begins.

/** Makes sure that there is a browser, and has the host launch it in the background. */
export async function warmPlatform(
  hostName: string,
  platform: PlatformName,
  { devices, headed = false }: DeviceOptions,
  say: (message: string) => void,
): Promise<void> {
  if (platform !== 'web' || devices?.some((address) => /^(http|ws)s?:/.test(address))) return;
  await ensureChromium(say);
  const host = new Host(hostName);
  void host
    .call('warm', { platform, headed })
    .catch(() => undefined)
    .finally(() => host.disconnect());
}

export function warmAgent(job?: Job): Promise<void> {
  return warmModel(job, process.env).catch(() => undefined);
}
