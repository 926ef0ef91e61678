import { beforeAll, describe, expect, test, vi } from 'vitest';
import { findText } from '../../src/perception/find-text.js';
import { ocrProblem } from '../../src/perception/ocr.js';
import { caption, element, SCREEN, screenshotOf } from './screens.js';

const button = (name, row, more = {}) => element('button', name, 10, row * 30, { ref: `e${row}`, ...more });

describe('in the tree, without OCR', () => {
  beforeAll(() => void vi.stubEnv('STEADYHAND_OCR_MODELS', import.meta.dirname));
  const find = (text, elements) => findText(text, elements, () => screenshotOf(''), SCREEN);

  test.each([
    ['Save', [button('Save as', 1), button('Save', 2), button('Save all', 3)], 'e2'],
    ['save', [button('Save', 1), button('Save as', 2)], 'e1'],
    ['Name', [element('text', 'Name', 10, 0), button('Name', 1)], 'e1'],
    ['Next', [button('Next ›', 1), button('Next page', 2)], 'e1'],
    ['Setings', [button('Setup', 1), button('Settings', 2)], 'e2'],
    ['Inbox', [button('Inbox (3 unread)', 1)], 'e1'],
    ['保存', [button('保存文件', 1), button('打开', 2)], 'e1'],
    ['EUR', [button('Currency', 1, { value: 'EUR' })], 'e1'],
    ['OK', [button('OK', 1, { states: ['covered'] }), button('OK', 2), button('OK', 40)], 'e2'],
    ['Pay', [button('Pay', 1, { ref: 'e9', box: { x: 0, y: 25, width: 200, height: 30 } }), button('Pay', 1)], 'e1'],
  ])('%s is found', async (text, elements, ref) => {
    expect(await find(text, elements)).toEqual({ ref });
  });

  test('two places are an error that counts them', async () => {
    await expect(find('Delete', [button('Delete', 1), button('Delete', 2)])).rejects.toThrow(/matches 2 places/);
  });

  test.each([
    ['Invoice 10421', button('Invoice 10422', 1)],
    ['Activate account', button('Deactivate account', 1)],
    ['Block account', button('Unblock account', 1)],
    ['Plan A', button('Plan B', 1)],
    ['Pay 1.50', button('Pay 150', 1)],
    ['Save', element('text', 'Always save your work', 10, 0)],
  ])('%s is a miss beside something else', async (text, other) => {
    await expect(find(text, [other])).rejects.toThrow(/is not on the screen.*not searched/);
  });

  test('doctor learns what the folder lacks', async () => {
    expect(await ocrProblem()).toMatch(/no detection model.*STEADYHAND_OCR_MODELS/);
  });
});

describe('by OCR', () => {
  let screenshot;
  beforeAll(async () => {
    vi.unstubAllEnvs();
    screenshot = await screenshotOf(
      [
        caption('Save as', 100, 40),
        caption('Save', 300, 40),
        caption('File Edit Window', 300, 120),
        caption('Delete', 100, 200),
        caption('Delete', 500, 200),
        caption('Monthly', 300, 280),
        caption('statement', 300, 298),
      ].join(''),
    );
  });
  const find = (text, elements = []) => findText(text, elements, async () => screenshot, SCREEN);

  test.each([
    ['an exact caption, before a near one in the tree', 'Save', [button('Save as', 1)], 300, 40],
    ['one word of a merged row', 'Window', [], 335, 120],
    ['a caption on two lines', 'Monthly statement', [], 300, 280],
  ])('%s', async (_, text, elements, x, y) => {
    const point = await find(text, elements);
    expect(Math.hypot(point.x - x, point.y - y)).toBeLessThan(10);
  });

  test('two places are an error', async () => {
    await expect(find('Delete')).rejects.toThrow(/matches 2 places/);
  });

  test('doctor has nothing to report', async () => {
    expect(await ocrProblem()).toBeUndefined();
  });
});
