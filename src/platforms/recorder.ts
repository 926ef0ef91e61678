import { execFile, spawn } from 'node:child_process';
import { statSync } from 'node:fs';
import { copyFile, stat, writeFile } from 'node:fs/promises';
import { join } from 'node:path';
import { promisify } from 'node:util';
import { ActionError, messageOf } from '../contract/errors.js';
import { namesIn } from '../local/files.js';
import { privateFolder } from '../local/home.js';
import type { DeviceEvent } from './device.js';

const SEGMENTS = 'recording';
export const RECORDING = 'recording.mp4';
const FRAME_INTERVAL_MS = 100;
/** A still screen is written again this often, so that a crash loses no more of the video than this. */
const REPEAT_MS = 1000;

const QUIET = ['-loglevel', 'error', '-y'];
const ENCODE = [
  '-probesize 32 -f ivf -i pipe:0',
  '-vf scale=ceil(iw/2)*2:ceil(ih/2)*2:out_range=tv -pix_fmt yuv420p',
  '-c:v libx264 -preset ultrafast -tune zerolatency -threads 1 -g 50 -enc_time_base 1:1000',
  '-flush_packets 1 -cluster_time_limit 1000',
].flatMap((part) => part.split(' '));

export interface Recorder {
  /** The screen as it is from now on. */
  frame(jpeg: Uint8Array): void;
  /** Joins this segment to those from before a crash, and emits the video. A failure is emitted as a note. */
  stop(): Promise<void>;
}

/** Records a session into its folder. Throws if ffmpeg is missing. */
export function startRecorder(folder: string, emit: (event: DeviceEvent) => void): Recorder {
  // If the host dies, ffmpeg sees the end of its input and completes the segment.
  const ffmpeg = spawn('ffmpeg', [...QUIET, ...ENCODE, newSegment(folder, 'mkv')], {
    stdio: ['pipe', 'ignore', 'ignore'],
  });
  const ended = new Promise((resolve) => ffmpeg.on('error', resolve).on('close', resolve));
  if (ffmpeg.pid === undefined)
    throw new ActionError('record: true needs ffmpeg, which is not on PATH. Install it, or take `record` out.');
  ffmpeg.stdin.on('error', () => {}).write(streamHeader());

  let latest: Uint8Array | undefined;
  let written: { jpeg: Uint8Array; at: number } | undefined;
  let began = 0;
  const write = (jpeg: Uint8Array): void => {
    const at = written ? Math.max(Math.round(performance.now() - began), written.at + 1) : 0;
    if (!written) began = performance.now();
    ffmpeg.stdin.write(Buffer.concat([frameHeader(jpeg.length, at), jpeg]));
    written = { jpeg, at };
  };
  const timer = setInterval(() => {
    if (!latest || !written || ffmpeg.stdin.writableLength > 8_000_000) return;
    if (latest !== written.jpeg || performance.now() - began - written.at >= REPEAT_MS) write(latest);
  }, FRAME_INTERVAL_MS).unref();

  let stopped: Promise<void> | undefined;
  const finish = async (): Promise<void> => {
    clearInterval(timer);
    if (latest) write(latest);
    ffmpeg.stdin.end();
    await ended;
    await emitRecording(folder, emit);
  };
  return {
    frame(jpeg) {
      if (stopped) return;
      latest = jpeg;
      if (!written) write(jpeg);
    },
    stop: () => (stopped ??= finish()),
  };
}

/** Where the next part of a session's video goes. */
export function newSegment(folder: string, extension: 'mkv' | 'mp4'): string {
  return join(privateFolder(join(folder, SEGMENTS)), `${Date.now()}.${extension}`);
}

/** Joins a session's segments and emits the video. A failure is emitted as a note. */
export async function emitRecording(folder: string, emit: (event: DeviceEvent) => void): Promise<void> {
  const path = join(folder, RECORDING);
  try {
    await joinSegments(join(folder, SEGMENTS), path);
    emit({ file: { name: RECORDING, path, bytes: (await stat(path)).size } });
  } catch (error) {
    emit({ note: `The recording could not be saved: ${messageOf(error)}` });
  }
}

async function joinSegments(segments: string, path: string): Promise<void> {
  const names = namesIn(segments)
    .filter((name) => /^\d/.test(name) && statSync(join(segments, name)).size > 0)
    .sort();
  const [first, ...more] = names;
  if (!first) throw new Error('no frame was captured.');
  // A VM's video is complete as it comes, and so needs no ffmpeg on this machine.
  if (more.length === 0 && first.endsWith('.mp4')) return copyFile(join(segments, first), path);
  const list = join(segments, 'list.txt');
  await writeFile(list, names.map((name) => `file ${name}\n`).join(''));
  const copy = ['-c', 'copy', '-movflags', '+faststart'];
  await promisify(execFile)('ffmpeg', [...QUIET, '-f', 'concat', '-i', list, ...copy, path]);
}

/** IVF is the simplest container that gives each frame a time, here in milliseconds. The JPEGs give the size. */
function streamHeader(): Buffer {
  const header = Buffer.alloc(32);
  header.write('DKIF');
  header.writeUInt16LE(header.length, 6);
  header.write('MJPG', 8);
  header.writeUInt32LE(1000, 16);
  header.writeUInt32LE(1, 20);
  return header;
}

function frameHeader(bytes: number, at: number): Buffer {
  const header = Buffer.alloc(12);
  header.writeUInt32LE(bytes);
  header.writeBigUInt64LE(BigInt(at), 4);
  return header;
}
