import { readFileSync } from 'node:fs';
import fc from 'fast-check';
import { expect, test } from 'vitest';
import { safeName } from '../../src/platforms/web/downloads.js';
import { after, openPage } from './harness.js';

const tabsOf = async (page) =>
  (await page.look()).tabs.map(({ title, active }) => (active ? `[${title}]` : title)).join(' ');

test('follows new tabs, and takes the keys of a browser window', async () => {
  const page = await openPage(
    '<title>Home</title><a href=/slow target=_blank>Slow</a> <a href=/other>Other</a><button onclick="window.open(`/pop`)">Pop</button>',
    {
      '/slow': after(400, '<title>Slow</title>'),
      '/other': '<title>Other</title>',
      '/pop': '<title>Pop</title><button onclick="window.close()">Close</button>',
    },
  );
  await page.click('Slow', 'link');
  expect(await tabsOf(page)).toBe('Home [Slow]');
  expect(page.notes).toEqual([expect.stringContaining('new tab')]);
  await page.key('ctrl+Tab');
  await page.click('Pop');
  await page.click('Close');
  await expect.poll(() => tabsOf(page)).toBe('[Home] Slow');
  await page.act({ type: 'click', target: await page.ref('link', 'Other'), modifiers: ['ctrl'] });
  expect(await tabsOf(page)).toBe('Home Slow [Other]');
  await page.key('ctrl+w');
  await page.act({ type: 'closeTab', tab: 2 });
  await page.click('Other', 'link');
  await page.key('alt+Left');
  expect(await tabsOf(page)).toBe('[Home]');
  await page.key('alt+Right');
  const loads = page.site.count('GET /other');
  await page.key('F5');
  expect(page.site.count('GET /other')).toBe(loads + 1);
  await expect(page.act({ type: 'switchTab', tab: 4 })).rejects.toThrow(/no tab 4/);
  await page.act({ type: 'closeTab' });
  expect((await page.look()).tabs).toEqual([{ url: 'about:blank', title: '', active: true }]);
});

test('keeps downloads and PDFs whole, under safe and distinct names', async () => {
  const pdf = Buffer.concat([Buffer.from('%PDF-1.4\n'), Buffer.alloc(2_000_000, 0xfe)]);
  const attachment = (response) =>
    response.setHeader('content-disposition', 'attachment; filename="../a.csv"').setHeader('content-type', 'text/csv');
  const page = await openPage(
    `<a href=/csv>Csv</a> <a href=/csv target=_blank>Tab</a> <a href=/invoice>Inline</a> <a href=/invoice target=_blank>Popup</a> <a href=/broken>Broken</a>
    <a href="data:text/plain,made" download=made.txt>Made</a>
    <button onclick="window.open(window.URL.createObjectURL(new Blob(['%PDF-1.4 blob'], { type: 'application/pdf' })))">Blob</button><script>document.cookie = 'in=1'</script>`,
    {
      '/csv': (response) => {
        attachment(response).write('a,'.repeat(2000));
        after(200, 'end')(response);
      },
      '/invoice': (response, request) =>
        response.setHeader('content-type', 'application/pdf').end(request.headers.cookie ? pdf : ''),
      '/broken': (response) =>
        response
          .writeHead(200, { 'content-type': 'application/pdf', 'content-length': 99_999 })
          .write('%PDF'.repeat(999), () => response.destroy()),
    },
  );
  for (const [index, name] of ['Csv', 'Tab', 'Inline', 'Popup', 'Made'].entries()) {
    await page.click(name, 'link');
    expect(page.files, name).toHaveLength(index + 1);
    expect((await page.look()).tabs, name).toHaveLength(1);
  }
  expect(page.files.map(({ name }) => name)).toEqual([
    '_a.csv',
    '_a (2).csv',
    'invoice.pdf',
    'invoice (2).pdf',
    'made.txt',
  ]);
  expect(readFileSync(page.files[1].path, 'utf8')).toBe(`${'a,'.repeat(2000)}end`);
  expect(readFileSync(page.files[2].path).equals(pdf)).toBe(true);
  expect(page.site.count('GET /invoice')).toBe(2);
  await page.click('Broken', 'link');
  expect(page.notes.at(-1)).toMatch(/failed/);
  await page.click('Blob');
  expect(page.files.slice(5).map(({ path }) => readFileSync(path, 'utf8'))).toEqual(['%PDF-1.4 blob']);
});

test('any suggested name becomes one new, plain file name', () => {
  fc.assert(
    fc.property(
      fc.oneof(fc.string({ unit: 'binary', maxLength: 400, size: 'max' }), fc.stringMatching(/^[./\\a ]*$/)),
      (suggested) => {
        const name = safeName(suggested, []);
        expect(name).toMatch(/^[^./\\\p{Cc}][^/\\\p{Cc}]*$/u);
        expect(Buffer.byteLength(name)).toBeLessThan(250);
        expect(safeName(suggested, [name])).not.toBe(name);
      },
    ),
    { seed: 1 },
  );
});

test('tells of failed posts and navigations, and never posts a form again', async () => {
  const page = await openPage(
    `<button onclick="fetch('/save', { method: 'POST' }).then(() => this.after('Saved'))">Save</button>
    <form method=post action=/pay><button>Pay</button></form><a href=/dead>Dead</a>`,
    {
      '/save': (response) => response.writeHead(500).end(),
      '/pay': 'Paid',
      '/dead': (response) => response.destroy(),
    },
  );
  await page.click('Save');
  expect(page.notes).toEqual([`POST ${page.site.url}/save was answered with HTTP 500.`]);
  await page.click('Dead', 'link');
  expect(page.notes.at(-1)).toMatch(/dead failed: net::ERR_EMPTY_RESPONSE/);
  expect((await page.look()).url).toBe(`${page.site.url}/dead`);
  await page.act({ type: 'back' });
  await page.click('Pay');
  await page.key('F5');
  await page.act({ type: 'back' });
  await page.act({ type: 'forward' });
  expect(page.site.count('POST /pay')).toBe(1);
});

test('a frozen page is reported, and a reload replaces it', async () => {
  const page = await openPage('<button onclick="for (;;);">Freeze</button>');
  await page.click('Freeze');
  const [seen] = await Promise.all([page.look(), page.device.checkpoint()]);
  expect(seen.cut).toMatch(/not responding/);
  expect(seen.screenshot.width).toBe(1280);
  await page.key('F5');
  expect(await page.lines()).toEqual(['button Freeze']);
});
