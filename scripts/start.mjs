// `npm start`: sets the checkout up, then runs the demo.
import { ensureBuild, ensureDependencies, fail } from './setup/checkout.mjs';

ensureDependencies();
ensureBuild();
const { installChromium } = await import('./setup/programs.mjs');
await installChromium().catch((error) => fail(error.message));
await import('../demo/run.mjs');
