import { join } from 'node:path';
import { z } from 'zod';
import { messageOf } from '../contract/errors.js';
import type { Needs } from '../contract/observation.js';
import { readJson, writePrivate } from '../local/files.js';
import { homePath, privateFolder } from '../local/home.js';
import { type Device, type DeviceEvent, DeviceLost, type Platform } from '../platforms/device.js';
import { Journal } from './journal.js';
import { HostError, type OutputOf, type SessionSpec } from './protocol.js';
import { Secrets } from './secrets.js';

const checkpointSchema = z.object({ version: z.literal(1), device: z.unknown() });

const REBUILT_PAGE =
  'The browser was lost and has been rebuilt with its cookies and tabs. Pages were loaded afresh, so anything typed but not saved is gone.';
const REBUILT_DEVICE =
  'The connection to the device was lost and has been made again. Check what state the screen is in.';

/** One run's device, rebuilt from its checkpoint whenever it is found lost. */
export class Session {
  readonly secrets: Secrets;
  private device: Device | undefined;
  private closed = false;
  private queue: Promise<unknown> = Promise.resolve();
  private checkpointing: Promise<void> = Promise.resolve();
  private lastCheckpoint = '';

  private constructor(
    readonly spec: SessionSpec,
    readonly journal: Journal,
    private readonly folder: string,
    private readonly platform: Platform,
  ) {
    this.secrets = new Secrets(spec.platform.name, journal.keys.privateKey);
  }

  static async load(spec: SessionSpec, folder: string, platform: Platform): Promise<Session> {
    return new Session(spec, await Journal.open(join(folder, 'journal.jsonl')), folder, platform);
  }

  /** Calls take turns, so a retried `act` waits for the first attempt and then finds its result. */
  serially<T>(work: () => Promise<T>): Promise<T> {
    const done = this.queue.then(work);
    this.queue = done.catch(() => undefined);
    return done;
  }

  hasDevice(): boolean {
    return this.device !== undefined;
  }

  /** For work that sends no input: if the device turns out to be lost, the work is done again on a new one. */
  async withDevice<T>(work: (device: Device) => Promise<T>): Promise<T> {
    try {
      return await work(this.device ?? (await this.build()));
    } catch (error) {
      if (!(error instanceof DeviceLost)) throw error;
      await this.dropDevice();
      return work(await this.build());
    }
  }

  observe(needs: Needs, since: number): Promise<OutputOf<'observe'>> {
    return this.withDevice(async (device) => {
      // Read first: if the screen is replaced during the capture, actions decided on the capture must be skipped.
      const screenId = device.screenId();
      const capture = this.secrets.maskAll(await device.observe(needs));
      await this.checkpointing;
      return { capture, screenId, generation: this.journal.generation, events: this.journal.events.slice(since) };
    });
  }

  /** Starts saving what a rebuild needs. It overlaps the next look, and is waited for before the next action. */
  checkpoint(device: Device): void {
    this.checkpointing = this.saveCheckpoint(device).catch((error: unknown) => {
      if (!(error instanceof DeviceLost)) console.error(`No checkpoint: ${this.secrets.mask(messageOf(error))}`);
    });
  }

  checkpointed(): Promise<void> {
    return this.checkpointing;
  }

  async dropDevice(): Promise<void> {
    const device = this.device;
    this.device = undefined;
    await device?.close().catch(() => undefined);
  }

  /** Lets go of the device and builds no other. */
  abandon(): Promise<void> {
    this.closed = true;
    return this.dropDevice();
  }

  async close(): Promise<void> {
    await this.checkpointing;
    await this.abandon();
    await this.platform.sweep?.(this.deviceFolder());
  }

  private deviceFolder(): string {
    return privateFolder(join(this.folder, 'device'));
  }

  private async build(): Promise<Device> {
    if (this.closed) throw new HostError('fault', 'The session is closing.');
    const { spec, journal } = this;
    const isRebuild = journal.generation > 0;
    await this.platform.sweep?.(this.deviceFolder());
    const checkpoint = isRebuild ? await readJson(join(this.folder, 'checkpoint.json'), checkpointSchema) : undefined;
    const device = await this.platform.open({
      options: spec.platform,
      address: spec.address,
      app: spec.app,
      env: spec.env,
      headed: spec.headed,
      allow: spec.allow,
      record: spec.record,
      identify: spec.approve !== undefined,
      folder: this.deviceFolder(),
      uploads: spec.uploads.map((name) => ({ name, path: join(this.folder, 'uploads', name) })),
      profileFile: spec.profile && homePath('profiles', `${spec.profile}.json`),
      checkpoint: checkpoint?.device,
      emit: (event) => this.emit(event),
      fillSecrets: (text, url) => this.secrets.fill(text, url),
      secretMask: () => (this.secrets.isEmpty() ? undefined : (text) => this.secrets.mask(text)),
    });
    try {
      if (isRebuild) this.emit({ note: checkpoint ? REBUILT_PAGE : REBUILT_DEVICE });
      else await device.start(spec.url, spec.setup);
      await this.saveCheckpoint(device);
      journal.append({ generation: Math.max(Date.now(), journal.generation + 1) });
    } catch (error) {
      await device.close().catch(() => undefined);
      throw error;
    }
    this.device = device;
    return device;
  }

  private emit(event: DeviceEvent): void {
    const mask = (text: string): string => this.secrets.mask(text);
    this.journal.append({
      event: 'note' in event ? { note: mask(event.note) } : { file: { ...event.file, name: mask(event.file.name) } },
    });
  }

  private async saveCheckpoint(device: Device): Promise<void> {
    if (!device.checkpoint) return;
    const json = JSON.stringify({ version: 1, device: await device.checkpoint() });
    if (json === this.lastCheckpoint) return;
    await writePrivate(join(this.folder, 'checkpoint.json'), json);
    this.lastCheckpoint = json;
  }
}
