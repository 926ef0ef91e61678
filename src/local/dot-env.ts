import { appendFileSync, existsSync, readFileSync, statSync } from 'node:fs';
import { join } from 'node:path';
import { parse } from 'dotenv';
import { userText } from './user-text.js';

/** Variables that are already set win. */
export function loadDotEnv(folder = process.cwd()): void {
  const file = join(folder, '.env');
  // A folder of that name is often a Python environment.
  if (!existsSync(file) || statSync(file).isDirectory()) return;
  // Node 20's own parser loses the variable after a line of spaces.
  for (const [name, value] of Object.entries(parse(userText(readFileSync(file), file)))) {
    if (!process.env[name]) process.env[name] = value;
  }
}

export function saveToDotEnv(name: string, value: string): void {
  appendFileSync('.env', `\n${name}=${value}\n`, { mode: 0o600 });
}
