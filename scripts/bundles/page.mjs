// The two scripts that the web device puts into pages.
import { mkdirSync, renameSync, writeFileSync } from 'node:fs';
import { build } from 'esbuild';

const { outputFiles } = await build({
  entryPoints: ['src/platforms/web/page/agent.ts', 'src/platforms/web/page/tracker.ts'],
  outdir: 'dist/page',
  bundle: true,
  minify: true,
  globalName: 'bundle',
  target: 'chrome120',
  write: false,
});
mkdirSync('dist/page', { recursive: true });
for (const { path, contents } of outputFiles) {
  // Test files build these side by side, so none may see half a file.
  writeFileSync(`${path}.${process.pid}`, contents);
  renameSync(`${path}.${process.pid}`, path);
}
