import { styleText } from 'node:util';
import { connect, type Client } from '../client/client.js';
import { type Log, warningsTo } from '../workers/options.js';

type Style = 'red' | 'green' | 'yellow' | 'dim' | 'bold';

export interface JsonFlag {
  json?: boolean;
}

/** Pages and models write much of what is shown. None of it may move the cursor or set the terminal's title. */
export function printable(text: string): string {
  return text.replaceAll(/[^\P{Cc}\n\t]|[\u202a-\u202e\u2066-\u2069]/gu, '\ufffd');
}

function write(stream: NodeJS.WriteStream, text: string, style?: Style): void {
  const plain = printable(text);
  stream.write(`${style && stream.isTTY && stream.hasColors() ? styleText(style, plain) : plain}\n`);
}

/** Progress, on standard error. */
export function say(text: string, style?: Style): void {
  write(process.stderr, text, style);
}

export const logWarnings: Log = warningsTo((line) => say(line, 'yellow'));

/** The command's result, on standard output: the value as JSON, or else as text. */
export function print({ json }: JsonFlag, value: unknown, text: () => string): void {
  if (json) process.stdout.write(`${JSON.stringify(value, null, 2)}\n`);
  else write(process.stdout, text());
}

export function isTerminal(): boolean {
  return process.stdin.isTTY === true && process.stderr.isTTY === true;
}

export function openClient(): Promise<Client> {
  return connect({ say });
}

export async function exit(code: number): Promise<never> {
  await Promise.all(
    [process.stdout, process.stderr].map((stream) => new Promise((flushed) => stream.write('', flushed))),
  );
  process.exit(code);
}
