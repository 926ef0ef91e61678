import { mkdtempSync, rmSync } from 'node:fs';
import { tmpdir } from 'node:os';
import { join } from 'node:path';
import sharp from 'sharp';
import { afterEach, beforeEach, expect, test, vi } from 'vitest';
import { startRecorder } from '../../src/platforms/recorder.js';
import { framesOf } from '../support/video.js';

const jpeg = (background) =>
  sharp({ create: { width: 321, height: 201, channels: 3, background } })
    .jpeg()
    .toBuffer();
const strongest = ({ colour }) => ['red', 'green', 'blue'][colour.indexOf(Math.max(...colour))];

let folder;
beforeEach(() => {
  folder = mkdtempSync(join(tmpdir(), "it's recorded-"));
});
afterEach(() => {
  vi.useRealTimers();
  vi.unstubAllEnvs();
  rmSync(folder, { recursive: true });
});

test('frames keep their times, and an earlier segment comes first', async () => {
  const [red, green, blue] = await Promise.all(['red', 'green', 'blue'].map(jpeg));
  vi.useFakeTimers({ toFake: ['setInterval', 'clearInterval', 'performance', 'Date'] });
  const earlier = startRecorder(folder, () => {});
  earlier.frame(red);
  vi.advanceTimersByTime(2000);
  await earlier.stop();

  const events = [];
  const recorder = startRecorder(folder, (event) => events.push(event));
  recorder.frame(green);
  vi.advanceTimersByTime(5000);
  recorder.frame(blue);
  vi.advanceTimersByTime(1000);
  await recorder.stop();

  expect(events).toMatchObject([{ file: { name: 'recording.mp4' } }]);
  const frames = framesOf(events[0].file.path);
  expect([...new Set(frames.map(strongest))]).toEqual(['red', 'green', 'blue']);
  expect(frames.find((frame) => strongest(frame) === 'blue').seconds).toBeCloseTo(7.1, 0);
  expect(frames.at(-1).seconds).toBeCloseTo(8, 0);
});

test('a recording with no frame is a note, not a broken file', async () => {
  const events = [];
  await startRecorder(folder, (event) => events.push(event)).stop();
  expect(events).toEqual([{ note: expect.stringContaining('could not be saved') }]);
});

test('a missing ffmpeg is named', () => {
  vi.stubEnv('PATH', folder);
  expect(() => startRecorder(folder, () => {})).toThrow(/needs ffmpeg/);
});
