import { UsageError } from '../contract/errors.js';
import type { PlatformName } from '../contract/platform.js';
import type { DeviceOptions } from './options.js';

/** With several platforms, the form of an address says whose it is. */
function platformOf(address: string, platforms: PlatformName[]): PlatformName | undefined {
  if (platforms.length === 1) return platforms[0];
  if (address === 'virtual' || /^:\d/.test(address)) return 'desktop';
  if (/^https?:/.test(address) && platforms.includes('osworld')) return 'osworld';
  return /^(http|ws)s?:/.test(address) ? 'web' : 'android';
}

function seatsOf(
  platform: PlatformName,
  addresses: string[],
  sessions: number,
  app: string | undefined,
): (string | undefined)[] {
  const many = (seat: string | undefined): (string | undefined)[] => Array.from({ length: sessions }, () => seat);
  if (addresses.length > 0) return addresses.flatMap((address) => (address === 'virtual' ? many(address) : [address]));
  if (platform === 'osworld')
    throw new UsageError("The osworld platform needs the VM's address: --device http://HOST:5000.");
  if (platform === 'desktop' && app) return many('virtual');
  return platform === 'web' ? many(undefined) : [undefined];
}

/** Each platform's seats. `sessions` counts browsers and virtual displays; any other device is one seat. */
export function seatsFor(
  platforms: PlatformName[],
  sessions: number,
  { devices = [], app }: DeviceOptions,
): Map<PlatformName, (string | undefined)[]> {
  const stray = devices.find((address) => !platforms.some((platform) => platform === platformOf(address, platforms)));
  if (stray) throw new UsageError(`The device ${stray} belongs to none of this worker's platforms.`);
  const addresses = (platform: PlatformName): string[] =>
    [...new Set(devices)].filter((address) => platformOf(address, platforms) === platform);
  return new Map(platforms.map((platform) => [platform, seatsOf(platform, addresses(platform), sessions, app)]));
}
