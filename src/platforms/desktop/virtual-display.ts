import { spawn } from 'node:child_process';
import { randomBytes } from 'node:crypto';
import { mkdtemp, rm } from 'node:fs/promises';
import { tmpdir } from 'node:os';
import { join } from 'node:path';
import { createInterface } from 'node:readline';
import { z } from 'zod';
import { ActionError } from '../../contract/errors.js';
import { applicationEnv } from '../../local/device-env.js';
import { readJson, writePrivate } from '../../local/files.js';
import { type ProcessIdentity, processIdentity } from '../../local/identity.js';
import { endProcess } from '../../local/lifecycle.js';

const RECORD = 'virtual-display.json';
const recordSchema = z.object({
  version: z.literal(1),
  scratch: z.string(),
  keepers: z.array(z.object({ pid: z.int().positive(), started: z.string() })),
});
const START_TIMEOUT_MS = 60_000;

/**
 * Runs a program in a process group that this shell leads, and ends that group when it is told to or when its input
 * closes, which happens however the host dies.
 */
const KEEPER = `
"$@" </dev/null & program=$!
exec >/dev/null 2>&1
end() { trap '' TERM; kill -TERM 0; (sleep 3; kill -KILL 0) & wait $program; kill -KILL 0; }
trap end TERM
read -r _
end`;

export interface Program {
  /** Its first line of output, or undefined if it ends without one. */
  firstLine: Promise<string | undefined>;
  /** The end of its error output, once it has ended. */
  lastWords(): string | undefined;
}

/** An Xauthority entry for any address and display: without one, every account on the machine could connect. */
function authority(): Buffer {
  const counted = (data: Buffer): Buffer => Buffer.concat([Buffer.of(0, data.length), data]);
  const fields = [Buffer.of(), Buffer.of(), Buffer.from('MIT-MAGIC-COOKIE-1'), randomBytes(16)];
  return Buffer.concat([Buffer.of(0xff, 0xff), ...fields.map(counted)]);
}

/** An X server, a session bus and a window manager for one session. */
export class VirtualDisplay {
  readonly env: NodeJS.ProcessEnv;
  private readonly keepers: ProcessIdentity[] = [];

  private constructor(
    private readonly folder: string,
    private readonly scratch: string,
    inherited: NodeJS.ProcessEnv,
  ) {
    this.env = {
      LANG: 'C.UTF-8',
      ...applicationEnv(inherited),
      TMPDIR: scratch,
      XDG_RUNTIME_DIR: scratch,
      XAUTHORITY: join(scratch, 'Xauthority'),
      // Chromium, Firefox and Qt offer their trees only when asked to.
      ACCESSIBILITY_ENABLED: '1',
      GNOME_ACCESSIBILITY: '1',
      QT_LINUX_ACCESSIBILITY_ALWAYS_ON: '1',
    };
  }

  static async start(
    folder: string,
    [width, height]: [number, number],
    inherited: NodeJS.ProcessEnv,
  ): Promise<VirtualDisplay> {
    // The name is short because sockets go in it.
    const display = new VirtualDisplay(folder, await mkdtemp(join(tmpdir(), 'x')), inherited);
    const { env, scratch } = display;
    try {
      await display.record();
      await writePrivate(join(scratch, 'Xauthority'), authority());
      const options = `-displayfd 1 -nolisten tcp -noreset -screen 0 ${width}x${height}x24`.split(' ');
      env.DISPLAY = `:${await display.serve('xvfb', ['Xvfb', ...options, '-auth', join(scratch, 'Xauthority')])}`;
      env.DBUS_SESSION_BUS_ADDRESS = await display.serve('dbus', [
        'dbus-daemon',
        '--session',
        '--nofork',
        '--print-address',
      ]);
      await display.serve('openbox', ['openbox', '--sm-disable', '--startup', 'echo ready']);
      return display;
    } catch (error) {
      await display.stop();
      throw error;
    }
  }

  async launch(command: string[]): Promise<Program> {
    const keeper = spawn('/bin/sh', ['-c', KEEPER, 'steadyhand', ...command], { env: this.env, detached: true });
    keeper.on('error', () => {});
    if (keeper.pid === undefined) throw new ActionError(`The system could not start a process for ${command[0]}.`);
    let said = '';
    keeper.stderr.on('data', (data: Buffer) => {
      said = (said + String(data)).slice(-500);
    });
    const firstLine = new Promise<string | undefined>((resolve) => {
      createInterface(keeper.stdout).once('line', resolve);
      keeper.stderr.once('end', () => resolve(undefined));
      setTimeout(() => resolve(undefined), START_TIMEOUT_MS).unref();
    });
    this.keepers.push(processIdentity(keeper.pid));
    await this.record();
    return { firstLine, lastWords: () => (keeper.stderr.readableEnded ? said.trim() : undefined) };
  }

  stop(): Promise<void> {
    return sweepVirtualDisplay(this.folder);
  }

  /** Starts a server that prints a line when it is ready. */
  private async serve(debianPackage: string, command: string[]): Promise<string> {
    const program = await this.launch(command);
    const line = await program.firstLine;
    if (line !== undefined) return line;
    const cause = program.lastWords() ?? 'It took too long.';
    throw new ActionError(
      `A virtual display needs ${command[0]} (package ${debianPackage}), which did not start. ${cause}`,
    );
  }

  private record(): Promise<void> {
    const { scratch, keepers } = this;
    return writePrivate(join(this.folder, RECORD), JSON.stringify({ version: 1, scratch, keepers }));
  }
}

/** Ends what a session's virtual display started, the applications first and the X server last. */
export async function sweepVirtualDisplay(folder: string): Promise<void> {
  const record = await readJson(join(folder, RECORD), recordSchema);
  if (!record) return;
  for (const keeper of record.keepers.toReversed()) await endProcess(keeper);
  await rm(record.scratch, { recursive: true, force: true, maxRetries: 5 });
  await rm(join(folder, RECORD), { force: true });
}
