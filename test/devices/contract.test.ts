import sharp from 'sharp';
import { afterAll, beforeAll, describe, expect, test } from 'vitest';
import { ActionError } from '../../src/contract/errors.js';
import { centreOf } from '../../src/contract/geometry.js';
import { captureSchema } from '../../src/contract/observation.js';
import { PLATFORM_NAMES } from '../../src/contract/platform.js';
import { RIGS } from '../support/rigs/index.js';
import type { Rig } from '../support/rigs/rig.js';
import { openSession, type TestSession, useScratchHome } from '../support/rigs/session.js';
import { framesOf } from '../support/video.js';

const AWKWARD = `a<b>c ~!@#$%^&*()_+{}|:"? 5%s off; '$(x)' \`y\` \\n -Z`;

useScratchHome();

describe.each(PLATFORM_NAMES)('the %s device', (name) => {
  let rig: Rig;
  let session: TestSession;
  let closed = false;
  beforeAll(async () => {
    rig = await RIGS[name]();
    session = await openSession(rig, { identify: true, record: true });
    await session.device.start(rig.url, undefined);
    await session.ref('button', 'Add');
  });
  afterAll(async () => {
    if (!closed) await session?.device.close();
    await session?.platform.shutdown?.();
    await rig?.stop();
  });

  /** The fields at the one press of Add that `work` must cause. */
  async function onePress(work: () => Promise<unknown>) {
    const before = rig.tally.presses.length;
    await work();
    await expect.poll(() => session.text()).toContain(`Added: ${before + 1}`);
    expect(rig.tally.presses).toHaveLength(before + 1);
    return rig.tally.presses.at(-1);
  }
  const pressAdd = async () => session.act({ type: 'click', target: await session.ref('button', 'Add') });

  test('captures only what is asked for', async () => {
    const pixels = captureSchema.parse(await session.device.observe({ screenshot: true, tree: false }));
    const { width, height, format, bytes } = pixels.screenshot;
    expect(await sharp(bytes).metadata()).toMatchObject({ width, height, format });
    expect(pixels.elements).toBeUndefined();

    const tree = captureSchema.parse(await session.device.observe({ screenshot: false, tree: true }));
    expect(tree.screenshot).toBeUndefined();
    expect(tree.elements.filter(({ ref }) => ref)).toMatchObject([
      { role: 'textbox', name: 'Name' },
      { role: 'textbox', name: 'PIN' },
      { role: 'button', name: 'Add' },
    ]);
  });

  test('prepare sends nothing, and perform clicks a point once and names what is there', async () => {
    const [add] = await session.device.find('button', 'Add');
    await onePress(async () => {
      const click = { type: 'click', target: centreOf(add.box) } as const;
      await session.device.prepare(click);
      expect((await session.act(click)).element).toMatchObject({ role: 'button', name: 'Add', namesakes: 1 });
    });
  });

  test('a ref lasts while its element does', async () => {
    const target = await session.ref('button', 'Add');
    await onePress(() => session.act({ type: 'click', target }));
    expect(await session.ref('button', 'Add')).toEqual(target);
  });

  test('text replaces a field, goes on at the focus, and arrives exactly', async () => {
    const target = await session.ref('textbox', 'Name');
    await session.act({ type: 'type', target, text: 'old' });
    await session.act({ type: 'type', target, text: AWKWARD });
    await session.act({ type: 'key', keys: 'backspace' });
    const fields = await onePress(() => session.act({ type: 'type', text: 'end', submit: true }));
    expect(fields.name).toBe(`${AWKWARD.slice(0, -1)}end`);
    expect(await session.device.find('textbox', 'Name')).toMatchObject([{ value: fields.name }]);
  });

  test('a password and a secret are typed, and never read out', async () => {
    await session.act({ type: 'type', target: await session.ref('textbox', 'PIN'), text: 'pin-4711' });
    await session.act({ type: 'type', target: await session.ref('textbox', 'Name'), text: '{{secret:a}}' }, 'hush<42');
    expect(await onePress(pressAdd)).toEqual({ name: 'hush<42', pin: 'pin-4711' });
    const seen = await session.device.observe({ screenshot: false, tree: true, text: true });
    const { detail } = await session.act({ type: 'read' });
    expect(detail).toContain('Added');
    expect(JSON.stringify([seen, detail])).not.toMatch(/pin-4711|hush/);
  });

  test('Enter in a field names the button that it would press, or no target at all', async () => {
    const { element, submits } = await session.device.prepare({
      type: 'type',
      target: await session.ref('textbox', 'Name'),
      text: 'x',
      submit: true,
    });
    expect(submits?.name ?? element).toBe(name === 'web' ? 'Add' : undefined);
  });

  test.each([
    ['an unknown ref', { type: 'click', target: { ref: 'e9999' } }],
    ['a point off the screen', { type: 'click', target: { x: 9000, y: 5 } }],
    ['an unknown key', { type: 'key', keys: 'Control+Nonsense' }],
  ] as const)('%s is an error for the model', async (_, action) => {
    await expect(session.act(action)).rejects.toThrow(ActionError);
  });

  test('closing gives the recording', async () => {
    closed = true;
    await session.device.close();
    const files = session.events.flatMap((event) => ('file' in event ? event.file : []));
    expect(files).toMatchObject([{ name: 'recording.mp4' }]);
    expect(framesOf(files[0].path).length).toBeGreaterThan(2);
  });
});
