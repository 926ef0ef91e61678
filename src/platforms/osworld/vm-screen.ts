import { createWriteStream } from 'node:fs';
import { rm } from 'node:fs/promises';
import { join } from 'node:path';
import { Writable } from 'node:stream';
import { z } from 'zod';
import type { DeviceAction } from '../../contract/action.js';
import type { Image } from '../../contract/blob.js';
import { ActionError, messageOf } from '../../contract/errors.js';
import { type Point, type Size, sizeSchema } from '../../contract/geometry.js';
import type { Abilities, Setup } from '../../contract/platform.js';
import { readJson, writePrivate } from '../../local/files.js';
import { MOUSE_AND_KEYBOARD } from '../common.js';
import { type DeviceContext, DeviceLost } from '../device.js';
import { emitRecording, newSegment } from '../recorder.js';
import { Hands } from '../screen/hands.js';
import { readPng } from '../screen/png.js';
import type { Aim, Look, Perform, Screen } from '../screen/screen.js';
import type { Tree } from '../screen/tree.js';
import { treeFromGuest } from './accessibility-xml.js';
import { type Guest, GuestRefusal } from './guest.js';
import { hasKey, lastError, sendInputs } from './input.js';
import { OPEN_URL_CODE, POINTER_CODE } from './input-code.js';
import { runSetupSteps } from './setup-steps.js';

const SYSTEMS = { Linux: 'linux', Windows: 'windows', Darwin: 'macos' } as const;
/** There while the recording that runs in the guest is this session's. */
const RECORDING_MARK = 'guest-recording.json';
const VIDEO_TIMEOUT_MS = 600_000;

const json =
  <Value>(schema: z.ZodType<Value>) =>
  (body: Buffer): Value =>
    schema.parse(JSON.parse(String(body)));

async function screenshotIn(body: Buffer): Promise<Image> {
  const image = await readPng(body);
  if (!image) throw new Error('it is no PNG');
  return image;
}

export class VmScreen implements Screen {
  readonly pace = { react: 500, quiet: 250, cap: 6000 };
  private readonly hands: Hands;
  private measured: { pixels: string; size: Size } | undefined;

  private constructor(
    private readonly context: DeviceContext,
    private readonly guest: Guest,
    readonly abilities: Abilities,
  ) {
    this.hands = new Hands(context.folder, {
      place: { address: guest.url },
      os: abilities.os,
      hasKey,
      send: (inputs, isSecret) => sendInputs(guest, inputs, isSecret),
    });
  }

  static async connect(context: DeviceContext, guest: Guest): Promise<Screen> {
    try {
      const systems = z.enum(['Linux', 'Windows', 'Darwin']);
      const os = SYSTEMS[await guest.read('GET', '/platform', (body) => systems.parse(String(body).trim()))];
      const screen = new VmScreen(context, guest, { actions: MOUSE_AND_KEYBOARD, os });
      if (context.record) await screen.startRecording();
      return screen;
    } catch (error) {
      throw error instanceof DeviceLost ? new ActionError(error.message) : error;
    }
  }

  async start(url: string | undefined, { steps = [], ...others }: Setup = {}): Promise<void> {
    const [field] = Object.keys(others);
    if (field) throw new ActionError(`A VM takes no setup.${field}, only setup.steps.`);
    await runSetupSteps(this.guest, steps, (await this.look()).size);
    if (url === undefined) return;
    const executed = await this.guest.execute(['python', '-c', OPEN_URL_CODE, url]);
    if (executed.returncode !== 0) throw new ActionError(`The job's url cannot be opened: ${lastError(executed)}`);
  }

  async look(): Promise<Look> {
    const screenshot = await this.guest.read('GET', '/screenshot', screenshotIn);
    const pixels = `${screenshot.width}x${screenshot.height}`;
    // With display scaling, input is taken in fewer units than the screenshot has pixels.
    if (this.measured?.pixels !== pixels)
      this.measured = { pixels, size: await this.guest.read('POST', '/screen_size', json(sizeSchema)) };
    return { screenshot, size: this.measured.size };
  }

  async tree(): Promise<Tree> {
    try {
      return treeFromGuest((await this.guest.read('GET', '/accessibility', json(z.object({ AT: z.string() })))).AT);
    } catch (error) {
      if (error instanceof GuestRefusal)
        return { windows: [], cut: `There is no accessibility tree. ${error.message}` };
      throw error;
    }
  }

  /** The guest's own /cursor_position is broken in older images. */
  async pointer(): Promise<Point> {
    const executed = await this.guest.execute(['python', '-c', POINTER_CODE]);
    const [, x, y] = /^at (-?\d+) (-?\d+)/m.exec(executed.output) ?? [];
    if (!y) throw new ActionError(`The pointer's position could not be read: ${lastError(executed)}`);
    return { x: Number(x), y: Number(y) };
  }

  async plan(action: DeviceAction, aim: Aim): Promise<Perform> {
    return this.hands.plan(action, aim);
  }

  async close(): Promise<void> {
    // What cannot be released now is left to the sweep.
    await this.hands.letGo().catch(() => {});
    if (!this.context.record) return;
    const { folder } = this.context;
    const segment = newSegment(folder, 'mp4');
    try {
      const video = await this.guest.ask('POST', '/end_recording', undefined, VIDEO_TIMEOUT_MS);
      await video.body?.pipeTo(Writable.toWeb(createWriteStream(segment)));
      await rm(join(folder, RECORDING_MARK), { force: true });
    } catch (error) {
      await rm(segment, { force: true });
      return this.context.emit({ note: `The recording could not be fetched. ${messageOf(error)}` });
    }
    await emitRecording(folder, (event) => this.context.emit(event));
  }

  /** The guest goes on recording through a crash of the host. One that some other run left going is thrown away. */
  private async startRecording(): Promise<void> {
    const mark = join(this.context.folder, RECORDING_MARK);
    try {
      await this.guest.post('/start_recording');
    } catch (error) {
      if (!(error instanceof GuestRefusal && error.status === 400)) throw error;
      if (await readJson(mark, z.object({ version: z.literal(1) }))) return;
      await (await this.guest.ask('POST', '/end_recording')).body?.cancel();
      await this.guest.post('/start_recording');
    }
    await writePrivate(mark, JSON.stringify({ version: 1 }));
  }
}
