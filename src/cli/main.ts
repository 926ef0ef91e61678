#!/usr/bin/env node
import { cacheCompiledCode } from '../local/compile-cache.js';

cacheCompiledCode();
await import('./program.js');
