import type { CDPSession } from 'playwright-core';
import { ActionError, messageOf } from '../../contract/errors.js';
import type { Methods } from './page/agent.js';
import { pageScript } from './scripts.js';

const MAIN_PATIENCE_MS = 10_000;
const FRAME_PATIENCE_MS = 4000;
const GONE = /Cannot find context|not find object|context was destroyed|navigated or closed|has been closed|No frame/i;

/** The document was replaced while it was being read. */
export class Stale extends ActionError {
  constructor() {
    super('The page changed, and that element is gone. Look again.');
  }
}

/** The page cannot answer now. */
export class Blocked extends ActionError {}

/** What a document needs of its tab. */
export interface DocHost {
  /** Settles like `work`, or throws `Blocked` when a dialog opens, the tab goes or the time is up. */
  bounded<T>(work: Promise<T>, ms: number, waiter?: object): Promise<T>;
  /** The session of a frame that runs in another process than its parent. */
  sessionOf(frameId: string): Promise<CDPSession | undefined>;
}

type Result<Name extends keyof Methods> = Awaited<ReturnType<Methods[Name]>>;

/** One document of one frame, reached through our script in an isolated world. */
export class Doc {
  dead = false;
  /** Local ids and the refs that they were given. */
  readonly refs = new Map<number, string>();
  readonly children = new Map<number, Doc>();
  private connection?: Promise<{ session: CDPSession; objectId: string }>;

  constructor(
    private readonly host: DocHost,
    private readonly locate: () => Promise<{ session: CDPSession; frameId: string }>,
    readonly owner?: { doc: Doc; id: number },
  ) {}

  async call<Name extends keyof Methods>(method: Name, ...args: Parameters<Methods[Name]>): Promise<Result<Name>> {
    const patience = (this.owner ? FRAME_PATIENCE_MS : MAIN_PATIENCE_MS) + (method === 'calm' ? Number(args[0]) : 0);
    const source = `function () { return this.call("${method}", JSON.parse(arguments[0]).map((arg) => arg ?? undefined)) }`;
    const sent = this.send(source, JSON.stringify(args), method === 'openChooser');
    const reply: { value: Result<Name>; refusal?: string } = JSON.parse(
      (await this.host.bounded(sent, patience, this)).value,
    );
    if (reply.refusal) throw new ActionError(reply.refusal);
    return reply.value;
  }

  /** The document now in the frame element with this id. */
  child(id: number): Doc {
    const known = this.children.get(id);
    if (known && !known.dead) return known;
    const child = new Doc(this.host, () => this.locateChild(id), { doc: this, id });
    this.children.set(id, child);
    return child;
  }

  /** This document and those of its frames that have been looked into. */
  family(): Doc[] {
    for (const [id, child] of this.children) if (child.dead) this.children.delete(id);
    return [this, ...[...this.children.values()].flatMap((child) => child.family())];
  }

  private async locateChild(id: number): Promise<{ session: CDPSession; frameId: string }> {
    const { objectId } = await this.send('function (id) { return this.elementOf(id) }', id).catch(() => {
      throw new Stale();
    });
    const { session } = await this.connect();
    const { frameId, contentDocument } = (await session.send('DOM.describeNode', { objectId })).node;
    const own = frameId && (contentDocument ? session : await this.host.sessionOf(frameId));
    if (!own) throw new Stale();
    return { session: own, frameId };
  }

  private connect(): Promise<{ session: CDPSession; objectId: string }> {
    this.connection ??= (async () => {
      const { session, frameId } = await this.locate();
      const world = await session.send('Page.createIsolatedWorld', { frameId, worldName: 'steadyhand' });
      const expression = `globalThis[Symbol.for("agent")] ??= ${pageScript('agent')}`;
      const { result } = await session.send('Runtime.evaluate', { expression, contextId: world.executionContextId });
      if (!result.objectId) throw new Stale();
      return { session, objectId: result.objectId };
    })();
    return this.connection;
  }

  private async send(
    functionDeclaration: string,
    value: unknown,
    userGesture = false,
  ): Promise<{ value: string; objectId?: string }> {
    try {
      const { session, objectId } = await this.connect();
      const { result, exceptionDetails } = await session.send('Runtime.callFunctionOn', {
        objectId,
        functionDeclaration,
        arguments: [{ value }],
        awaitPromise: true,
        userGesture,
      });
      if (exceptionDetails) throw new ActionError(`The page could not be read: ${result.description?.split('\n')[0]}`);
      return { value: result.value, objectId: result.objectId };
    } catch (error) {
      if (!(error instanceof Stale) && !GONE.test(messageOf(error))) throw error;
      this.dead = true;
      throw new Stale();
    }
  }
}

/** Reads again if the document was replaced meanwhile. `read` must get its document anew. */
export async function afresh<T>(read: () => Promise<T>, tries = 4): Promise<T> {
  try {
    return await read();
  } catch (error) {
    if (error instanceof Stale && tries > 1) return afresh(read, tries - 1);
    throw error;
  }
}

/** For `catch`, where a page that cannot be read just now is no fault. */
export function unreadable(error: unknown): undefined {
  if (error instanceof ActionError) return undefined;
  throw error;
}

export function ignore(): undefined {
  return undefined;
}
