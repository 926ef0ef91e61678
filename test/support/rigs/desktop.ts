import { execFileSync } from 'node:child_process';
import { mkdtempSync, rmSync } from 'node:fs';
import { tmpdir } from 'node:os';
import { join } from 'node:path';
import { VirtualDisplay } from '../../../src/platforms/desktop/virtual-display.js';
import { type Rig, Tally } from './rig.js';

/** Debian's, which has the GTK and X modules. */
export const PYTHON = '/usr/bin/python3';

const PRESSED = `
from Xlib import display
server = display.Display()
print(sum(bin(byte).count("1") for byte in server.query_keymap()) + bin(server.screen().root.query_pointer().mask >> 8).count("1"))`;

/** A display that is there before the product starts, as a user's own is. */
export async function startDisplay() {
  const folder = mkdtempSync(join(tmpdir(), 'display-'));
  const display = await VirtualDisplay.start(folder, [800, 600], { PATH: process.env.PATH, HOME: folder });
  const { DISPLAY, XAUTHORITY, DBUS_SESSION_BUS_ADDRESS } = display.env as Record<string, string>;
  const run = (program: string, ...args: string[]) =>
    execFileSync(program, args, { env: display.env, encoding: 'utf8' }).trim();
  // python-xlib does not take a wildcard entry, so it gets one that names this display.
  const cookie = run('xauth', '-n', 'list').split(/\s+/).at(-1);
  run('xauth', 'add', DISPLAY, '.', cookie);
  return {
    folder,
    env: { DISPLAY, XAUTHORITY, DBUS_SESSION_BUS_ADDRESS },
    launch: (command: string[]) => display.launch(command),
    run,
    /** How many keys and buttons the X server says are down. */
    pressed: () => Number(run(PYTHON, '-c', PRESSED)),
    async stop() {
      await display.stop();
      rmSync(folder, { recursive: true, force: true, maxRetries: 5 });
    },
  };
}

export async function startDesktopRig() {
  const tally = new Tally();
  const [display, server] = await Promise.all([startDisplay(), tally.serve()]);
  const form = await display.launch([PYTHON, join(import.meta.dirname, 'form.py'), server.url]);
  if (!(await form.firstLine)) throw new Error(`The form did not start: ${form.lastWords()}`);
  const rig: Rig = {
    platform: 'desktop',
    address: display.env.DISPLAY,
    env: display.env,
    tally,
    async stop() {
      server.close();
      await display.stop();
    },
  };
  return { ...rig, display, tallyUrl: server.url };
}
