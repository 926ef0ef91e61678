// The command and the host start sooner from a few files than from three hundred. The library keeps the compiler's.
import { build } from 'esbuild';

await build({
  entryPoints: ['src/cli/main.ts', 'src/host/main.ts'],
  outdir: 'dist',
  chunkNames: 'chunks/[name]-[hash]',
  bundle: true,
  splitting: true,
  packages: 'external',
  format: 'esm',
  platform: 'node',
  target: 'node20',
});
