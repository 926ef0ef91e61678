import { execFile, spawn } from 'node:child_process';
import { once } from 'node:events';
import { mkdirSync, mkdtempSync, rmSync, writeFileSync } from 'node:fs';
import { connect, createServer } from 'node:net';
import { tmpdir } from 'node:os';
import { join } from 'node:path';
import { setTimeout as delay } from 'node:timers/promises';
import { promisify } from 'node:util';
import { freePorts } from '../loopback.mjs';
import { startAdbd } from './adbd.js';
import { PROGRAMS, SimulatedPhone } from './phone.js';
import { portOf, Tally } from './rig.js';

/** Each program hands its arguments to the simulated phone, and gives back its exit code and output. */
const relay = (port: number) => `#!/bin/bash
exec 3<>/dev/tcp/127.0.0.1/${port}
printf '%s\\0' "$#" "\${0##*/}" "$@" >&3
read -r code <&3
cat <&3 >&$((code + 1))
exit "$code"
`;

async function startPhone(folder: string) {
  const tally = new Tally();
  const phone = new SimulatedPhone(tally);
  const programs = createServer((socket) => {
    let received = '';
    socket.setEncoding('utf8').on('error', () => {});
    socket.on('data', (data) => {
      received += data;
      const [count, ...words] = received.split('\0').slice(0, -1);
      if (words.length <= Number(count)) return;
      phone.run(words).then(
        (output) => socket.end(Buffer.concat([Buffer.from('0\n'), Buffer.from(output)])),
        (error) => socket.end(`1\n${error.message}\n`),
      );
    });
  });
  await once(programs.listen(0, '127.0.0.1').unref(), 'listening');
  const bin = join(folder, 'bin');
  mkdirSync(bin);
  for (const name of PROGRAMS) writeFileSync(join(bin, name), relay(portOf(programs)), { mode: 0o700 });
  const adbd = await startAdbd({ cwd: folder, env: { PATH: `${bin}:/usr/bin:/bin`, TMPDIR: folder } });
  return { ...adbd, tally, phone, folder };
}

/** A real adb server of its own, which looks for no emulator, USB or mDNS device, with one simulated phone. */
export async function startAndroidRig() {
  const folder = mkdtempSync(join(tmpdir(), 'android-'));
  const [port] = await freePorts(1);
  const env = { ANDROID_ADB_SERVER_PORT: String(port), ANDROID_ADB_SERVER_ADDRESS: '127.0.0.1' };
  const alone = { ADB_MDNS: '0', ADB_EMU: '0', ADB_USB: '0', ADB_LOCAL_TRANSPORT_MAX_PORT: '0' };
  const adbEnv = {
    PATH: process.env.PATH,
    HOME: folder,
    TMPDIR: folder,
    ANDROID_ADB_SERVER_PORT: String(port),
    ...alone,
  };
  const server = spawn('adb', ['server', 'nodaemon'], { env: adbEnv, stdio: 'ignore' });
  const listening = () => {
    const socket = connect(port, '127.0.0.1');
    return once(socket, 'connect')
      .then(
        () => true,
        () => false,
      )
      .finally(() => socket.destroy());
  };
  while (!(await listening()) && server.exitCode === null) await delay(25);
  const adb = (...args: string[]) => promisify(execFile)('adb', args, { env: adbEnv });

  const phones: Awaited<ReturnType<typeof startPhone>>[] = [];
  const plugIn = async () => {
    const added = await startPhone(mkdtempSync(join(folder, 'phone-')));
    phones.push(added);
    await adb('connect', added.serial);
    await adb('-s', added.serial, 'wait-for-device');
    return added;
  };
  const first = await plugIn();
  return {
    ...first,
    platform: 'android' as const,
    address: first.serial,
    env,
    plugIn,
    async stop() {
      server.kill('SIGKILL');
      await once(server, 'exit');
      for (const phone of phones) {
        phone.tally.release();
        phone.unplug();
      }
      rmSync(folder, { recursive: true, force: true });
    },
  };
}
