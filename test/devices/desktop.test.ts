import { existsSync, readFileSync, writeFileSync } from 'node:fs';
import { join } from 'node:path';
import { afterAll, afterEach, beforeAll, describe, expect, onTestFinished, test, vi } from 'vitest';
import { ActionError } from '../../src/contract/errors.js';
import { centreOf } from '../../src/contract/geometry.js';
import { DeviceLost } from '../../src/platforms/device.js';
import { startDesktopRig, startDisplay } from '../support/rigs/desktop.js';
import { processesWith } from '../support/rigs/processes.js';
import { openSession, useScratchHome } from '../support/rigs/session.js';

// More characters beyond the layout than X has unused keys, so that keys must be lent twice.
const TEXT =
  'a<b> ~!@#$%^&*()_+{}|:"? Größe É ñ 😀🎉\n发票号码一二三四五六七八九十百千万亿年月日 Жук αβγ ありがとう end';

const home = useScratchHome();
const contentOf = (path) => (existsSync(path) ? readFileSync(path, 'utf8') : undefined);

async function openApp(app) {
  const session = await openSession({ platform: 'desktop', address: 'virtual', env: { HOME: home } }, { app });
  onTestFinished(() => session.device.close());
  await session.device.start(undefined, undefined);
  return session;
}

describe('on a virtual display', () => {
  test('text arrives exactly in a terminal, which sees no key of the host', async () => {
    vi.stubEnv('SOME_API_KEY', 'not for the agent');
    const file = join(home, 'terminal.txt');
    const session = await openApp(`xterm -u8 -e sh -c 'echo "[$SOME_API_KEY]" > ${file}; cat >> ${file}'`);
    await session.act({ type: 'type', text: TEXT, submit: true });
    await expect.poll(() => contentOf(file)).toBe(`[]\n${TEXT}\n`);
    expect((await session.device.observe({ screenshot: false, tree: true })).cut).toMatch(/no accessibility tree/);
  });

  test('text arrives exactly in Chromium, and its page scrolls', async () => {
    const page = join(home, 'page.html');
    writeFileSync(page, '<textarea aria-label="Note" cols="80" rows="4"></textarea><p style="height: 200vh">');
    const flags = [
      '--no-first-run --disable-gpu --disable-background-networking --disable-component-update --disable-sync',
      `--force-renderer-accessibility --user-data-dir=${home}/chromium --app=file://${page}`,
      process.getuid() === 0 ? '--no-sandbox --test-type' : '',
    ];
    const session = await openApp(`chromium ${flags.join(' ')}`);
    await session.act({ type: 'type', target: await session.ref('textbox', 'Note'), text: TEXT });
    await expect.poll(() => session.device.find('textbox', 'Note')).toMatchObject([{ value: TEXT }]);

    await session.act({ type: 'scroll', target: { x: 400, y: 400 }, dx: 0, dy: 3, unit: 'page' });
    await expect
      .poll(async () => (await session.device.find('textbox', 'Note'))[0]?.states ?? ['offscreen'])
      .toContain('offscreen');
  });

  test('at twice the scale a ref is still hit, and an open menu hides what is under it', async () => {
    const session = await openApp('GDK_SCALE=2 galculator');
    for (const key of ['7', '8']) await session.act({ type: 'click', target: await session.ref('button', key) });
    expect(await session.device.find('textbox')).toMatchObject([{ value: '78' }]);

    await session.act({ type: 'click', target: await session.ref('menuitem', 'View') });
    await session.ref('menuitemradio', 'Scientific Mode');
    const covered = (await session.device.find('button')).find(({ states }) => states?.includes('covered'));
    await expect(session.device.prepare({ type: 'click', target: { ref: covered.ref } })).rejects.toThrow(/covered/);
    const { element } = await session.device.prepare({ type: 'click', target: centreOf(covered.box) });
    expect(element.role).toMatch(/^menuitem/);
  });

  test('losing the display loses the device, and nothing of it is left', async () => {
    vi.stubEnv('LC_RUN_MARK', home);
    const session = await openApp('xterm');
    const [xvfb] = processesWith(`LC_RUN_MARK=${home}`).filter(({ command }) => command.startsWith('Xvfb'));
    process.kill(xvfb.pid);
    await expect.poll(() => session.text().catch((error) => error)).toBeInstanceOf(DeviceLost);
    await session.device.close();
    await expect.poll(() => processesWith(`LC_RUN_MARK=${home}`)).toEqual([]);
    vi.stubEnv('LC_RUN_MARK', undefined);
  });

  test('an application that does not start is named', async () => {
    await expect(openApp('no-such-editor')).rejects.toThrow(/no-such-editor.*not found/s);
  });
});

describe("on the user's own display", () => {
  let rig: Awaited<ReturnType<typeof startDesktopRig>>;
  let session;
  beforeAll(async () => {
    rig = await startDesktopRig();
  });
  afterEach(() => session?.device.close());
  afterAll(() => rig?.stop());

  test('text is exact on a French layout with Caps Lock on, and the clipboard and the layout are kept', async () => {
    const { run, launch } = rig.display;
    run('setxkbmap', 'fr');
    await launch(['sh', '-c', 'printf mine | xclip -quiet -selection clipboard']);
    const layout = () => run('xmodmap', '-pke').replaceAll(/ NoSymbol|[ ]+$/gm, '');
    session = await openSession(rig);
    await session.act({ type: 'key', keys: 'CapsLock' });
    const before = layout();
    const text = TEXT.replace('\n', ' 123 ');
    await session.act({ type: 'type', target: await session.ref('textbox', 'Name'), text, submit: true });
    await expect.poll(() => rig.tally.presses.at(-1)?.name).toBe(text);
    await session.act({ type: 'key', keys: 'CapsLock' });
    await session.device.close();
    expect(run('xclip', '-o', '-selection', 'clipboard')).toBe('mine');
    expect(layout()).toBe(before);
  });

  test('one run holds it at a time, and what that run holds down is let go', async () => {
    session = await openSession(rig);
    await expect(openSession({ ...rig, address: `${rig.address}.0` })).rejects.toThrow(/Another run holds the display/);
    await session.act({ type: 'keyDown', key: 'shift' });
    await session.act({ type: 'mouseDown', target: { x: 5, y: 5 }, button: 'left' });
    expect(rig.display.pressed()).toBe(2);
    await session.device.close();
    expect(rig.display.pressed()).toBe(0);
  });

  test("a key is let go even if the display's process is killed", async () => {
    vi.stubEnv('RUN_MARK', home);
    session = await openSession(rig);
    await session.act({ type: 'keyDown', key: 'ctrl' });
    const [child] = processesWith(`RUN_MARK=${home}`).filter(({ command }) => command.includes('display-process'));
    process.kill(child.pid, 'SIGKILL');
    await session.device.close();
    await session.platform.sweep(session.folder);
    expect(rig.display.pressed()).toBe(0);
  });

  test('a drag selects text, and offsets count from the pointer', async () => {
    session = await openSession(rig);
    await session.act({ type: 'type', target: await session.ref('textbox', 'Name'), text: 'gone' });
    const [{ box }] = await session.device.find('textbox', 'Name');
    const from = { x: box.x + box.width - 10, y: box.y + 10 };
    await session.act({ type: 'drag', from, to: { dx: 12 - box.width, dy: 0 } });
    expect((await session.act({ type: 'cursor' })).point).toEqual({ x: box.x + 2, y: from.y });
    await session.act({ type: 'type', text: 'kept' });
    expect(await session.device.find('textbox', 'Name')).toMatchObject([{ value: 'kept' }]);
  });
});

test('a display that is not there is refused, with its name', async () => {
  const display = await startDisplay();
  await display.stop();
  const opening = openSession({ platform: 'desktop', address: display.env.DISPLAY, env: display.env });
  await expect(opening).rejects.toThrow(ActionError);
  await expect(opening).rejects.toThrow(`The display ${display.env.DISPLAY} `);
});
