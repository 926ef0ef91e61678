import { withDeviceEnv } from '../../local/device-env.js';
import type { Platform } from '../device.js';
import { openScreen } from '../screen/open.js';
import { Phone } from './phone.js';
import { PhoneScreen } from './phone-screen.js';

export const androidPlatform: Platform = {
  async open(context) {
    const phone = await Phone.find(context.address, withDeviceEnv(context.env));
    return openScreen(context, `the Android device ${phone.serial}`, () => PhoneScreen.connect(context, phone));
  },
};
