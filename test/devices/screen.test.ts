import fc from 'fast-check';
import sharp from 'sharp';
import { describe, expect, test } from 'vitest';
import { treeFromDump } from '../../src/platforms/android/uiautomator.js';
import { treeFromGuest } from '../../src/platforms/osworld/accessibility-xml.js';
import { ElementMemory, Elements } from '../../src/platforms/screen/elements.js';
import { inputsOf, releasesAfter } from '../../src/platforms/screen/inputs.js';
import { Stillness } from '../../src/platforms/screen/stillness.js';

const size = { width: 1280, height: 720 };
const read = (tree, memory = new ElementMemory()) => new Elements(tree, size, memory);

function guestXml(os, root, body) {
  const spaces = Object.entries({ st: 'state', cp: 'component', val: 'value', class: 'class' });
  const declared = spaces.map(
    ([prefix, name]) => `xmlns:${prefix}="https://accessibility.${os}.example.org/ns/${name}"`,
  );
  return `<${root} ${declared.join(' ')}>${body}</${root}>`;
}
const at = (x, y, width, height) =>
  `st:showing="true" st:visible="true" st:enabled="true" cp:screencoord="(${x}, ${y})" cp:size="(${width}, ${height})"`;

describe('trees', () => {
  test('the active window hides what is behind it, and between two others nothing is guessed', () => {
    const window = (name, x, state = '') =>
      `<application><frame name="${name}" ${state} ${at(x, 0, 300, 300)}>
        <push-button name="${name} it" ${at(x + 200, 10, 50, 20)}/><menu-item name="Closed" st:visible="true"/>
      </frame></application>`;
    const body = window('Pay', 0) + window('Save', 150, 'st:active="true"') + window('A', 800) + window('B', 810);
    const elements = read(treeFromGuest(guestXml('ubuntu', 'desktop-frame', body)));
    expect(elements.title()).toBe('Save');
    expect(elements.list().map(({ name, states }) => [name, states])).toEqual([
      ['Save it', undefined],
      ['Pay it', ['covered']],
      ['A it', undefined],
      ['B it', undefined],
    ]);
    expect([210, 360, 1020].map((x) => elements.at({ x, y: 15 })?.name)).toEqual([undefined, 'Save it', undefined]);
  });

  test("Windows' controls get their roles from their wrappers", () => {
    const wrapper = (kind) => `class:class="pywinauto.controls.uia_controls.${kind}Wrapper"`;
    const body = `<notepad name="Notepad" st:active="true" ${wrapper('UIA')} ${at(0, 0, 500, 500)}>
      <richeditd2dpt name="Text editor" val:value="say &quot;hi&quot;" ${wrapper('Edit')} ${at(0, 50, 500, 400)}/>
      <netuiribbontab name="Home" ${wrapper('UIA')} ${at(0, 0, 50, 20)}/></notepad>`;
    expect(read(treeFromGuest(guestXml('windows', 'desktop', body))).list()).toMatchObject([
      { role: 'tab', name: 'Home', native: { tag: 'netuiribbontab' } },
      { role: 'textbox', name: 'Text editor', value: 'say "hi"' },
    ]);
  });

  test("a ref does not pass to the next row's button when a list moves up", () => {
    const row = (
      name,
      index,
    ) => `<node class="android.widget.LinearLayout" bounds="[0,${index * 50}][400,${index * 50 + 50}]">
      <node class="android.widget.TextView" text="${name}" bounds="[0,${index * 50}][200,${index * 50 + 50}]"/>
      <node class="android.widget.ImageButton" content-desc="Delete" bounds="[300,${index * 50}][400,${index * 50 + 50}]"/></node>`;
    const list = (...names) =>
      treeFromDump(
        `<hierarchy><node class="a.RecyclerView" bounds="[0,0][400,700]">${names.map(row).join('')}</node></hierarchy>`,
      );
    const memory = new ElementMemory();
    const [ann, bo] = read(list('Ann', 'Bo'), memory).find('button', 'delete');
    expect([ann.context, bo.context]).toEqual(['Ann\tDelete', 'Bo\tDelete']);
    const later = read(list('Bo'), memory);
    expect(() => later.byRef(ann.ref)).toThrow(/not on the screen any more/);
    expect(later.byRef(bo.ref).point).toEqual({ x: 350, y: 25 });
  });

  test('a dump that is broken or too deep says so', () => {
    expect(treeFromDump('<hierarchy><node').cut).toMatch(/could not be read/);
    expect(treeFromDump(`<hierarchy>${'<node>'.repeat(500)}${'</node>'.repeat(500)}</hierarchy>`).cut).toMatch(
      /cut at/,
    );
  });

  test('any text survives a dump, and any garbage is survived', () => {
    const property = fc.property(fc.string({ unit: 'grapheme' }), (text) => {
      const escaped = Array.from(text, (character) => `&#${character.codePointAt(0)};`).join('');
      const { windows } = treeFromDump(`<hierarchy><node class="a.EditText" hint="-" text="x${escaped}"/></hierarchy>`);
      expect(windows[0].root.value).toBe(`x${text}`);
      expect(read(treeFromGuest(text)).list()).toEqual([]);
    });
    fc.assert(property, { seed: 1 });
  });
});

test('a drag ends on its target, within the screen, with nothing held', () => {
  const point = fc.record({ x: fc.nat(1279), y: fc.nat(719) });
  const modifiers = fc.subarray(['ctrl', 'shift', 'alt']);
  const property = fc.property(point, fc.array(point), point, modifiers, (start, via, to, held) => {
    const inputs = inputsOf({ type: 'drag', via, to, modifiers: held }, { size, start, pointOf: (p) => p }, 'Control');
    const moves = inputs.filter((input) => input.do === 'move');
    expect([moves[0], moves.at(-1)]).toMatchObject([start, to]);
    expect(moves.every(({ x, y }) => x >= 0 && x < 1280 && y >= 0 && y < 720)).toBe(true);
    expect(releasesAfter([], inputs)).toEqual([]);
  });
  fc.assert(property, { seed: 1 });
});

describe('waiting for the pixels', () => {
  const frame = async (...rectangles) => {
    const shapes = rectangles.map(
      ([x, y, width, height]) => `<rect x="${x}" y="${y}" width="${width}" height="${height}"/>`,
    );
    const svg = Buffer.from(`<svg width="1280" height="720">${shapes.join('')}</svg>`);
    const bytes = await sharp(svg).flatten({ background: 'white' }).jpeg().toBuffer();
    return { size, screenshot: { ...size, bytes, format: 'jpeg' } };
  };
  /** Counts the looks that each wait takes, on a screen whose nth look is `next(n)`. */
  function watch(next, cap) {
    let looks = 0;
    const stillness = new Stillness(async () => next(looks++), { react: 0, quiet: 0, cap });
    return async (before) => {
      const began = looks;
      await stillness.wait(before);
      return looks - began;
    };
  }

  test('goes on while something moves', async () => {
    const frames = await Promise.all([0, 1, 2, 3, 4].map((step) => frame([step * 100, 0, 80, 80])));
    expect(await watch((look) => frames[Math.min(look + 1, 4)], 60_000)(frames[0])).toBe(5);
  });

  test.each([
    ['thin', [300, 200, 1, 18]],
    ['block', [300, 200, 9, 18]],
  ])('is not kept up by a %s caret', async (_, caret) => {
    const frames = await Promise.all([frame(caret), frame()]);
    expect(await watch((look) => frames[look % 2], 60_000)(frames[1])).toBe(2);
  });

  test('ends at its cap on a video, and does not wait for that video again', async () => {
    const frames = await Promise.all([frame([600, 300, 200, 200]), frame()]);
    const wait = watch((look) => frames[look % 2], 300);
    await wait(frames[1]);
    expect(await wait(frames[1])).toBeLessThanOrEqual(2);
  });
});
