import { mkdtempSync } from 'node:fs';
import { tmpdir } from 'node:os';
import { join } from 'node:path';
import { afterAll, beforeAll, vi } from 'vitest';
import type { DeviceAction } from '../../../src/contract/action.js';
import { type PlatformName, platformSchema } from '../../../src/contract/platform.js';
import type { DeviceContext, DeviceEvent } from '../../../src/platforms/device.js';
import { platforms } from '../../../src/platforms/registry.js';
import { removeFolder } from '../scratch.js';

/** Gives the file's tests a home folder of their own, which also holds their sessions' folders. */
export function useScratchHome() {
  const home = mkdtempSync(join(tmpdir(), 'devices-'));
  beforeAll(() => {
    vi.stubEnv('STEADYHAND_HOME', home);
  });
  afterAll(() => removeFolder(home));
  return home;
}

/** Opens a device in this process, and calls it as the host does. */
export async function openSession(
  rig: { platform: PlatformName; address?: string; env?: Record<string, string> },
  overrides: Partial<DeviceContext> = {},
) {
  for (const [name, value] of Object.entries(rig.env ?? {})) vi.stubEnv(name, value);
  const platform = await platforms[rig.platform]();
  const events: DeviceEvent[] = [];
  const folder = overrides.folder ?? mkdtempSync(join(process.env.STEADYHAND_HOME, 'session-'));
  const device = await platform.open({
    options: platformSchema.parse(rig.platform),
    address: rig.address,
    headed: false,
    folder,
    uploads: [],
    record: false,
    emit: (event) => events.push(event),
    fillSecrets: (text) => text,
    ...overrides,
  });
  return {
    platform,
    device,
    folder,
    events,
    async act(action: DeviceAction, secretText?: string) {
      const prepared = await device.prepare(action);
      const detail = await prepared.perform(secretText);
      await device.settle();
      return { ...prepared, detail };
    },
    /** The target of the element, once it is there. */
    ref: (role: string, name?: string) =>
      vi.waitFor(
        async () => {
          const [element] = await device.find(role, name);
          if (!element?.ref) throw new Error(`There is no ${role} ${name}.`);
          return { ref: element.ref };
        },
        { timeout: 60_000 },
      ),
    text: async () => (await device.observe({ screenshot: false, tree: false, text: true })).text,
  };
}

export type TestSession = Awaited<ReturnType<typeof openSession>>;
