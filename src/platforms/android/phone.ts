import { setTimeout as delay } from 'node:timers/promises';
import { AdbServerClient, AdbShellProtocolProcessImpl, escapeArg } from '@yume-chan/adb';
import { AdbServerNodeTcpConnector } from '@yume-chan/adb-server-node-tcp';
import { buffer } from 'node:stream/consumers';
import { ActionError, messageOf } from '../../contract/errors.js';
import { DeviceLost } from '../device.js';

const TIMEOUT_MS = 60_000;

interface Ran {
  stdout: Buffer;
  stderr: string;
  exitCode: number;
}

/** One device of the adb server. */
export class Phone {
  private constructor(
    private readonly server: AdbServerClient,
    readonly serial: string,
    /** Names this very connection, so that a device that drops off and comes back is noticed. */
    private readonly transportId: bigint,
  ) {}

  /** With no serial, the only device that there is. */
  static async find(serial: string | undefined, env: NodeJS.ProcessEnv): Promise<Phone> {
    const host = env.ANDROID_ADB_SERVER_ADDRESS || '127.0.0.1';
    const port = Number(env.ANDROID_ADB_SERVER_PORT || 5037);
    const server = new AdbServerClient(new AdbServerNodeTcpConnector({ host, port }));
    const devices = await server.getDevices(['device', 'unauthorized', 'offline']).catch((error: unknown) => {
      throw new ActionError(
        `No adb server answers at ${host}:${port} (${messageOf(error)}). Run \`adb start-server\`.`,
      );
    });
    const [device, another] = devices.filter((one) => serial === undefined || one.serial === serial);
    const attached = `adb lists: ${devices.map((one) => one.serial).join(', ') || 'none'}.`;
    if (!device) throw new ActionError(`No Android device${serial ? ` ${serial}` : ''} is attached. ${attached}`);
    if (another) throw new ActionError(`Name one Android device with --device. ${attached}`);
    if (device.state !== 'device') {
      const remedy = device.state === 'offline' ? 'Connect it again.' : 'Allow USB debugging on its screen.';
      throw new ActionError(`The Android device ${device.serial} is ${device.state}. ${remedy}`);
    }
    const { features } = await server.getDeviceFeatures({ transportId: device.transportId });
    if (!features.includes('shell_v2'))
      throw new ActionError(`${device.serial} reports no exit codes over adb. Android 7 or later is needed.`);
    return new Phone(server, device.serial, device.transportId);
  }

  /** Runs a command once. Every word is quoted: the adb library joins them as they are for the device's shell. */
  async run(command: string[], extraMs = 0): Promise<Ran> {
    const finished = new AbortController();
    const tooLate = delay(TIMEOUT_MS + extraMs, undefined, { signal: finished.signal }).then(() => {
      throw new Error('it does not answer');
    });
    try {
      return await Promise.race([this.shell(command.map(escapeArg).join(' ')), tooLate]);
    } catch (error) {
      throw new DeviceLost(`The Android device ${this.serial} dropped off: ${messageOf(error)}`);
    } finally {
      finished.abort();
    }
  }

  async text(command: string[]): Promise<string> {
    return String((await this.run(command)).stdout).trim();
  }

  private async shell(line: string): Promise<Ran> {
    const socket = await this.server.createDeviceConnection({ transportId: this.transportId }, `shell,v2,raw:${line}`);
    try {
      const running = new AdbShellProtocolProcessImpl(socket);
      const [stdout, stderr, exitCode] = await Promise.all([
        buffer(running.stdout),
        buffer(running.stderr),
        running.exited,
      ]);
      return { stdout, stderr: String(stderr), exitCode };
    } finally {
      await socket.close();
    }
  }
}
