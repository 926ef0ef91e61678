// The process of one display. It holds all the native code, and ends with its host.
import { ActionError, messageOf } from '../../contract/errors.js';
import type { Point } from '../../contract/geometry.js';
import type { Input } from '../screen/inputs.js';
import type { Look } from '../screen/screen.js';
import type { Tree } from '../screen/tree.js';

export interface Calls {
  look(): Promise<Look>;
  tree(): Promise<Tree>;
  pointer(): Promise<Point>;
  send(inputs: Input[]): Promise<void>;
  catchUp(): Promise<void>;
  hasWindow(): Promise<boolean>;
}
export type Reply = { id: number } & ({ value: unknown } | { refused: string } | { lost: string });
type Request = { id: number; name: keyof Calls; args: [Input[]] };

function die(cause: string): never {
  console.error(cause.replaceAll('\n', ' '));
  process.exit(1);
}

function missing(error: unknown): never {
  die(`The desktop needs steadyhand's optional dependencies, and libX11 and libXtst on Linux: ${messageOf(error)}`);
}

async function connect(): Promise<{ calls: Calls; letGo(): Promise<void> }> {
  // This comes first, since nut-js crashes without a word on a display that is not there.
  const x =
    process.platform === 'linux'
      ? await (await import('./x-server.js').catch(missing)).XServer.connect(die)
      : undefined;
  const [{ NutDesktop }, { readTree }] = await Promise.all([import('./nut.js'), import('./accessibility.js')]).catch(
    missing,
  );
  const desktop = new NutDesktop(x);
  return {
    letGo: () => desktop.letGo(),
    calls: {
      look: () => desktop.look(),
      pointer: () => desktop.pointer(),
      send: (inputs) => desktop.send(inputs),
      tree: async () => readTree(await x?.windows()),
      catchUp: async () => {
        await x?.catchUp();
      },
      hasWindow: async () => (await x?.activeWindow()) !== undefined,
    },
  };
}

const connected = connect().catch((error: unknown) => die(messageOf(error)));

async function answer({ id, name, args }: Request): Promise<Reply> {
  try {
    return { id, value: await (await connected).calls[name](...args) };
  } catch (error) {
    return error instanceof ActionError ? { id, refused: error.message } : { id, lost: messageOf(error) };
  }
}

function exit(): void {
  void connected.then((display) => display.letGo()).finally(() => process.exit(0));
}

process.on('message', (request: Request) => void answer(request).then((reply) => process.send?.(reply, () => {})));
process.once('disconnect', exit).once('SIGTERM', exit);
if (!process.connected) exit();
