import { appendFileSync, existsSync, readFileSync } from 'node:fs';
import { join } from 'node:path';
import { parseEnv } from 'node:util';

/** Variables that are already set win. */
export function loadDotEnv(folder = process.cwd()): void {
  const file = join(folder, '.env');
  if (!existsSync(file)) return;
  for (const [name, value] of Object.entries(parseEnv(new TextDecoder().decode(readFileSync(file))))) {
    if (!process.env[name]) process.env[name] = value;
  }
}

export function saveToDotEnv(name: string, value: string): void {
  appendFileSync('.env', `\n${name}=${value}\n`, { mode: 0o600 });
}
