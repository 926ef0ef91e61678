import fc from 'fast-check';
import { expect, test } from 'vitest';
import { ActionError } from '../../src/contract/errors.js';
import { fitWithin, pointToDevice, spaceFor, toDevice } from '../../src/perception/coordinates.js';

const size = (width, height) => ({ width, height });
const GRID = size(1000, 1000);
const anySize = fc.record({ width: fc.integer({ min: 200, max: 7680 }), height: fc.integer({ min: 200, max: 7680 }) });

test.each([
  [1920, 1080, 1932, 1092],
  [1280, 720, 1288, 728],
  [1366, 768, 1372, 756],
  [3840, 2160, 1932, 1064],
  [1080, 2400, 952, 2156],
  [1400, 910, 1400, 896],
  [1050, 1022, 1064, 1008],
  [70, 70, 56, 56],
  [40, 30, 84, 56],
])('smart resize makes %i x %i into %i x %i, as Python does', (width, height, ...expected) => {
  expect(spaceFor({ kind: 'smart-resize' }, size(width, height))).toEqual(size(...expected));
});

test('a server leaves an image alone that is already resized', () => {
  fc.assert(
    fc.property(anySize, (image) => {
      const resized = spaceFor({ kind: 'smart-resize' }, image);
      expect(spaceFor({ kind: 'smart-resize' }, resized)).toEqual(resized);
    }),
    { seed: 1 },
  );
});

test('a grid with no height has the shape of the image', () => {
  expect(spaceFor({ kind: 'grid', width: 1000 }, size(1600, 800))).toEqual(size(1000, 500));
});

test.each([
  [{ x: 2000, y: 1000 }, size(2560, 1600), size(1280, 800), { x: 1000, y: 500 }],
  [{ x: 270, y: 600 }, size(540, 1200), size(1080, 2400), { x: 540, y: 1200 }],
  [{ x: 0.25, y: 0.5 }, size(1, 1), size(1920, 1080), { x: 480, y: 540 }],
  [{ x: 1, y: 1 }, GRID, size(2000, 1000), { x: 2, y: 1 }],
  [{ x: 1000, y: -5 }, GRID, size(1280, 720), { x: 1279, y: 0 }],
])('%j in %j on %j is %j', (point, space, screen, expected) => {
  expect(pointToDevice(point, space, screen)).toEqual(expected);
});

test.each([
  [1200, 500, /outside the screen: x runs from 0 to 1000/],
  [500, -80, /outside/],
  [Number.NaN, 5, /outside/],
  [0.4, 0.9, /fractions/],
])('(%d, %d) is refused, not moved to an edge', (x, y, message) => {
  expect(() => pointToDevice({ x, y }, GRID, size(1280, 720))).toThrow(message);
});

test('any pixel of any screen survives the way through any space', () => {
  fc.assert(
    fc.property(anySize, anySize, fc.nat(), fc.nat(), (screen, space, a, b) => {
      const pixel = { x: 50 + (a % (screen.width - 50)), y: b % screen.height };
      const point = { x: (pixel.x / screen.width) * space.width, y: (pixel.y / screen.height) * space.height };
      expect(pointToDevice(point, space, screen)).toEqual(pixel);
    }),
    { seed: 1 },
  );
});

test('every position and distance of an action is converted, and nothing else', () => {
  const convert = (action) => toDevice(action, GRID, size(2000, 500));
  expect(convert({ type: 'drag', from: { x: 10, y: 10 }, via: [{ x: 20, y: 20 }], to: { dx: -30, dy: 30 } })).toEqual({
    type: 'drag',
    from: { x: 20, y: 5 },
    via: [{ x: 40, y: 10 }],
    to: { dx: -60, dy: 15 },
  });
  expect(convert({ type: 'scroll', dx: 10, dy: -100, unit: 'pixel' })).toMatchObject({ dx: 20, dy: -50 });
  expect(convert({ type: 'zoom', region: { x: 900, y: 0, width: 300, height: 100 } }).region).toEqual({
    x: 1800,
    y: 0,
    width: 200,
    height: 50,
  });
  expect(() => convert({ type: 'zoom', region: { x: 5, y: 5, width: 0, height: 9 } })).toThrow(ActionError);
  const untouched = { type: 'scroll', target: { ref: 'e1' }, dx: 0, dy: 3, unit: 'notch' };
  expect(convert(untouched)).toEqual(untouched);
});

test('fitting keeps the shape and never enlarges', () => {
  expect(fitWithin(size(1920, 1080), size(1280, 1280))).toEqual(size(1280, 720));
  expect(fitWithin(size(800, 600), size(1280, 1280))).toEqual(size(800, 600));
});
