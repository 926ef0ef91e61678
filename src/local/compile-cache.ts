import module from 'node:module';
import { cachePath } from './home.js';

/** From Node 22 on, what is imported after this call is compiled once and not at every start. */
export function cacheCompiledCode(): void {
  const node: typeof module & { enableCompileCache?(folder: string): unknown } = module;
  node.enableCompileCache?.(cachePath('compiled'));
}
