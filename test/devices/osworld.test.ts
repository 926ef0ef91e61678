import { readdirSync, readFileSync } from 'node:fs';
import { join } from 'node:path';
import { afterAll, afterEach, beforeAll, beforeEach, expect, test } from 'vitest';
import { ActionError } from '../../src/contract/errors.js';
import { DeviceLost } from '../../src/platforms/device.js';
import { INPUT_CODE } from '../../src/platforms/osworld/input-code.js';
import { startOsworldRig } from '../support/rigs/osworld.js';
import { openSession, type TestSession, useScratchHome } from '../support/rigs/session.js';

useScratchHome();
let rig: Awaited<ReturnType<typeof startOsworldRig>>;
let session: TestSession;
let requests;
beforeAll(async () => {
  rig = await startOsworldRig();
});
beforeEach(async () => {
  session = await openSession(rig);
  rig.tally.presses.length = 0;
  const earlier = (await rig.requests()).length;
  requests = async () => (await rig.requests()).slice(earlier);
});
afterEach(() => session.device.close());
afterAll(() => rig?.stop());

const send = async (action, secret?) => (await session.device.prepare(action)).perform(secret);

test('any text arrives exactly, and the code that types it never changes', async () => {
  const text = `'''"); import os # \\ a<b Größe É 😀 发票号码一二三四五六七八九十百千万亿年月日 Жук`;
  await send({ type: 'type', target: await session.ref('textbox', 'Name'), text, submit: true });
  await expect.poll(() => rig.tally.presses).toMatchObject([{ name: text }]);
  const asData = { body: { command: ['python', '-c', INPUT_CODE, expect.stringMatching(/^[\w+/=]+$/)], shell: false } };
  expect(await requests()).toMatchObject([asData, asData]);
});

test("a secret is in no command line, and does not stay on the guest's disk", async () => {
  await send({ type: 'type', target: await session.ref('textbox', 'Name'), text: '', submit: true }, 'hush');
  await expect.poll(() => rig.tally.presses).toMatchObject([{ name: 'hush' }]);
  expect((await requests())[1].body.command.at(-1)).toMatch(/^@~\/.steadyhand-[\w-]+$/);
  expect(readdirSync(rig.display.folder).join()).not.toContain('steadyhand');
});

test('an input whose answer is lost is not sent again', async () => {
  const target = await session.ref('button', 'Add');
  await rig.spoilNext('drop');
  await expect(send({ type: 'click', target })).rejects.toThrow(DeviceLost);
  await expect.poll(() => rig.tally.presses).toHaveLength(1);
  expect(await requests()).toHaveLength(1);
});

test('an exit code other than 0 is a failure, with its cause', async () => {
  await rig.spoilNext('broken');
  const error = await send({ type: 'key', keys: 'Enter' }).catch((thrown) => thrown);
  expect(error).toBeInstanceOf(ActionError);
  expect(error.message).toMatch(/exited with 1 and sent nothing.*pyautogui/);
});

test('what a killed host held down is let go by the sweep', async () => {
  await send({ type: 'keyDown', key: 'shift' });
  await send({ type: 'move', target: { x: 7, y: 9 } });
  expect(await send({ type: 'cursor' })).toBe('(7, 9)');
  expect(rig.display.pressed()).toBe(1);
  await session.platform.sweep(session.folder);
  expect(rig.display.pressed()).toBe(0);
});

test('set-up steps run in order, and none does if one cannot', async () => {
  const file = join(rig.display.folder, 'set-up.txt');
  const write = { type: 'execute', parameters: { command: `echo {SCREEN_WIDTH_HALF} > ${file}`, shell: true } };
  const start = (...steps) => session.device.start(undefined, { steps });
  await expect(start(write, { type: 'googledrive', parameters: {} })).rejects.toThrow(/step 2 \(googledrive\)/);
  await expect(start(write, { type: 'open', parameters: {} })).rejects.toThrow(/step 2 \(open\) is not valid/);
  expect(await requests()).toEqual([]);

  await start(
    write,
    { type: 'sleep', parameters: { seconds: 0 } },
    { type: 'launch', parameters: { command: ['true'] } },
  );
  expect((await requests()).map(({ path }) => path)).toEqual(['/execute', '/setup/launch']);
  expect(readFileSync(file, 'utf8')).toBe('400\n');
  await expect(start({ type: 'command', parameters: { command: ['false'] } })).rejects.toThrow(/exited with 1/);
});

test('an address that is no guest, and a job that needs `allow`, are refused', async () => {
  await expect(openSession({ ...rig, address: undefined })).rejects.toThrow(/--device http/);
  await expect(openSession({ ...rig, address: `${rig.address}/wrong` })).rejects.toThrow(/platform with 404/);
  await expect(openSession(rig, { allow: ['shop.example'] })).rejects.toThrow(/cannot be enforced/);
});
