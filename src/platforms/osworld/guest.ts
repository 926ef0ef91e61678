import { setTimeout as delay } from 'node:timers/promises';
import { z } from 'zod';
import { clip } from '../../contract/describe.js';
import { messageOf } from '../../contract/errors.js';
import { DeviceLost } from '../device.js';

/** The guest itself gives up on a command after 120 s. */
const TIMEOUT_MS = 150_000;
const READ_TIMEOUT_MS = 60_000;
const READ_TRIES = 3;
const MAX_REPLY_BYTES = 64 * 2 ** 20;

const executedSchema = z.object({ output: z.string(), error: z.string(), returncode: z.number() });
export type Executed = z.infer<typeof executedSchema>;

/** The guest answered, with a status other than 200. */
export class GuestRefusal extends DeviceLost {
  constructor(
    message: string,
    readonly status: number,
  ) {
    super(message);
  }
}

/** The HTTP server inside an OSWorld VM. It repeats whatever it is asked twice, so only `read` ever asks again. */
export class Guest {
  constructor(readonly url: string) {}

  /** Asks once. Whatever goes wrong is a `DeviceLost`, since the request may have been carried out. */
  async ask(method: 'GET' | 'POST', path: string, body?: object, timeoutMs = TIMEOUT_MS): Promise<Response> {
    const isJson = body !== undefined && !(body instanceof FormData);
    const request: RequestInit = {
      method,
      body: isJson ? JSON.stringify(body) : (body as FormData | undefined),
      // A kept connection can be closed by the guest just as it is used again, which would look like a lost answer.
      headers: { connection: 'close', ...(isJson && { 'content-type': 'application/json' }) },
      redirect: 'error',
      signal: AbortSignal.timeout(timeoutMs),
    };
    const response = await fetch(this.url + path, request).catch((error: unknown) => this.lost(path, error));
    if (response.ok) return response;
    const said = clip((await this.bytesOf(response, path)).toString().trim(), 300);
    throw new GuestRefusal(`The VM at ${this.url} answered ${path} with ${response.status}: ${said}`, response.status);
  }

  async post(path: string, body?: object): Promise<Buffer> {
    return this.bytesOf(await this.ask('POST', path, body), path);
  }

  /** For a request that changes nothing. The guest's screenshots and trees fail now and then. */
  async read<Value>(
    method: 'GET' | 'POST',
    path: string,
    parse: (body: Buffer) => Value | Promise<Value>,
  ): Promise<Value> {
    for (let tries = 1; ; tries++) {
      try {
        return await parse(await this.bytesOf(await this.ask(method, path, undefined, READ_TIMEOUT_MS), path));
      } catch (error) {
        if (tries === READ_TRIES) throw error instanceof DeviceLost ? error : this.lost(path, error);
        await delay(100 * tries);
      }
    }
  }

  /** The guest answers 200 whatever the exit code. */
  async execute(command: string | string[], shell = false): Promise<Executed> {
    const body = await this.post('/execute', { command, shell });
    try {
      return executedSchema.parse(JSON.parse(String(body)));
    } catch (error) {
      return this.lost('/execute', error);
    }
  }

  private async bytesOf(response: Response, path: string): Promise<Buffer> {
    const chunks: Uint8Array[] = [];
    let length = 0;
    const collect = new WritableStream<Uint8Array>({
      write(chunk) {
        length += chunk.length;
        if (length > MAX_REPLY_BYTES) throw new Error(`the answer is over ${MAX_REPLY_BYTES / 2 ** 20} MiB`);
        chunks.push(chunk);
      },
    });
    await response.body?.pipeTo(collect).catch((error: unknown) => this.lost(path, error));
    return Buffer.concat(chunks);
  }

  private lost(path: string, error: unknown): never {
    const cause = error instanceof Error && error.cause ? error.cause : error;
    throw new DeviceLost(`The VM at ${this.url} gave no usable answer to ${path}: ${clip(messageOf(cause), 300)}`);
  }
}
