import { join } from 'node:path';
import { ActionError } from '../../contract/errors.js';
import { type Device, type DeviceContext, DeviceLost, type Platform } from '../device.js';
import { attach, closeBrowsers, firstLine, sharedBrowser } from './browser.js';
import { checkpointSchema } from './checkpoint.js';
import { WebDevice } from './device.js';
import { ignore } from './doc.js';
import { type Login, readProfile, writeProfile } from './login.js';
import { Session } from './session.js';

/** The saved login as the session first found it. A copy outlasts a crash, to tell later what the session changed. */
async function profileAtStart({ profileFile, folder, checkpoint }: DeviceContext): Promise<Login> {
  if (!profileFile) return readProfile(undefined);
  const copy = join(folder, 'profile-at-start.json');
  if (checkpoint) return readProfile(copy);
  const login = await readProfile(profileFile);
  await writeProfile(copy, login);
  return login;
}

async function open(context: DeviceContext): Promise<Device> {
  const { options, address } = context;
  if (options.name !== 'web') throw new Error(`A browser cannot be opened with the options of ${options.name}.`);
  const checkpoint = context.checkpoint ? checkpointSchema.parse(context.checkpoint) : undefined;
  const profile = await profileAtStart(context);
  const connection = await (address ? attach(address) : sharedBrowser(context.headed, context.env));
  const session = await Session.open(context, options, connection, checkpoint?.login ?? profile).catch(
    async (error: unknown) => {
      if (!(await connection.gate.isAlive())) throw new DeviceLost('The browser has gone.');
      if (address) await connection.browser.close();
      throw new ActionError(`The browser could not be set up: ${firstLine(error)}`);
    },
  );
  const device = new WebDevice(session, profile);
  try {
    await device.open(checkpoint);
  } catch (error) {
    await device.close().catch(ignore);
    throw error;
  }
  return device;
}

export const webPlatform: Platform = {
  open,
  async warm(headed) {
    // Only a session says which display a headed browser belongs on.
    await (headed ? import('playwright-core') : sharedBrowser(false));
  },
  shutdown: closeBrowsers,
};
