import type { PlatformName } from '../contract/platform.js';
import type { Platform } from './device.js';

/** Each is loaded on first use, so a web host never needs the desktop's native modules. */
export const platforms: Record<PlatformName, () => Promise<Platform>> = {
  web: async () => (await import('./web/index.js')).webPlatform,
  desktop: async () => (await import('./desktop/index.js')).desktopPlatform,
  android: async () => (await import('./android/index.js')).androidPlatform,
  osworld: async () => (await import('./osworld/index.js')).osworldPlatform,
};
