import { ask } from './ask.js';
import { frames } from './dom.js';
import type { Calm } from './types.js';

const LONGEST_ANIMATION_MS = 2000;
/** Animations can start one another for ever. */
const MAX_ANIMATION_ROUNDS = 3;
const roots = new Set<ShadowRoot>();
let earlier = new WeakSet<Animation>();
let rounds = 0;
let downloads = 0;

navigation.addEventListener('navigate', ({ downloadRequest }) => {
  if (downloadRequest !== null) downloads++;
});

/** A document does not list the animations of its shadow roots. */
export function watchRoot(root: ShadowRoot): void {
  roots.add(root);
}

function animations(): Animation[] {
  for (const root of roots) if (!root.isConnected) roots.delete(root);
  return [document, ...roots].flatMap((root) => root.getAnimations());
}

function endsSoon(animation: Animation): boolean {
  const left = Number(animation.effect?.getComputedTiming().endTime) - Number(animation.currentTime);
  return animation.playState === 'running' && left <= LONGEST_ANIMATION_MS;
}

/** In a sandboxed frame not even our own timers fire. */
function runsScripts(): boolean {
  return matchMedia('(scripting: enabled)').matches;
}

function tick(): Promise<void> {
  return new Promise((resolve) => setTimeout(resolve, 2));
}

/** Frames that are out of sight are not drawn, hence the timer. */
export async function nextFrame(): Promise<void> {
  if (!runsScripts()) return;
  return new Promise((resolve) => {
    const timer = setTimeout(resolve, 100);
    requestAnimationFrame(() => {
      clearTimeout(timer);
      setTimeout(resolve);
    });
  });
}

export function begin(): void {
  earlier = new WeakSet(animations());
  rounds = 0;
  downloads = 0;
  ask('begin');
}

/** Waits for what the action or the page's loading started. Looking for frames takes a walk of the whole document. */
export async function calm(capMs: number, longPolls: string[], hasFrames: boolean): Promise<Calm> {
  const result = { quiet: await wait(capMs, longPolls), downloads, frames: hasFrames ? frames() : [] };
  downloads = 0;
  return result;
}

/** False if the time ran out. */
async function wait(capMs: number, longPolls: string[]): Promise<boolean> {
  if (!runsScripts()) return true;
  const deadline = performance.now() + capMs;
  for (const endpoint of longPolls) ask(`ignore ${endpoint}`);
  const busy = (): boolean => document.readyState === 'loading' || ask('busy');
  let running: Animation[] = [];
  do {
    while (busy() || running.some(endsSoon)) {
      if (performance.now() > deadline) {
        ask('abandon');
        return false;
      }
      await tick();
    }
    await nextFrame();
    running = rounds < MAX_ANIMATION_ROUNDS ? animations().filter((one) => !earlier.has(one) && endsSoon(one)) : [];
    if (running.length > 0) rounds++;
  } while (busy() || running.length > 0);
  return true;
}
