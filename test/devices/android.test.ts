import { readdirSync } from 'node:fs';
import fc from 'fast-check';
import { afterAll, afterEach, beforeAll, beforeEach, expect, test } from 'vitest';
import { ActionError } from '../../src/contract/errors.js';
import { stroke, textCommands } from '../../src/platforms/android/commands.js';
import { DeviceLost } from '../../src/platforms/device.js';
import { startAndroidRig } from '../support/rigs/android.js';
import { openSession, type TestSession, useScratchHome } from '../support/rigs/session.js';

useScratchHome();
let rig: Awaited<ReturnType<typeof startAndroidRig>>;
let session: TestSession;
beforeAll(async () => {
  rig = await startAndroidRig();
});
beforeEach(async () => {
  session = await openSession({ ...rig, address: rig.serial });
  rig.phone.commands.length = 0;
});
afterEach(() => session.device.close());
afterAll(() => rig?.stop());

const send = async (action) => (await session.device.prepare(action)).perform();
const sent = () => rig.phone.commands.map((words) => words.join(' '));

test.each([
  [{ type: 'longPress', target: { x: 10, y: 500 } }, 'input swipe 10 500 10 500 1000'],
  [{ type: 'swipe', direction: 'up' }, 'input swipe 180 480 180 160 400'],
  [{ type: 'swipe', from: { x: 300, y: 500 }, to: { x: 20, y: 510 } }, 'input swipe 300 500 20 510 400'],
  [{ type: 'scroll', dx: 0, dy: 200, unit: 'pixel' }, 'input swipe 180 420 180 220 800'],
  [{ type: 'drag', from: { x: 1, y: 2 }, to: { dx: 30, dy: 40 } }, 'input draganddrop 1 2 31 42 800'],
  [{ type: 'key', keys: 'down', repeat: 2 }, 'input keyevent KEYCODE_DPAD_DOWN KEYCODE_DPAD_DOWN'],
  [{ type: 'home' }, 'input keyevent KEYCODE_HOME'],
  [{ type: 'back' }, 'input keyevent KEYCODE_BACK'],
])('%j is `%s`', async (action, command) => {
  await send(action);
  expect(sent()).toEqual([command]);
});

test('text, an app and a URL reach their programs as data', async () => {
  const text = `'; touch a; '$(touch b)\`touch c\` & > d`;
  await send({ type: 'type', target: { x: 5, y: 5 }, text });
  expect(rig.phone.fields.name).toBe(text);
  const url = 'https://shop.example/?a=1&b=$(id);c';
  await session.device.start(url, { app: 'org.b.notes' });
  expect(rig.phone.commands.slice(-2).map((words) => words.at(-1))).toEqual(['org.b.notes/.Main$Inner', url]);
  expect(readdirSync(rig.folder)).toEqual(['bin']);
  await expect(session.device.start('tel:123', undefined)).rejects.toThrow(/http or https/);
});

test('text beyond ASCII is refused whole, unless a keyboard that can type it is active', async () => {
  const action = { type: 'type', target: { x: 5, y: 5 }, text: 'café 5%s off 发票' };
  await expect(send(action)).rejects.toThrow(/only ASCII.*Nothing was typed/);
  expect(sent()).toEqual([]);
  rig.phone.keyboard = 'com.android.adbkeyboard/.AdbIME';
  await send(action);
  expect(rig.phone.fields.name).toBe(action.text);
});

test('a phone with no key combinations still has its field emptied', async () => {
  await session.device.close();
  Object.assign(rig.phone, { sdk: 29, fields: { name: 'what was there', pin: '' } });
  session = await openSession(rig);
  await send({ type: 'type', target: await session.ref('textbox', 'Name'), text: 'new' });
  expect(rig.phone.fields.name).toBe('new');
  await expect(send({ type: 'key', keys: 'ctrl+a' })).rejects.toThrow(/Android 13/);
});

test('an app is opened by its name, and never by a guess', async () => {
  await expect(send({ type: 'openApp', app: 'Setings' })).rejects.toThrow(/No app fits.*com.android.settings/);
  await expect(send({ type: 'openApp', app: 'Notes' })).rejects.toThrow(/Several.*com.a.notes, org.b.notes/);
  await send({ type: 'openApp', app: 'Settings' });
  expect(sent()).toEqual([expect.stringMatching(/ -n com.android.settings\/.Settings$/)]);
});

test('a rotation replaces the screen', async () => {
  await session.text();
  const upright = session.device.screenId();
  rig.phone.size = { width: 640, height: 360 };
  await session.act({ type: 'click', target: { x: 5, y: 5 } });
  expect(session.device.screenId()).not.toBe(upright);
  expect((await session.device.observe({ screenshot: false, tree: false })).size).toEqual(rig.phone.size);
});

test('a command that fails, and a tree that cannot be had, are reported', async () => {
  rig.phone.refuses = true;
  await expect(send({ type: 'home' })).rejects.toThrow(ActionError);
  await expect(send({ type: 'home' })).rejects.toThrow(/exit code 1.*SecurityException/);
  expect((await session.device.observe({ screenshot: false, tree: true })).cut).toMatch(/idle state/);
  rig.phone.refuses = false;
});

test('each phone serves one run, and one that drops off in an action is lost', async () => {
  const second = await rig.plugIn();
  await expect(openSession(rig)).rejects.toThrow(/Another run holds/);
  await expect(openSession({ ...rig, address: undefined })).rejects.toThrow(/Name one Android device/);
  const other = await openSession({ ...rig, address: second.serial });
  second.tally.hold();
  const tapping = other.act({ type: 'click', target: await other.ref('button', 'Add') }).catch((error) => error);
  await expect.poll(() => second.tally.presses).toHaveLength(1);
  second.unplug();
  expect(await tapping).toBeInstanceOf(DeviceLost);
  await other.device.close();
  expect(await session.text()).toContain('Add');
});

test('any ASCII text is typed as itself', () => {
  const unit = fc.oneof(fc.constantFrom('%', 's', ' '), fc.string({ maxLength: 3 }));
  const property = fc.property(fc.string({ unit, maxLength: 300, size: 'max' }), (text) => {
    const commands = textCommands(text, { chords: true, unicode: false });
    expect(commands.map(({ words }) => words[2].replaceAll('%s', ' ')).join('')).toBe(text);
  });
  fc.assert(property, { seed: 1 });
});

test('a stroke stays on the screen and never turns round', () => {
  const offset = fc.integer({ min: -9000, max: 9000 });
  const start = fc.option(fc.record({ x: fc.nat(1079), y: fc.nat(2399) }), { nil: undefined });
  const property = fc.property(start, fc.record({ x: offset, y: offset }), (point, by) => {
    const [from, to] = stroke(point, by, { width: 1080, height: 2400 });
    for (const { x, y } of [from, to]) expect(x >= 0 && x < 1080 && y >= 0 && y < 2400).toBe(true);
    expect(Math.min((to.x - from.x) * by.x, (to.y - from.y) * by.y) >= 0).toBe(true);
  });
  fc.assert(property, { seed: 1 });
});
