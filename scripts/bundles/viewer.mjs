// The viewer as one script and one style sheet, which both `serve` and the HTML export put inside their page.
import { build } from 'esbuild';
import { ENGINE_NAMES } from '../../dist/contract/engine.js';
import { PLATFORM_NAMES } from '../../dist/contract/platform.js';

await build({
  entryPoints: ['src/server/viewer/main.tsx', 'src/server/viewer/main.css'],
  outdir: 'dist/viewer',
  bundle: true,
  minify: true,
  target: 'es2023',
  // Importing these would bring zod along.
  define: { CHOICES: JSON.stringify({ engines: ENGINE_NAMES, platforms: PLATFORM_NAMES }) },
  banner: { js: '/*! Includes Preact (MIT, Jason Miller) and eventsource-parser (MIT, Espen Hovlandsdal). */' },
});
