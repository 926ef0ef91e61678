// npm runs this for `npm install` in a checkout, for `npm pack`, and for an install from a git URL.
import { ensureBuild } from './setup/checkout.mjs';

ensureBuild();
