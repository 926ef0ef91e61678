import { readFileSync } from 'node:fs';
import { join } from 'node:path';
import { pathToFileURL } from 'node:url';
import { type Browser, chromium, type Page } from 'playwright-core';
import { afterAll, beforeAll, expect, onTestFinished, test } from 'vitest';
import { findChromium } from '../../src/local/chromium.js';
import { click, DONE, inOrder, latch, reply, serveSite } from '../support/site.js';
import { storeRun } from '../support/stored-run.js';
import { useServer } from './harness.js';

const server = useServer();
const store = async () => (await server.product.client()).store;
let browser: Browser;
beforeAll(async () => {
  browser = await chromium.launch({ executablePath: await findChromium() });
});
afterAll(() => browser.close());

async function open(url = server.link, options = {}) {
  const page = await browser.newPage(options);
  page.setDefaultTimeout(60_000);
  const faults: string[] = [];
  page.on('pageerror', ({ message }) => faults.push(message));
  page.on('console', (message) => /Content Security Policy/.test(message.text()) && faults.push(message.text()));
  onTestFinished(async () => {
    await page.close();
    expect(faults).toEqual([]);
  });
  await page.goto(url);
  return page;
}

const press = (page: Page, name: string) => page.getByRole('button', { name, exact: true }).click();
const shows = (page: Page, status: string) => page.locator(`.run-heading .badge.${status}`).waitFor();
const atStep = (page: Page, index: number) =>
  page.getByRole('heading', { name: new RegExp(`^Step ${index} `) }).waitFor();

/** The colour in the middle of the screenshot that is shown. */
function colourShown(page: Page) {
  return page.locator('.screen image').evaluate((image) => {
    const context = new OffscreenCanvas(1, 1).getContext('2d');
    context.drawImage(image, 0, 0, 1, 1);
    return [...context.getImageData(0, 0, 1, 1).data]
      .slice(0, 3)
      .map((part) => (part > 100 ? 1 : 0))
      .join('');
  });
}

test('a person starts a run, watches it, answers it and approves its action', async () => {
  const site = await serveSite({
    '/': '<button>Open</button><button onclick="fetch(`/pay`)">Pay</button>',
    '/pay': '',
  });
  const thinking = latch();
  let told = '';
  server.script = inOrder(
    (request) => reply(click(request, 'Open')),
    async () => (await thinking.wait(), reply({ type: 'ask', question: 'Which account?' })),
    (request) => ((told = request.text), reply(click(request, 'Pay'))),
    () => reply(DONE),
  );
  const page = await open();
  await page.getByRole('link', { name: 'Start a run' }).click();
  expect(page.url()).not.toContain(server.token);
  await page.getByLabel('Task').fill('Pay the bill');
  await page.getByLabel('Start at').fill(site.url);
  await page.getByLabel('Ask me before using').fill('Pay*');
  await page.getByLabel('Model').fill('opnai/scripted');
  await press(page, 'Start');
  expect(await page.getByRole('alert').textContent()).toContain('Did you mean "openai"?');
  await page.getByLabel('Model').fill('openai/scripted');
  await press(page, 'Start');

  await page.getByRole('link', { name: /click button "Open"/ }).waitFor();
  await shows(page, 'running');
  thinking.open();
  await page.getByLabel('Your answer').fill('The blue one');
  await press(page, 'Answer');
  await page.getByText('This action needs your approval').waitFor();
  expect(told).toContain('The blue one');

  await page.getByRole('link', { name: 'Runs' }).click();
  await page.locator('.needs-you').getByRole('link', { name: 'Pay the bill' }).click();
  await page.locator('.mark.held rect').waitFor();
  expect(site.hits('/pay')).toHaveLength(0);
  await press(page, 'Approve');
  await shows(page, 'completed');
  expect(await page.getByLabel('Result').textContent()).toContain('Finished.');
  expect(site.hits('/pay')).toHaveLength(1);
  expect(await page.context().cookies()).toEqual([]);
});

test('a person pauses a run, clicks and types on its screen, and resumes it', async () => {
  const field =
    '<input name="code" type="password" style="position:fixed;left:900px;top:500px;width:100px;height:60px">';
  const site = await serveSite({
    '/': `<form method="post" action="/code">${field}</form>`,
    '/code': '<h1>Unlocked</h1>',
  });
  const thinking = latch();
  server.script = inOrder(async ({ lastUserText }) => {
    if (!lastUserText.includes('Unlocked')) await thinking.wait();
    return reply(DONE);
  });
  onTestFinished(thinking.open);
  await server.call('/runs', { id: 'taken', task: 'Unlock', url: site.url, model: 'openai/scripted' });
  const page = await open();
  await page.getByRole('link', { name: 'Unlock' }).click();
  await thinking.reached;
  await press(page, 'Pause');
  const screen = page.getByRole('application');
  const { width, height } = await screen.boundingBox();
  await screen.click({ position: { x: (950 / 1280) * width, y: (530 / 720) * height } });
  await page.keyboard.type('jk 4711x');
  await page.keyboard.press('Backspace');
  await page.keyboard.press('Enter');
  await expect.poll(() => page.getByLabel('Address').inputValue()).toBe(`${site.url}/code`);
  expect(site.hits('/code')).toMatchObject([{ body: 'code=jk+4711' }]);
  await press(page, 'Resume');
  await shows(page, 'completed');
});

test('a long run is stepped through by keys and links, with few of its rows in the page', async () => {
  await storeRun(await store(), 'long', { steps: Array.from({ length: 1001 }, () => ({})) });
  const page = await open();
  await page.goto(`${server.url}/#/runs/long?step=500`);
  await atStep(page, 500);
  expect(await page.locator('.row').count()).toBeLessThan(60);
  await page.keyboard.press('ArrowDown');
  await page.keyboard.press('ArrowDown');
  await atStep(page, 502);
  await expect.poll(() => colourShown(page)).toBe('111');
  expect(await page.locator('.mark .dot').getAttribute('cx')).toBe('100');
  await page.getByRole('tab', { name: 'After' }).click();
  await expect.poll(() => colourShown(page)).toBe('010');
  await page.keyboard.press('End');
  await page.getByRole('link', { name: /Thought 1001/ }).waitFor();
  await page.reload();
  await atStep(page, 1001);
});

test('a saved report opens with no server, fits a phone, and keeps text as text', async () => {
  const markup = '</script><!--<script><img src=x class=injected>';
  await storeRun(await store(), 'saved', {
    job: { task: markup },
    steps: [{}, { thought: markup, notes: [markup], subtask: markup, model: 'openai/other' }],
    result: { answer: markup, output: { markup } },
    files: [['page.html', markup]],
    reply: markup,
  });
  const served = await open();
  await served.goto(`${server.url}/#/runs/saved`);
  const [report] = await Promise.all([served.waitForEvent('download'), press(served, 'Save report')]);
  const path = join(server.product.folder, report.suggestedFilename());
  await report.saveAs(path);
  for (const secret of [server.token, server.product.home]) expect(readFileSync(path, 'utf8')).not.toContain(secret);

  const page = await open(`${pathToFileURL(path).href}#/?step=2`, {
    offline: true,
    viewport: { width: 360, height: 700 },
  });
  expect(await page.getByRole('heading', { level: 1 }).textContent()).toBe(markup);
  await expect.poll(() => colourShown(page)).toBe('010');
  await page.getByText('fallback', { exact: true }).waitFor();
  for (const name of ['Step', 'Elements', 'Reply', 'Job']) {
    await page.getByRole('tab', { name }).click();
    await page.getByRole('tabpanel').getByText(markup).first().waitFor();
    expect(await page.locator('.injected').count()).toBe(0);
    expect(await page.evaluate(() => document.documentElement.scrollWidth)).toBe(360);
  }
  const [file] = await Promise.all([
    page.waitForEvent('download'),
    page.getByRole('button', { name: /page.html/ }).click(),
  ]);
  expect(readFileSync(await file.path(), 'utf8')).toBe(markup);
});

test('the page says when it lacks the token or the run', async () => {
  const page = await open(`${server.url}/#token=wrong`);
  await page.getByText("This page needs the server's token").waitFor();
  await page.goto(server.link);
  await page.getByRole('link', { name: 'Batches' }).click();
  await page.getByText('No batches yet').waitFor();
  await page.goto(`${server.url}/#/runs/absent`);
  await page.getByText('There is no run absent.').waitFor();
});

test('another local site can neither use the API nor show the viewer in a frame', async () => {
  const site = await serveSite({ '/': `<iframe src="${server.url}"></iframe>` });
  const page = await (await browser.newContext()).newPage();
  onTestFinished(() => page.context().close());
  await page.goto(server.link);
  await page.getByRole('link', { name: 'Batches' }).waitFor();
  await page.goto(site.url);
  const body = JSON.stringify({ id: 'forged', task: 'x' });
  await page.evaluate(
    ([url, body]) =>
      fetch(`${url}/api/runs`, { method: 'POST', mode: 'no-cors', credentials: 'include', body }).catch(String),
    [server.url, body],
  );
  expect((await server.call('/runs/forged')).status).toBe(404);
  expect(site.hits('/')).toMatchObject([{ cookie: '' }]);
  expect(await page.frameLocator('iframe').locator('#app').count()).toBe(0);
});
