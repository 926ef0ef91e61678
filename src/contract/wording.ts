import { clip } from './describe.js';
import type { Usage } from './step.js';

export function duration(ms: number): string {
  if (ms < 1000) return `${Math.round(ms)} ms`;
  return ms < 120_000 ? `${(ms / 1000).toFixed(1)} s` : `${Math.round(ms / 60_000)} min`;
}

export function cost({ usd }: Usage): string {
  return usd === null ? 'price unknown' : `$${usd.toFixed(usd > 0 && usd < 0.1 ? 4 : 2)}`;
}

export function count(number: number, noun: string): string {
  return `${number} ${noun}${number === 1 ? '' : 's'}`;
}

export function oneLine(text: string, length: number): string {
  return clip(text.replaceAll(/\s+/g, ' ').trim(), length);
}

export function paragraphs(...texts: (string | false | null | undefined)[]): string {
  return texts.filter(Boolean).join('\n\n');
}
