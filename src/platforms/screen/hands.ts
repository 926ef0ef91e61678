import { rm } from 'node:fs/promises';
import { join } from 'node:path';
import { setTimeout as delay } from 'node:timers/promises';
import { z } from 'zod';
import type { DeviceAction } from '../../contract/action.js';
import { ActionError } from '../../contract/errors.js';
import type { Abilities } from '../../contract/platform.js';
import { readJson, writePrivate } from '../../local/files.js';
import { type Input, inputsOf, releasesAfter, type Toggle, toggleSchema } from './inputs.js';
import type { Aim, Perform } from './screen.js';

/** A longer pause is waited out here, so that no request to the device is open for long. */
const LONGEST_SENT_PAUSE_MS = 100;

const HELD_FILE = 'held.json';
/** How to reach the device again. */
const placeSchema = z.object({ address: z.string(), env: z.record(z.string(), z.string()).optional() });
type Place = z.infer<typeof placeSchema>;
const heldSchema = z.object({ version: z.literal(1), place: placeSchema, releases: z.array(toggleSchema) });

interface Wire {
  place: Place;
  os: Abilities['os'];
  hasKey(key: string): boolean;
  send(inputs: Input[], isSecret: boolean): Promise<void>;
}

/** Works a mouse and a keyboard, and keeps on disk what it holds down, so that a crash leaves nothing pressed. */
export class Hands {
  private releases: Toggle[] = [];

  constructor(
    private readonly folder: string,
    private readonly wire: Wire,
  ) {}

  plan(action: DeviceAction, aim: Aim): Perform {
    if (action.type === 'cursor') return async () => `(${aim.start?.x}, ${aim.start?.y})`;
    const command = this.wire.os === 'macos' ? 'Meta' : 'Control';
    const inputs = inputsOf(action, aim, command);
    for (const input of inputs)
      if (input.do === 'key' && !this.wire.hasKey(input.key))
        throw new ActionError(`This device has no ${input.key} key. Use \`type\` for text.`);
    return async (secretText) => {
      const isSecret = secretText !== undefined && action.type === 'type';
      await this.play(isSecret ? inputsOf({ ...action, text: secretText }, aim, command) : inputs, isSecret);
      return undefined;
    };
  }

  async letGo(): Promise<void> {
    if (this.releases.length > 0) await this.send(this.releases, false);
  }

  private async play(inputs: Input[], isSecret: boolean): Promise<void> {
    let batch: Input[] = [];
    for (const input of inputs) {
      if (input.do === 'pause' && input.ms > LONGEST_SENT_PAUSE_MS) {
        await this.send(batch, isSecret);
        batch = [];
        await delay(input.ms);
      } else batch.push(input);
    }
    await this.send(batch, isSecret);
  }

  private async send(inputs: Input[], isSecret: boolean): Promise<void> {
    const after = releasesAfter(this.releases, inputs);
    const presses = after.map((toggle) => ({ ...toggle, down: true }));
    await this.remember(releasesAfter(this.releases, presses.toReversed()));
    await this.wire.send(inputs, isSecret);
    await this.remember(after);
  }

  private async remember(releases: Toggle[]): Promise<void> {
    if (releases.length === 0 && this.releases.length === 0) return;
    this.releases = releases;
    await writePrivate(join(this.folder, HELD_FILE), JSON.stringify({ version: 1, place: this.wire.place, releases }));
  }
}

/** Lets go of what a killed session held. If the device cannot be reached, the next sweep tries again. */
export async function releaseLeftovers(
  folder: string,
  send: (place: Place, inputs: Input[]) => Promise<void>,
): Promise<void> {
  const path = join(folder, HELD_FILE);
  const held = await readJson(path, heldSchema);
  if (!held?.releases.length) return;
  await send(held.place, held.releases).then(
    () => rm(path),
    () => {},
  );
}
