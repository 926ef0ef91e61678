import { ActionError } from '../../contract/errors.js';
import { withDeviceEnv } from '../../local/device-env.js';
import type { DeviceContext, Platform } from '../device.js';
import { releaseLeftovers } from '../screen/hands.js';
import { openScreen } from '../screen/open.js';
import { DesktopScreen } from './desktop-screen.js';
import { Display } from './display.js';
import { sweepVirtualDisplay } from './virtual-display.js';

const VIRTUAL = 'virtual';
/** macOS and Windows give a process one desktop, with no name. */
const ONLY_DESKTOP = 'of this machine';

function displayOf({ address, app, env }: DeviceContext): string {
  if (process.platform !== 'linux') {
    if (address === undefined && app === undefined) return ONLY_DESKTOP;
    throw new ActionError('Only on Linux can a run have a named or a virtual display. Leave out --device and --app.');
  }
  const name = address ?? ((app === undefined && withDeviceEnv(env).DISPLAY) || VIRTUAL);
  if (name === VIRTUAL) return name;
  if (app !== undefined) throw new ActionError(`--app starts on a virtual display, so it cannot go with ${name}.`);
  if (!/^[\w.-]*:\d+(\.\d+)?$/.test(name))
    throw new ActionError(`${JSON.stringify(name)} is no display. Give one such as :1, or "${VIRTUAL}".`);
  return name.replace(/^unix:/, ':').replace(/\.0$/, '');
}

export const desktopPlatform: Platform = {
  async open(context) {
    const name = displayOf(context);
    return name === VIRTUAL
      ? openScreen(context, undefined, () => DesktopScreen.virtual(context))
      : openScreen(context, `the display ${name}`, () => DesktopScreen.existing(context, name));
  },

  async sweep(folder) {
    await sweepVirtualDisplay(folder);
    await releaseLeftovers(folder, async ({ address, env }, inputs) => {
      if (address === VIRTUAL) return;
      const display = new Display(withDeviceEnv(env));
      await display.call('send', inputs).finally(() => display.close());
    });
  },
};
