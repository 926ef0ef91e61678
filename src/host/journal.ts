import { appendFileSync } from 'node:fs';
import { type FileHandle, open } from 'node:fs/promises';
import { z } from 'zod';
import { newSealingKeys } from '../local/sealed-text.js';
import type { DeviceEvent } from '../platforms/device.js';
import { type Acted, actedSchema, deviceEventSchema } from './protocol.js';

const keysSchema = z.object({ publicKey: z.string(), privateKey: z.string() });

const entrySchema = z.union([
  z.object({ version: z.literal(1), keys: keysSchema }),
  z.object({ generation: z.number() }),
  z.object({ id: z.string(), acted: actedSchema }),
  z.object({ event: deviceEventSchema }),
]);
type Entry = z.infer<typeof entrySchema>;

/** What a session has done, one JSON line an entry. It is why no action is sent twice. */
export class Journal {
  keys = newSealingKeys();
  /** When the session's device was last built, or 0. A count could repeat if a power cut took the journal. */
  generation = 0;
  readonly events: DeviceEvent[] = [];
  private readonly actions = new Map<string, Acted>();

  private constructor(private readonly file: FileHandle) {}

  static async open(path: string): Promise<Journal> {
    const journal = new Journal(await open(path, 'a+', 0o600));
    const lines = (await journal.file.readFile('utf8')).split('\n');
    for (const line of lines) journal.replay(line);
    journal.append({ version: 1, keys: journal.keys });
    return journal;
  }

  /** What became of an action, unless it is new. */
  lookUp(id: string): Acted | undefined {
    return this.actions.get(id);
  }

  /** Puts on the disk what is to be said of an action if its real result never follows: that it is `unknown`. */
  async intend(id: string, result: Acted['result']): Promise<void> {
    this.append({ id, acted: { result, actMs: 0, settleMs: 0 } });
    await this.file.datasync();
  }

  /** An entry starts its own line, so one that a full disk cut short cannot swallow the next. */
  append(entry: Entry): void {
    appendFileSync(this.file.fd, `\n${JSON.stringify(entry)}`);
    this.apply(entry);
  }

  close(): Promise<void> {
    return this.file.close();
  }

  private replay(line: string): void {
    let json: unknown;
    try {
      json = JSON.parse(line);
    } catch {
      // Cut short by a crash. If it was an intent, its action was never sent.
      return;
    }
    this.apply(entrySchema.parse(json));
  }

  private apply(entry: Entry): void {
    if ('keys' in entry) this.keys = entry.keys;
    else if ('generation' in entry) this.generation = entry.generation;
    else if ('acted' in entry) this.actions.set(entry.id, entry.acted);
    else this.events.push(entry.event);
  }
}
