import { Agent, request } from 'node:http';
import { buffer } from 'node:stream/consumers';
import { setTimeout as sleep } from 'node:timers/promises';
import { deserialize, serialize } from 'node:v8';
import { isRunning, type ProcessIdentity } from '../local/identity.js';
import { endProcess } from '../local/lifecycle.js';
import { hostFolder, hostProcess, socketPath, spawnHost } from './process.js';
import {
  type CallName,
  calls,
  failureSchema,
  HostError,
  type InputOf,
  type OutputOf,
  PROTOCOL_VERSION,
  type SessionSpec,
} from './protocol.js';
import { storedSessions } from './session-folder.js';

const START_MS = 30_000;
/** A host that cannot even say hello for this long is frozen, and is replaced. */
const FROZEN_MS = 20_000;
const PROBE_EVERY_MS = 5000;
const TRIES = 3;

/** Calls a host, starting it when it is not there. Every call is safe to repeat, so one that a crash cut off is. */
export class Host {
  private readonly folder: string;
  private readonly agent = new Agent({ keepAlive: true });
  private isDisconnected = false;
  private ready: Promise<void> | undefined;

  constructor(name: string) {
    this.folder = hostFolder(name);
  }

  sessions(): Promise<SessionSpec[]> {
    return storedSessions(this.folder);
  }

  async call<Name extends CallName>(name: Name, input: InputOf<Name>, signal?: AbortSignal): Promise<OutputOf<Name>> {
    for (let attempt = 1; ; attempt++) {
      const ready = (this.ready ??= this.start());
      const watchdog = setInterval(() => void this.endIfFrozen(), PROBE_EVERY_MS);
      try {
        await ready;
        return await this.send(name, input, signal);
      } catch (error) {
        if (signal?.aborted || this.isDisconnected) throw error;
        if (this.ready === ready) this.ready = undefined;
        if (error instanceof HostError || attempt === TRIES) throw error;
      } finally {
        clearInterval(watchdog);
      }
    }
  }

  /** Cuts off the calls under way. They are not repeated, so they start no host. */
  disconnect(): void {
    this.isDisconnected = true;
    this.agent.destroy();
  }

  private async start(): Promise<void> {
    let spawned: ProcessIdentity | undefined;
    for (const deadline = Date.now() + START_MS; Date.now() < deadline && !this.isDisconnected; await sleep(10)) {
      const hello = await this.send('hello', {}).catch(() => undefined);
      if (hello?.protocol === PROTOCOL_VERSION || this.isDisconnected) return;
      const running = hostProcess(this.folder);
      // Sessions outlive their host, so a host of another build can simply make way.
      if (hello && running) await endProcess(running);
      else if (!running && !(spawned && isRunning(spawned))) spawned = spawnHost(this.folder);
    }
    throw new HostError('fault', `The host did not start. See host.log in ${this.folder}.`);
  }

  private async endIfFrozen(): Promise<void> {
    const host = hostProcess(this.folder);
    // Twice, because the first time-out also passes when it was this process that stood still.
    for (let probe = 0; probe < 2; probe++) {
      const timeout = AbortSignal.timeout(FROZEN_MS / 2);
      await this.send('hello', {}, timeout).catch(() => undefined);
      if (!timeout.aborted) return;
    }
    if (host) await endProcess(host);
  }

  private send<Name extends CallName>(name: Name, input: InputOf<Name>, signal?: AbortSignal): Promise<OutputOf<Name>> {
    return new Promise((resolve, reject) => {
      const options = {
        socketPath: socketPath(this.folder),
        agent: this.agent,
        method: 'POST',
        path: `/${name}`,
        signal,
      };
      request(options, (response) => {
        buffer(response)
          .then((bytes) => {
            const body: unknown = deserialize(bytes);
            if (response.statusCode === 200) return calls[name].output.parse(body) as OutputOf<Name>;
            const { kind, message } = failureSchema.parse(body);
            throw new HostError(kind, message);
          })
          .then(resolve, reject);
      })
        .on('error', reject)
        .end(serialize(input));
    });
  }
}
