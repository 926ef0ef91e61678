import { ActionError } from '../../contract/errors.js';
import type { Platform } from '../device.js';
import { releaseLeftovers } from '../screen/hands.js';
import { openScreen } from '../screen/open.js';
import { Guest } from './guest.js';
import { sendInputs } from './input.js';
import { VmScreen } from './vm-screen.js';

function guestAt(address: string | undefined): Guest {
  if (address === undefined || !/^https?:\/\/[^@]+$/i.test(address) || !URL.canParse(address))
    throw new ActionError("osworld needs the URL of the VM's guest server, as in --device http://192.168.64.2:5000.");
  return new Guest(new URL(address).href.replace(/\/$/, ''));
}

export const osworldPlatform: Platform = {
  async open(context) {
    const guest = guestAt(context.address);
    return openScreen(context, `the VM ${guest.url}`, () => VmScreen.connect(context, guest));
  },

  sweep: (folder) => releaseLeftovers(folder, ({ address }, inputs) => sendInputs(guestAt(address), inputs, false)),
};
