import { z } from 'zod';
import type { Backend } from './backend.js';
import { readDocument } from './documents.js';

const MINUTE_MS = 60_000;
const holdSchema = z.object({ version: z.literal(1), until: z.number() });

/** What the workers that call one model tell each other about its rate limit. Times are in ms since 1970. */
export class RateLimit {
  private readonly folder: string;
  /** For each pace, the first slot that this process does not know to be taken. */
  private readonly untried = new Map<number, number>();
  private sweptMinute = 0;

  constructor(
    private readonly backend: Backend,
    account: string,
  ) {
    this.folder = `limits/${account}`;
  }

  async heldUntil(): Promise<number> {
    return (await readDocument(this.backend, `${this.folder}/hold.json`, holdSchema))?.until ?? 0;
  }

  async hold(until: number): Promise<void> {
    if (until > (await this.heldUntil()))
      await this.backend.write(`${this.folder}/hold.json`, JSON.stringify({ version: 1, until }));
  }

  /** Time is cut into equal slots of one request each. Takes the first free one, and returns when it begins. */
  async takeSlot(perMinute: number): Promise<number> {
    const slotMs = MINUTE_MS / perMinute;
    for (;;) {
      const slot = Math.max(Math.floor(Date.now() / slotMs), this.untried.get(perMinute) ?? 0);
      this.untried.set(perMinute, slot + 1);
      const key = `${this.folder}/slots/${Math.floor(slot / perMinute)}/${perMinute}-${slot % perMinute}`;
      if (!(await this.backend.create(key, ''))) continue;
      // What this misses, the next minute's sweep takes.
      this.sweep().catch(() => undefined);
      return slot * slotMs;
    }
  }

  private async sweep(): Promise<void> {
    const minute = Math.floor(Date.now() / MINUTE_MS);
    if (minute === this.sweptMinute) return;
    this.sweptMinute = minute;
    for (const old of await this.backend.list(`${this.folder}/slots`))
      if (Number(old) < minute - 1) await this.backend.remove(`${this.folder}/slots/${old}`);
  }
}
