import { join } from 'node:path';
import { PYTHON, startDesktopRig } from './desktop.js';

/** A simulated guest before the desktop rig's form. GUEST_PYTHON names a Python that has the real pyautogui. */
export async function startOsworldRig() {
  const desktop = await startDesktopRig();
  const script = join(import.meta.dirname, 'guest/server.py');
  const server = await desktop.display.launch([
    PYTHON,
    '-B',
    script,
    desktop.tallyUrl,
    process.env.GUEST_PYTHON ?? PYTHON,
  ]);
  const port = await server.firstLine;
  if (!port) throw new Error(`The guest did not start: ${server.lastWords()}`);
  const address = `http://127.0.0.1:${port}`;
  return {
    ...desktop,
    platform: 'osworld' as const,
    address,
    env: {},
    requests: async (): Promise<{ path: string; body }[]> => (await fetch(`${address}/requests`)).json(),
    spoilNext: (next: 'drop' | 'broken') =>
      fetch(`${address}/fault`, {
        method: 'POST',
        headers: { 'content-type': 'application/json' },
        body: JSON.stringify({ next }),
      }),
  };
}
