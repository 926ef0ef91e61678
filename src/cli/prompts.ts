import confirm from '@inquirer/confirm';
import input from '@inquirer/input';
import password from '@inquirer/password';
import type { RunHandle } from '../client/run-handle.js';
import type { PersonRequest } from '../contract/run.js';
import { saveToDotEnv } from '../local/dot-env.js';

const output = process.stderr;

/** A prompt takes Ctrl-C for itself. Passing it on makes it do what it does at any other time. */
function passOnInterrupt(error: unknown): Promise<never> {
  if (!(error instanceof Error) || error.name !== 'ExitPromptError') throw error;
  process.kill(process.pid, 'SIGINT');
  return new Promise((_, reject) => setTimeout(reject, 1000, error));
}

export function askForTask(): Promise<string> {
  return input({ message: 'Task (empty to quit):' }, { output }).catch(passOnInterrupt);
}

async function askForSecret(wanted: string, variableFor: (key: string) => string): Promise<void> {
  const key = (
    await password({ message: `${wanted} is not set. Paste it here (hidden):` }, { output }).catch(passOnInterrupt)
  ).trim();
  if (!key) return;
  const variable = variableFor(key);
  process.env[variable] = key;
  if (await confirm({ message: 'Save it to .env in this folder?', default: false }, { output }).catch(passOnInterrupt))
    saveToDotEnv(variable, key);
}

/** `signal` withdraws the question, as when somebody has replied from elsewhere. */
export async function askInPlace(
  run: RunHandle,
  { id: request, kind }: PersonRequest,
  signal: AbortSignal,
): Promise<void> {
  const context = { output, signal };
  const converse = async (): Promise<void> => {
    if (kind === 'question') {
      const secret = await confirm(
        { message: 'Is the answer a secret, to be kept from the model?', default: false },
        context,
      );
      const text = await (secret
        ? password({ message: 'Answer (hidden):' }, context)
        : input({ message: 'Answer:' }, context));
      return run.answer(text, { request, secret });
    }
    if (await confirm({ message: kind === 'unknown' ? 'Go on?' : 'Approve?', default: false }, context))
      return run.approve({ request });
    return run.deny({ request, reason: (await input({ message: 'Reason (optional):' }, context)) || undefined });
  };
  await converse().catch((error: unknown) => (signal.aborted ? undefined : passOnInterrupt(error)));
}

/** With no model named and no key set: either of the usual keys will do, and its form says whose it is. */
export async function askForModel(): Promise<void> {
  await askForSecret('ANTHROPIC_API_KEY or OPENAI_API_KEY', (key) =>
    key.startsWith('sk-ant-') ? 'ANTHROPIC_API_KEY' : 'OPENAI_API_KEY',
  );
}

export function askForKey(variable: string): Promise<void> {
  return askForSecret(variable, () => variable);
}
