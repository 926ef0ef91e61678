import sharp from 'sharp';
import { expect, test } from 'vitest';
import { readText } from '../../src/perception/ocr.js';
import { cropImage, renderView } from '../../src/perception/view.js';
import { caption, element, SCREEN, screenshotOf } from './screens.js';

const FULL = { width: 1280, height: 720 };
const observation = (elements) => ({ version: 1, size: SCREEN, elements });

async function colourAt({ bytes }, left, top) {
  return [...(await sharp(bytes).extract({ left, top, width: 1, height: 1 }).removeAlpha().raw().toBuffer())];
}

test('a screenshot that needs no change is not decoded', async () => {
  const screenshot = { ...FULL, format: 'jpeg', bytes: new Uint8Array([1]) };
  expect((await renderView(screenshot, observation(), { image: FULL, space: FULL })).image).toBe(screenshot);
});

test('the image has the size and format that it declares', async () => {
  const view = { image: { width: 644, height: 364 }, space: FULL, format: 'webp' };
  const { image } = await renderView(await screenshotOf(''), observation(), view);
  expect(image).toMatchObject({ ...view.image, format: 'webp' });
  expect(await sharp(image.bytes).metadata()).toMatchObject({ ...view.image, format: 'webp' });
});

test('only the controls that show are marked, each at its place', async () => {
  const elements = [
    element('text', 'Prose', 0, 0),
    element('button', 'Under', 0, 50, { ref: 'e1', states: ['covered'] }),
    element('button', 'Below', 0, 900, { ref: 'e2' }),
    element('button', 'Save', 200, 100, { ref: 'e3' }),
    element('link', 'Half', 600, -10, { ref: 'e4' }),
  ];
  const view = { image: FULL, space: FULL, marks: true };
  const { image, marks } = await renderView(await screenshotOf(''), observation(elements), view);
  expect(marks).toEqual([
    { number: 1, element: 3, box: elements[3].box },
    { number: 2, element: 4, box: { x: 600, y: 0, width: 40, height: 10 } },
  ]);
  expect(await colourAt(image, 480, 240)).not.toEqual([255, 255, 255]);
  expect(await colourAt(image, 480, 220)).toEqual([255, 255, 255]);
});

test('every drawn digit can be read', async () => {
  const elements = Array.from({ length: 290 }, (_, index) => element('button', '', 600, 340, { ref: `e${index}` }));
  const numbers = [105, 234, 167, 289];
  for (const [place, number] of numbers.entries()) elements[number - 1].box = element('', '', 20 + place * 120, 50).box;
  const { image } = await renderView(await screenshotOf(''), observation(elements), {
    image: FULL,
    space: FULL,
    marks: true,
  });
  const read = await readText(await cropImage(image, { x: 0, y: 0, width: 480, height: 120 }, SCREEN), SCREEN);
  expect(read.map(({ text }) => Number(text))).toEqual(expect.arrayContaining(numbers));
});

test('with no tree, the marks are what OCR reads', async () => {
  const screenshot = await screenshotOf(caption('Export', 300, 200));
  const { marks } = await renderView(screenshot, observation(), { image: SCREEN, space: SCREEN, marks: true });
  expect(marks).toMatchObject([{ number: 1, text: 'Export' }]);
  expect(Math.abs(marks[0].box.x + marks[0].box.width / 2 - 300)).toBeLessThan(5);
});

test('a crop keeps the extra pixels of a dense screen', async () => {
  const screenshot = await screenshotOf('<rect x="100" y="50" width="40" height="20" fill="#f00"/>');
  const crop = await cropImage(screenshot, { x: 100, y: 50, width: 40, height: 20 }, SCREEN);
  expect(crop).toMatchObject({ width: 80, height: 40 });
  expect([await colourAt(crop, 0, 0), await colourAt(crop, 79, 39)]).toEqual([
    [255, 0, 0],
    [255, 0, 0],
  ]);
});
