import { describe, expect, onTestFinished, test } from 'vitest';
import { PLATFORM_NAMES } from '../../src/contract/platform.js';
import { hostFolder, hostProcess } from '../../src/host/process.js';
import { isRunning, processIdentity } from '../../src/local/identity.js';
import { descendants, useProduct } from '../support/product.js';
import { startDesktopRig } from '../support/rigs/desktop.js';
import { RIGS } from '../support/rigs/index.js';
import { processesWith } from '../support/rigs/processes.js';
import type { Rig } from '../support/rigs/rig.js';

const product = useProduct();

const type = (text) => ({ type: 'type', target: { role: 'textbox', name: 'Name' }, text });
const add = { type: 'click', target: { role: 'button', name: 'Add' } };

function play(id: string, rig: Pick<Rig, 'platform' | 'address' | 'url' | 'env'>, steps, flags: string[] = []) {
  const where = [...(rig.address ? ['--device', rig.address] : []), ...(rig.url ? ['--url', rig.url] : [])];
  const recipe = product.file({ version: 1, steps });
  const args = ['run', '--id', id, '--platform', rig.platform, '--recipe', recipe, '--json', ...where, ...flags];
  return product.start(args, rig.env);
}

/** Waits for something that the command must bring about, and says what the command said if it ends instead. */
async function whileRunning(command, happened: () => boolean) {
  let ended = false;
  void command.finished.then(() => (ended = true));
  await expect.poll(() => (happened() || ended ? true : command.stderr())).toBe(true);
  expect(happened(), command.stderr()).toBe(true);
}

test.each(PLATFORM_NAMES)('%s: a worker killed during an action leaves each action sent once', async (name) => {
  const rig = await RIGS[name]();
  onTestFinished(() => rig.stop());
  rig.tally.hold();
  const command = play(name, rig, [add, type('second'), add]);
  await whileRunning(command, () => rig.tally.presses.length > 0);
  await command.kill();
  rig.tally.release();

  const resumed = await product.cli(['resume', name, '--json'], rig.env);
  expect(resumed.json, resumed.stderr).toMatchObject({ status: 'completed' });
  expect(rig.tally.presses.map((fields) => fields.name)).toEqual(['', 'second']);
});

describe('when the host is killed', () => {
  const waitLong = { type: 'wait', ms: 300_000 };

  test('its virtual display ends with it', async () => {
    const env = { HOME: product.folder };
    const mark = `RUN_MARK=${product.folder}`;
    const command = play('virtual', { platform: 'desktop', env }, [waitLong], ['--app', `${mark} xterm`]);
    await whileRunning(command, () => processesWith(mark).length > 0);
    const started = descendants(hostProcess(hostFolder('local')).pid).map(({ pid }) => processIdentity(pid));
    await command.kill();
    await product.killHost();
    await expect.poll(() => [...started.filter(isRunning), ...processesWith(mark)]).toEqual([]);
  });

  test("no key stays down on the user's display", async () => {
    const rig = await startDesktopRig();
    onTestFinished(() => rig.stop());
    const command = play('held', rig, [{ type: 'keyDown', key: 'Shift' }, waitLong]);
    await whileRunning(command, () => rig.display.pressed() > 0);
    await command.kill();
    await product.killHost();
    await expect.poll(() => rig.display.pressed()).toBe(0);
  });
});
