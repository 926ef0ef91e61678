// The device's end of the adb protocol, on loopback: the handshake, and `shell,v2` in a real shell.
import { spawn } from 'node:child_process';
import { once } from 'node:events';
import { createServer, type Socket } from 'node:net';
import { portOf } from './rig.js';

const HEADER = 24;
const MAX_PAYLOAD = 256 * 1024;
const [STDOUT, STDERR, EXIT] = [1, 2, 3];

function serve(socket: Socket, options: { env: NodeJS.ProcessEnv; cwd: string }) {
  const acknowledge = new Map<number, () => void>();
  let streams = 0;

  const send = (command: string, first: number, second: number, data = Buffer.alloc(0)) => {
    const header = Buffer.alloc(HEADER);
    header.write(command);
    const sum = data.reduce((total, byte) => total + byte, 0);
    for (const [index, word] of [first, second, data.length, sum, ~header.readUInt32LE() >>> 0].entries())
      header.writeUInt32LE(word, 4 + index * 4);
    socket.write(Buffer.concat([header, data]));
  };

  const open = (remote: number, service: string) => {
    const [, line] = /^shell,v2[^:]*:([^\0]*)/.exec(service) ?? [];
    if (line === undefined) return send('CLSE', 0, remote);
    const local = ++streams;
    send('OKAY', local, remote);
    let queue = Promise.resolve();
    const write = (kind: number, data: Buffer) => {
      const head = Buffer.of(kind, 0, 0, 0, 0);
      head.writeUInt32LE(data.length, 1);
      queue = queue.then(() => {
        send('WRTE', local, remote, Buffer.concat([head, data]));
        return new Promise((resolve) => acknowledge.set(local, resolve));
      });
    };
    const shell = spawn('/bin/sh', ['-c', line], { ...options, stdio: ['ignore', 'pipe', 'pipe'] });
    shell.stdout.on('data', (data) => write(STDOUT, data));
    shell.stderr.on('data', (data) => write(STDERR, data));
    shell.on('close', (code) => {
      write(EXIT, Buffer.of(code ?? 137));
      void queue.then(() => send('CLSE', local, remote));
    });
  };

  let pending = Buffer.alloc(0);
  socket.setNoDelay().on('error', () => {});
  socket.on('data', (chunk) => {
    pending = Buffer.concat([pending, chunk]);
    while (pending.length >= HEADER && pending.length >= HEADER + pending.readUInt32LE(12)) {
      const [command, first, second] = [
        pending.toString('ascii', 0, 4),
        pending.readUInt32LE(4),
        pending.readUInt32LE(8),
      ];
      const data = pending.subarray(HEADER, HEADER + pending.readUInt32LE(12));
      pending = pending.subarray(HEADER + data.length);
      if (command === 'CNXN') send('CNXN', 0x01000001, MAX_PAYLOAD, Buffer.from('device::features=shell_v2,cmd'));
      if (command === 'OPEN') open(first, String(data));
      if (command === 'OKAY') acknowledge.get(second)?.();
      if (command === 'WRTE') send('OKAY', second, first);
    }
  });
}

export async function startAdbd(options: { env: NodeJS.ProcessEnv; cwd: string }) {
  const sockets: Socket[] = [];
  const server = createServer((socket) => {
    sockets.push(socket);
    serve(socket, options);
  });
  await once(server.listen(0, '127.0.0.1'), 'listening');
  return {
    serial: `127.0.0.1:${portOf(server)}`,
    unplug() {
      server.close();
      for (const socket of sockets) socket.destroy();
    },
  };
}
