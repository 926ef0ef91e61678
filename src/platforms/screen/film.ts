import { setTimeout as delay } from 'node:timers/promises';
import sharp from 'sharp';
import type { DeviceContext } from '../device.js';
import { startRecorder } from '../recorder.js';
import type { Look } from './screen.js';
import { isSameLook } from './stillness.js';

/** Records a screen by looking at it again and again, if the job asks for that. Returns the function that stops it. */
export function film(context: DeviceContext, look: () => Promise<Look>, everyMs: number): () => Promise<void> {
  if (!context.record) return async () => {};
  const recorder = startRecorder(context.folder, (event) => context.emit(event));
  let stopped = false;
  const follow = async (): Promise<void> => {
    for (let last: Look | undefined; ; await delay(everyMs)) {
      const isFinal = stopped;
      const next = await look();
      const { bytes, format } = next.screenshot;
      if (!last || !isSameLook(last, next))
        recorder.frame(format === 'jpeg' ? bytes : await sharp(bytes).jpeg().toBuffer());
      last = next;
      if (isFinal) return;
    }
  };
  // A lost device is reported by the session's next call.
  const following = follow().catch(() => {});
  return async () => {
    stopped = true;
    await following;
    await recorder.stop();
  };
}
