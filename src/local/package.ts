import { createRequire } from 'node:module';
import { dirname, join } from 'node:path';

const root = dirname(createRequire(import.meta.url).resolve('steadyhand/package.json'));

/** The absolute path of a file that ships in the package, such as `dist/workflows.bundle.js`. */
export function packageFile(path: string): string {
  return join(root, path);
}

export function packageVersion(): string {
  return createRequire(import.meta.url)('steadyhand/package.json').version;
}
