import { type ChildProcess, fork } from 'node:child_process';
import { ActionError } from '../../contract/errors.js';
import { packageFile } from '../../local/package.js';
import { DeviceLost } from '../device.js';
import type { Calls, Reply } from './display-process.js';

/** Typing the longest text fits well within this. */
const SEND_TIMEOUT_MS = 600_000;
const TIMEOUT_MS = 60_000;
const EXIT_TIMEOUT_MS = 5000;

/** The host's end of a display's process. Native code ends its process when X goes away, so the host runs none. */
export class Display {
  private readonly child: ChildProcess;
  private readonly waiting = new Map<number, (reply: Reply) => void>();
  private readonly lost: Promise<DeviceLost>;
  private calls = 0;

  constructor(env: NodeJS.ProcessEnv) {
    this.child = fork(packageFile('dist/platforms/desktop/display-process.js'), {
      env,
      execArgv: [],
      serialization: 'advanced',
      stdio: ['ignore', 'ignore', 'pipe', 'ipc'],
    });
    let lastLine = '';
    this.child.stderr?.on('data', (data: Buffer) => {
      lastLine = String(data).trim().split('\n').at(-1) || lastLine;
    });
    this.child.on('message', (reply: Reply) => this.waiting.get(reply.id)?.(reply));
    this.lost = new Promise((resolve) => {
      const lose = (): void => {
        const error = new DeviceLost(`The display ${env.DISPLAY} is gone or cannot be used. ${lastLine}`.trim());
        for (const [id, answer] of this.waiting) answer({ id, lost: error.message });
        resolve(error);
      };
      this.child.on('close', lose).on('error', lose);
    });
  }

  async call<Name extends keyof Calls>(
    name: Name,
    ...args: Parameters<Calls[Name]>
  ): Promise<Awaited<ReturnType<Calls[Name]>>> {
    if (!this.child.connected) throw await this.lost;
    const id = ++this.calls;
    const timer = setTimeout(() => this.child.kill('SIGKILL'), name === 'send' ? SEND_TIMEOUT_MS : TIMEOUT_MS);
    const reply = await new Promise<Reply>((resolve) => {
      this.waiting.set(id, resolve);
      // A failure to send shows as the process's exit.
      this.child.send({ id, name, args }, () => {});
    });
    clearTimeout(timer);
    this.waiting.delete(id);
    if ('lost' in reply) throw new DeviceLost(reply.lost);
    if ('refused' in reply) throw new ActionError(reply.refused);
    return reply.value as Awaited<ReturnType<Calls[Name]>>;
  }

  async close(): Promise<void> {
    const timer = setTimeout(() => this.child.kill('SIGKILL'), EXIT_TIMEOUT_MS);
    this.child.kill();
    await this.lost;
    clearTimeout(timer);
  }
}
