import { randomUUID } from 'node:crypto';
import { readFileSync } from 'node:fs';
import { packageFile } from '../../local/package.js';

const channel = randomUUID();
const sources = new Map<string, string>();

/** A bundle from `page/`, as an expression for its exports that leaves no name behind. */
export function pageScript(name: 'agent' | 'tracker'): string {
  const source =
    sources.get(name) ??
    `((CHANNEL) => {${readFileSync(packageFile(`dist/page/${name}.js`), 'utf8')};return bundle})("${channel}")`;
  sources.set(name, source);
  return source;
}
