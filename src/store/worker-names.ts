import { z } from 'zod';
import type { Backend } from './backend.js';
import { readDocument } from './documents.js';

const holderSchema = z.object({ version: z.literal(1), identity: z.string(), since: z.iso.datetime() });
type Holder = z.infer<typeof holderSchema>;

/** One worker's time under a name. The terms of a name are numbered, and each is taken by exactly one worker. */
export class Term {
  constructor(
    private readonly backend: Backend,
    private readonly folder: string,
    private readonly number: number,
  ) {}

  /** Number 0, which nobody holds, if the name has never been used. */
  static async latest(backend: Backend, cluster: string, name: string): Promise<Term> {
    const folder = `workers/${encodeURIComponent(`${name}@${cluster}`)}`;
    const numbers = (await backend.list(folder)).map((entry) => Number.parseInt(entry, 10));
    return new Term(backend, folder, Math.max(0, ...numbers));
  }

  next(): Term {
    return new Term(this.backend, this.folder, this.number + 1);
  }

  holder(): Promise<Holder | undefined> {
    return readDocument(this.backend, this.key('json'), holderSchema);
  }

  take(identity: string): Promise<boolean> {
    const holder: Holder = { version: 1, identity, since: new Date().toISOString() };
    return this.backend.create(this.key('json'), JSON.stringify(holder));
  }

  /** `draining` is asked of the holder, and `drained` is its answer, which frees the name. */
  mark(stage: 'draining' | 'drained'): Promise<void> {
    return this.backend.write(this.key(stage), '');
  }

  async is(stage: 'draining' | 'drained'): Promise<boolean> {
    return (await this.backend.read(this.key(stage))) !== undefined;
  }

  private key(extension: string): string {
    return `${this.folder}/${this.number}.${extension}`;
  }
}
