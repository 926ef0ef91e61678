import { setTimeout as sleep } from 'node:timers/promises';
import type { Action, DeviceAction, DirectTarget, Locator, Target } from '../contract/action.js';
import type { Image } from '../contract/blob.js';
import { describeTarget } from '../contract/describe.js';
import { ActionError } from '../contract/errors.js';
import { centreOf, type Size } from '../contract/geometry.js';
import { targetsOf, withTargets } from '../contract/targets.js';
import { findText } from '../perception/find-text.js';
import { describeNearest, matchLocator } from '../perception/locator.js';
import { findPatch } from '../perception/patch.js';
import type { Device, PreparedAction } from '../platforms/device.js';
import type { Secrets } from './secrets.js';

/** How long a recorded target may take to appear, come uncovered and be enabled. */
const TARGET_WAIT_MS = 10_000;
const LOOK_EVERY_MS = 50;

async function screenshotOf(device: Device): Promise<{ screenshot: Image; size: Size }> {
  const { screenshot, size } = await device.observe({ screenshot: true, tree: false });
  if (!screenshot) throw new ActionError('The screen could not be captured.');
  return { screenshot, size };
}

async function locate(device: Device, locator: Locator, secrets: Secrets): Promise<DirectTarget> {
  // A pattern or a masked secret is not the name as the device has it.
  const plainName = /\*|\[secret:/.test(locator.name) ? undefined : locator.name;
  const [found, ...others] = matchLocator(locator, secrets.maskAll(await device.find(locator.role, plainName)));
  if (!found) {
    const instead = describeNearest(locator, secrets.maskAll(await device.find(locator.role)));
    throw new ActionError(`There is no ${describeTarget(locator)}. Found instead: ${instead}.`);
  }
  if (others.length > 0) {
    throw new ActionError(
      `${others.length + 1} elements fit ${describeTarget(locator)}. Tell them apart with "within".`,
    );
  }
  return found.ref ? { ref: found.ref } : centreOf(found.box);
}

async function resolve(device: Device, target: Target, secrets: Secrets): Promise<DirectTarget> {
  if ('role' in target) return locate(device, target, secrets);
  if ('description' in target) throw new ActionError('A described target needs a grounder.');
  if ('text' in target) {
    const { elements = [], size } = secrets.maskAll(await device.observe({ screenshot: false, tree: true }));
    return findText(target.text, elements, async () => (await screenshotOf(device)).screenshot, size);
  }
  if (!('patch' in target)) return target;
  const { screenshot, size } = await screenshotOf(device);
  const point = await findPatch(screenshot.bytes, size, target);
  if (!point)
    throw new ActionError(
      `The pixels recorded around ${describeTarget(target)} are not there, nor in just one other place.`,
    );
  return point;
}

export function hasRecordedTarget(action: Action): boolean {
  return targetsOf(action).some((target) => 'role' in target || 'patch' in target);
}

/** Prepares an action on the live screen. A recorded target is waited for; one that a model just saw is not. */
export async function aim(device: Device, action: Action, secrets: Secrets): Promise<PreparedAction> {
  if (!device.abilities.actions.includes(action.type)) {
    throw new ActionError(`This device has no ${action.type} action. It has: ${device.abilities.actions.join(', ')}.`);
  }
  const targets = targetsOf(action);
  const deadline = Date.now() + (hasRecordedTarget(action) ? TARGET_WAIT_MS : 0);
  for (;;) {
    try {
      const direct: DirectTarget[] = [];
      for (const target of targets) direct.push(await resolve(device, target, secrets));
      return await device.prepare(withTargets(action, direct) as DeviceAction);
    } catch (error) {
      if (!(error instanceof ActionError) || Date.now() >= deadline) throw error;
      await sleep(LOOK_EVERY_MS);
    }
  }
}
