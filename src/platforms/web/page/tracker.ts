// Runs among the page's own scripts, ahead of them, to learn what an action sets going. It holds nothing secret.
import { answer } from './ask.js';
import { abandon, age, begin, hold, isBusy, renew, resumeAction } from './causes.js';
import { ignoreEndpoint, trackNetwork } from './network.js';
import { shareClosedRoots } from './shadow.js';
import { trackTimers } from './timers.js';
import { trackWorkers } from './workers.js';
import { wrap } from './wrap.js';

const PRESSES = new Set<unknown>(['click', 'mousedown', 'pointerdown', 'dblclick']);
const INPUTS = [
  'pointermove',
  'pointerdown',
  'pointerup',
  'click',
  'keydown',
  'keyup',
  'beforeinput',
  'input',
  'wheel',
];
const listening = new WeakSet<object>();

for (const type of INPUTS) {
  addEventListener(type, (event) => event.isTrusted && resumeAction(), { capture: true, passive: true });
}
// Smooth scrolling shows only as one scroll event after another.
addEventListener('scroll', () => age() < 1000 && hold(30), { capture: true, passive: true });

answer((question, target) => {
  if (question === 'busy') return isBusy();
  if (question === 'clickable')
    return listening.has(Object(target)) || (target instanceof HTMLElement && target.onclick !== null);
  if (question === 'begin') begin();
  else if (question === 'abandon') abandon();
  else ignoreEndpoint(question.slice('ignore '.length));
  return false;
});

wrap(EventTarget.prototype, 'addEventListener', (call, [type], target) => {
  if (PRESSES.has(type) && target) listening.add(target);
  return call();
});
// What follows a dialog is caused by its answer, however much later that comes.
for (const name of ['alert', 'confirm', 'prompt']) {
  wrap(globalThis, name, (call) => {
    const result = call();
    renew();
    return result;
  });
}
shareClosedRoots();
trackTimers();
trackNetwork();
trackWorkers();
