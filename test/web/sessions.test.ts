import { execFileSync, spawn } from 'node:child_process';
import { once } from 'node:events';
import { copyFileSync, readFileSync, statSync, writeFileSync } from 'node:fs';
import { join } from 'node:path';
import { chromium } from 'playwright-core';
import { expect, onTestFinished, test, vi } from 'vitest';
import { findChromium } from '../../src/local/chromium.js';
import { registerPort } from '../../src/local/ports.js';
import { sharedBrowser } from '../../src/platforms/web/browser.js';
import { webPlatform } from '../../src/platforms/web/index.js';
import { after, open, openPage, scratch, serve } from './harness.js';

const STATE = '[document.cookie, localStorage.a, sessionStorage.b]';
const redirect = (location) => (response) => response.writeHead(302, { location }).end();

async function processIds(type) {
  const session = await (await sharedBrowser(false)).browser.newBrowserCDPSession();
  return (await session.send('SystemInfo.getProcessInfo')).processInfo
    .filter((info) => info.type === type)
    .map(({ id }) => id);
}

test('a killed browser is lost, and the session is rebuilt by GET with its login and tabs', async () => {
  const page = await openPage(
    `<form method=post action=/in onsubmit="localStorage.a = 1; sessionStorage.b = 2"><button>Sign in</button></form>`,
    {
      '/in': (response) => response.setHeader('set-cookie', 'id=7').end('<button>Inside</button>'),
      '/second': 'Second',
    },
  );
  await page.click('Sign in');
  const { ref } = await page.ref('button', 'Inside');
  await page.device.checkpoint();
  await page.act({ type: 'newTab', url: '/second' });
  await page.act({ type: 'switchTab', tab: 1 });
  const checkpoint = JSON.parse(JSON.stringify(await page.device.checkpoint()));
  const prepared = await page.device.prepare({ type: 'click', target: { ref } });
  process.kill((await processIds('browser'))[0], 'SIGKILL');
  const { device } = page;
  for (const call of [
    () => prepared.perform(),
    () => device.settle(),
    page.look,
    () => device.find('button'),
    () => device.checkpoint(),
  ]) {
    await expect(call()).rejects.toMatchObject({ name: 'DeviceLost' });
  }
  const rebuilt = await open(undefined, { checkpoint, folder: page.context.folder });
  expect(await rebuilt.device.evaluate(STATE)).toEqual(['id=7', '1', '2']);
  expect((await rebuilt.look()).tabs.map(({ url, active }) => [url.slice(page.site.url.length), active])).toEqual([
    ['/in', true],
    ['/second', false],
  ]);
  expect(Number((await rebuilt.ref('button', 'Inside')).ref.slice(1))).toBeGreaterThan(Number(ref.slice(1)));
  expect(page.site.hits.map(({ line }) => line)).toEqual([
    'GET /',
    'POST /in',
    'GET /second',
    'GET /in',
    'GET /second',
  ]);
  expect(await (await open(page.site.url)).device.evaluate(STATE)).toEqual(['', null, null]);
});

test("a site's own partitioned cookie outlasts a rebuild", async () => {
  const page = await openPage(`<script>document.cookie = 'pass=1; Secure; Partitioned'</script>`, { '/next': 'Next' });
  await page.act({ type: 'navigate', url: '/next' });
  const rebuilt = await open(undefined, { checkpoint: await page.device.checkpoint() });
  expect(await rebuilt.device.evaluate('document.cookie')).toBe('pass=1');
});

test('an action does not end well while the browser is frozen, however long the waits', async () => {
  const { device, ref } = await openPage('<button>Pay</button>');
  const prepared = await device.prepare({ type: 'click', target: await ref('button', 'Pay') });
  const [browser] = await processIds('browser');
  process.kill(browser, 'SIGSTOP');
  vi.useFakeTimers({ toFake: ['setTimeout', 'clearTimeout'] });
  const acted = prepared.perform().then(() => device.settle());
  await vi.advanceTimersByTimeAsync(120_000);
  vi.useRealTimers();
  // As the watch does after 20 s.
  process.kill(browser, 'SIGKILL');
  await expect(acted).rejects.toMatchObject({ name: 'DeviceLost' });
});

test('a crashed page is loaded again', async () => {
  const page = await openPage('<p>Alive');
  for (const id of await processIds('renderer')) process.kill(id, 'SIGKILL');
  await expect.poll(() => page.notes.join()).toMatch(/crashed/);
  await page.device.settle();
  expect(await page.lines()).toEqual(['text Alive']);
});

test('with an allow list, no navigation reaches another site', async () => {
  const outside = await serve({ '/': 'Outside' });
  const { url } = outside;
  const ways = {
    link: `location = '${url}'`,
    redirects: `location = '/hop'`,
    popup: `window.open('${url}')`,
    popupRedirect: `window.open('/hop', '_blank', 'noopener')`,
    frame: `document.body.append(Object.assign(document.createElement('iframe'), { src: '${url}' }))`,
    nestedFrame: `document.body.append(Object.assign(document.createElement('iframe'), { src: 'http://localhost:' + location.port + '/framing' }))`,
    form: 'document.forms[0].submit()',
    download: `Object.assign(document.createElement('a'), { href: '/hop', download: 'x' }).click()`,
    refresh: `location = '/refresh'`,
  };
  const site = await serve({
    '/': `<form method=post action=${url}></form>${Object.entries(ways)
      .map(([name, code]) => `<button onclick="${code}">${name}</button>`)
      .join('')}`,
    '/hop': redirect('/hop2'),
    '/hop2': redirect(url),
    '/framing': `<iframe src=${url}></iframe>`,
    '/refresh': `<meta http-equiv=refresh content="0;url=${url}">`,
  });
  const page = await open(site.url, { allow: [`127.0.0.1:${site.port}`, `localhost:${site.port}`] });
  for (const name of Object.keys(ways)) {
    page.notes.length = 0;
    await page.click(name);
    await expect
      .poll(() => page.notes.join(), { message: name, timeout: 20_000 })
      .toContain(`did not go to ${url}/: this job allows only`);
    await expect.poll(async () => (await page.look()).tabs.length, { message: name, timeout: 20_000 }).toBe(1);
  }
  await expect(page.act({ type: 'navigate', url })).rejects.toThrow(/allows only/);
  await expect(page.act({ type: 'navigate', url: '/hop' })).rejects.toThrow(/allows only/);
  expect(outside.hits).toEqual([]);
  const free = await openPage(`<iframe src=${url}></iframe>`);
  expect(await free.text()).toBe('Outside');
});

test.each(['before', 'after'])('an own port that opened %s the browser gets no request', async (when) => {
  const own = await serve({ '/': 'Ours' });
  own.server.on('upgrade', (_request, socket) => own.hits.push('upgrade') && socket.destroy());
  if (when === 'before') await webPlatform.shutdown();
  else await webPlatform.warm(false);
  onTestFinished(await registerPort(own.port));
  const page = await openPage('<p>Page', { '/hop': redirect(own.url) });
  for (const host of ['127.0.0.1', 'localhost', 'app.localhost', '2130706433', '[::ffff:127.0.0.1]']) {
    const address = `${host}:${own.port}`;
    await expect(page.act({ type: 'navigate', url: `http://${address}` })).rejects.toThrow(/Steadyhand's own/);
    await page.act({ type: 'navigate', url: page.site.url });
    await page.device.evaluate(`Promise.allSettled([fetch('http://${address}', { mode: 'no-cors' }), fetch('/hop', { mode: 'no-cors' }),
      new Promise((resolve) => { new WebSocket('ws://${address}').onclose = resolve })])`);
  }
  expect(own.hits).toEqual([]);
});

test('opens no local file and no page of the browser itself', async () => {
  const file = join(scratch, 'private.txt');
  writeFileSync(file, 'private');
  const page = await openPage(`<a href="file://${file}">File</a>`);
  for (const url of [
    `file://${file}`,
    'chrome://version',
    `view-source:${page.site.url}`,
    'javascript:void 0',
    'about:version',
  ]) {
    await expect(page.act({ type: 'navigate', url })).rejects.toThrow(/only http and https/);
  }
  await page.click('File', 'link');
  expect(await page.text()).toBe('File');
});

test('a saved profile is opened, and parallel sessions merge their changes into it', async () => {
  const profileFile = join(scratch, 'ops.json');
  copyFileSync('test/fixtures/profiles/v1.json', profileFile);
  // The saved login is for a made-up site, which the proxy stands in for.
  const proxy = await serve({ 'http://portal.example/': 'Portal' });
  const signedIn = () => open('http://portal.example/', { profileFile, options: { proxy: proxy.url } });
  const [first, second] = await Promise.all([signedIn(), signedIn()]);
  expect(proxy.hits.find(({ line }) => line === 'GET http://portal.example/').cookie).toBe(
    'session=example; theme=dark',
  );
  await first.device.evaluate(
    `document.cookie = 'theme=light'; localStorage.first = 1; localStorage.removeItem('tour')`,
  );
  await second.device.evaluate(`document.cookie = 'second=1'; localStorage.second = 2`);
  await first.device.close();
  await second.device.close();
  const { cookies, localStorage } = JSON.parse(readFileSync(profileFile, 'utf8'));
  expect(cookies.map(({ name, value }) => `${name}=${value}`).sort()).toEqual([
    'second=1',
    'session=example',
    'theme=light',
  ]);
  expect(localStorage).toEqual({ 'http://portal.example': { user: 'ops', first: '1', second: '2' } });
  expect(statSync(profileFile).mode & 0o777).toBe(0o600);
});

test('records the session', async () => {
  const page = await openPage(
    '<button onclick="fetch(`/slow`).then(() => this.append(1))">Go</button>',
    { '/slow': after(300, '') },
    { record: true },
  );
  await page.click('Go');
  await page.look();
  await page.device.close();
  const size = execFileSync('ffprobe', [
    '-v',
    'error',
    '-show_entries',
    'stream=width,height',
    '-of',
    'csv=p=0',
    page.files[0].path,
  ]);
  expect(String(size).trim()).toBe('1280,720');
});

test("attaches to a user's browser, uses its login and leaves its tabs alone", async () => {
  const elsewhere = await serve({ '/': '<title>Theirs</title>' });
  const site = await serve({
    '/': '<a href=/file>File</a> <a href=/ target=_blank>Tab</a>',
    '/file': (response) =>
      response.setHeader('content-disposition', "attachment; filename*=UTF-8''gr%C3%BCn.txt").end('kept'),
  });
  const flags = [
    '--headless',
    '--no-sandbox',
    '--disable-background-networking',
    '--disable-component-update',
    '--remote-debugging-port=0',
    `--user-data-dir=${join(scratch, 'user')}`,
  ];
  const child = spawn(await findChromium(), [...flags, elsewhere.url], { stdio: ['ignore', 'ignore', 'pipe'] });
  onTestFinished(() => child.kill() && once(child, 'close'));
  let log = '';
  child.stderr.on('data', (data) => (log += data));
  await expect.poll(() => log).toMatch(/ws:\S+\n/);
  const address = /ws:\S+/.exec(log)[0];
  const user = await chromium.connectOverCDP(address, { noDefaults: true });
  const [context] = user.contexts();
  await expect.poll(() => context.pages()[0]?.url()).toBe(`${elsewhere.url}/`);
  await context.addCookies([{ name: 'mine', value: '1', url: site.url }]);

  const page = await open(site.url, { address, allow: [`127.0.0.1:${site.port}`] });
  expect(site.hits[0].cookie).toBe('mine=1');
  await page.click('File', 'link');
  expect(page.files).toMatchObject([{ name: 'grün.txt', bytes: 4 }]);
  await page.click('Tab', 'link');
  expect((await page.look()).tabs).toHaveLength(2);
  expect((await page.device.checkpoint()).login.cookies).toEqual([]);
  await context.pages()[0].reload();
  await page.device.close();
  await expect.poll(() => context.pages().length).toBe(1);
  expect(await context.pages()[0].title()).toBe('Theirs');
  expect(elsewhere.count('GET /')).toBe(2);
  await user.close();
});
