import { createHash } from 'node:crypto';
import { ActionError } from '../../contract/errors.js';
import { homePath } from '../../local/home.js';
import { tryLock } from '../../local/lock.js';
import type { Device, DeviceContext } from '../device.js';
import type { Screen } from './screen.js';
import { ScreenDevice } from './screen-device.js';

async function claim(name: string): Promise<() => Promise<void>> {
  const release = await tryLock(homePath('devices', createHash('sha256').update(name).digest('hex').slice(0, 16)));
  if (!release) throw new ActionError(`Another run holds ${name}. Wait for that run to end, or cancel it.`);
  return release;
}

/** `name`, such as "the display :1", is held by one run at a time. A screen made for the session alone has none. */
export async function openScreen(
  context: DeviceContext,
  name: string | undefined,
  connect: () => Promise<Screen>,
): Promise<Device> {
  if (context.allow)
    throw new ActionError(`\`allow\` cannot be enforced on ${context.options.name}, only on the web. Take it out.`);
  const release = name === undefined ? async (): Promise<void> => {} : await claim(name);
  try {
    return new ScreenDevice(await connect(), context, release);
  } catch (error) {
    await release();
    throw error;
  }
}
