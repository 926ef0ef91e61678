import { randomUUID } from 'node:crypto';
import { clip } from '../../contract/describe.js';
import { ActionError } from '../../contract/errors.js';
import { DeviceLost } from '../device.js';
import type { Input } from '../screen/inputs.js';
import type { Executed, Guest } from './guest.js';
import { INPUT_CODE } from './input-code.js';

/** Windows allows 32,767 characters in a command line, and the code takes some. */
const LONGEST_ARGUMENT = 16_000;

const RENAMED: Record<string, string> = {
  Control: 'ctrl',
  Meta: 'win',
  ArrowUp: 'up',
  ArrowDown: 'down',
  ArrowLeft: 'left',
  ArrowRight: 'right',
  ContextMenu: 'apps',
};

/** pyautogui passes over a key that it lacks without a word. It has the browser and media keys on Windows only. */
export function hasKey(key: string): boolean {
  return /^[ -~]+$/.test(key) && !/^(Browser|Audio|Media)/.test(key);
}

export function lastError({ error }: Executed): string {
  return clip(error.trim().split('\n').at(-1) ?? '', 300);
}

/** A secret, or more than a command line holds, goes by way of a file that the code deletes. */
async function argumentFor(guest: Guest, json: string, isSecret: boolean): Promise<string> {
  const encoded = Buffer.from(json).toString('base64');
  if (!isSecret && encoded.length <= LONGEST_ARGUMENT) return encoded;
  const path = `~/.steadyhand-${randomUUID()}`;
  const form = new FormData();
  form.set('file_path', path);
  form.set('file_data', new Blob([json]), 'input');
  await guest.post('/setup/upload', form);
  return `@${path}`;
}

/** One request, never repeated. */
export async function sendInputs(guest: Guest, inputs: Input[], isSecret: boolean): Promise<void> {
  const steps = inputs.map((input) =>
    input.do === 'key' && input.key.length > 1
      ? { ...input, key: RENAMED[input.key] ?? input.key.toLowerCase() }
      : input,
  );
  const argument = await argumentFor(guest, JSON.stringify(steps), isSecret);
  const executed = await guest.execute(['python', '-c', INPUT_CODE, argument]);
  if (executed.returncode === 0) return;
  const failure = `The input code in the VM exited with ${executed.returncode}`;
  // Only a failure before the first input, such as a missing pyautogui, leaves it certain what was sent.
  if (/^unsent\s*$/m.test(executed.output))
    throw new ActionError(`${failure} and sent nothing: ${lastError(executed)}`);
  throw new DeviceLost(`${failure} part of the way through. ${lastError(executed)}`.trim());
}
