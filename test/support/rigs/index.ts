import type { PlatformName } from '../../../src/contract/platform.js';
import { startAndroidRig } from './android.js';
import { startDesktopRig } from './desktop.js';
import { startOsworldRig } from './osworld.js';
import type { Rig } from './rig.js';
import { startWebRig } from './web.js';

export const RIGS: Record<PlatformName, () => Promise<Rig>> = {
  web: startWebRig,
  desktop: startDesktopRig,
  android: startAndroidRig,
  osworld: startOsworldRig,
};
