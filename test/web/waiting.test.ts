import { expect, test } from 'vitest';
import { WebSocketServer } from 'ws';
import { after, open, openPage, serve } from './harness.js';

const pageThat = (action, before = '') => `<p id=out>Old</p><button id=go>Go</button><script>
  const show = (text = 'New') => { out.textContent = text };
  const sleep = (ms) => new Promise((resolve) => setTimeout(resolve, ms));
  ${before}; go.onclick = async () => { ${action} }</script>`;
const never = () => {};
const ROUTES = {
  '/slow': after(1500, 'New'),
  '/soon': after(150, 'New'),
  '/ping': 'pong',
  '/hang': never,
  '/events': (response) => {
    response.setHeader('content-type', 'text/event-stream').write(':\n\n');
    setTimeout(() => response.write('data: 1\n\n'), 200);
  },
  '/poll': never,
  '/worker.js': (response) =>
    response
      .setHeader('content-type', 'text/javascript')
      .end(
        `onmessage = ({ data }) => { if (data.id) { postMessage({ type: 'busy' }); setTimeout(() => postMessage(data), data.ms) } }`,
      ),
  '/chunk.js': (response) => after(200, 'setTimeout(show, 100)')(response.setHeader('content-type', 'text/javascript')),
};
const POLLER = `(function again() { fetch('/ping').then(() => setTimeout(again, 30)) })()`;

test.each([
  ['a slow server', `show(await (await fetch('/slow')).text())`],
  [
    'a debounce, then a request',
    `await sleep(300); const x = new XMLHttpRequest(); x.open('GET', '/soon'); x.onload = () => show(); x.send()`,
  ],
  ['requests one after another', `for (const n of [1, 2, 3]) await fetch('/soon?page=' + n); show()`],
  ['a debounce on an interval', `const id = setInterval(() => { clearInterval(id); show() }, 300)`],
  [
    'a transition',
    `out.ontransitionend = () => show(); out.style.transition = 'margin .4s'; out.style.marginLeft = '99px'`,
  ],
  [
    'a scripted animation',
    `const end = performance.now() + 300; (function step() { out.style.marginLeft = performance.now() % 99 + 'px'; performance.now() < end ? requestAnimationFrame(step) : show() })()`,
  ],
  ['an event stream', `new EventSource('/events').onmessage = () => show()`],
  ['a script loaded on demand', `await import('/chunk.js')`],
  [
    'calls to a worker',
    `const worker = new Worker('/worker.js'); worker.postMessage({ id: 1, ms: 50 }); worker.onmessage = ({ data }) => data.id === 1 ? worker.postMessage({ id: 2, ms: 400 }) : data.id && show()`,
  ],
  ['a slow navigation', `setTimeout(() => location = '/soon', 50)`],
])('waits for %s, beside a poll', async (_name, action) => {
  const page = await openPage(pageThat(action, POLLER), ROUTES);
  await page.click('Go');
  expect(await page.lines()).toContain('text New');
  expect(page.notes).toEqual([]);
});

test.each([
  ['a poll', POLLER],
  ['an interval', `setInterval(() => fetch('/ping'), 200)`],
  ['a poll in a loop', `(async () => { for (;;) { await fetch('/ping?' + Math.random()); await sleep(100) } })()`],
  ['a long poll', `fetch('/poll')`],
  ['a spinner', `out.animate({ rotate: ['0deg', '360deg'] }, { duration: 500, iterations: Infinity })`],
  ['a drawing loop', `(function draw() { out.style.opacity = Math.random(); requestAnimationFrame(draw) })()`],
  ['a worker that never answers', `new Worker('/worker.js').postMessage('log')`],
  [
    'a loop through a worker',
    `{ const worker = new Worker('/worker.js'); const ask = () => worker.postMessage({ id: 1, ms: 5 }); worker.onmessage = ({ data }) => data.id && ask(); ask() }`,
  ],
  ['a toast', `setTimeout(show, 60000)`],
])('does not wait out %s, whether the load or the click starts it', async (_name, script) => {
  const page = await openPage(pageThat(script, script), ROUTES);
  await page.click('Go');
  expect(page.notes).toEqual([]);
});

test('says when the cap is hit, and learns an unnamed long poll once', async () => {
  const page = await openPage(pageThat('show()', `fetch('/hang')`), ROUTES);
  expect(page.notes).toEqual([expect.stringContaining('still busy')]);
  await page.click('Go');
  await page.act({ type: 'reload' });
  expect(page.notes).toHaveLength(1);
});

test.each([
  ['a socket', `socket.send('save')`],
  ['a post', `show('Sending'); await fetch('/job', { method: 'POST' })`],
])('waits for an answer pushed after %s, among other messages', async (_name, action) => {
  const answer = () => setTimeout(() => sockets.clients.forEach((client) => client.send('New')), 300);
  const before = `const socket = new WebSocket('ws://' + location.host); let ticks = 0; socket.onmessage = ({ data }) => data == 'New' ? show() : ticks++`;
  const site = await serve({ '/': pageThat(action, before), '/job': (response) => response.end(void answer()) });
  const sockets = new WebSocketServer({ server: site.server }).on('connection', (client) => {
    const timer = setInterval(() => client.send(`tick ${Date.now()}`), 40);
    client.on('message', answer).on('close', () => clearInterval(timer));
  });
  const page = await open(site.url);
  await expect.poll(() => page.device.evaluate('ticks')).toBeGreaterThan(1);
  await page.click('Go');
  expect(await page.lines()).toContain('text New');
});

test('waits inside a cross-site frame, and for what it asks of its parent', async () => {
  const inner = await serve({
    '/': pageThat(`await sleep(100); show(await (await fetch('/soon')).text()); parent.postMessage(1, '*')`),
    ...ROUTES,
  });
  const page = await openPage(
    `<iframe src="${inner.crossUrl}"></iframe><script>onmessage = () => fetch('/soon').then(() => document.body.append('Told'))</script>`,
    ROUTES,
  );
  await page.click('Go');
  expect(await page.lines()).toEqual(['text New', 'button Go', 'text Told']);
});

test('a frame that may run no script is read, and not waited for', async () => {
  const page = await openPage('<iframe sandbox srcdoc="<input aria-label=Inert>"></iframe>');
  await page.type('Inert', 'ab');
  expect((await page.look()).elements).toMatchObject([{ name: 'Inert', value: 'ab' }]);
  expect(page.notes).toEqual([]);
});

test('the screen is new after a navigation or a route change, and not after less', async () => {
  const page = await openPage(
    `<button onclick="this.after('x')">Change</button><button onclick="history.replaceState(0, '', '/replaced')">Replace</button>
    <input aria-label=Query oninput="history.pushState(0, '', '?q=' + this.value)"><button onclick="history.pushState(0, '', '/route')">Route</button><a href=/>Load</a>
    <iframe name=f></iframe><a href=/ping target=f>Framed</a>`,
    ROUTES,
  );
  const changes = async (act) => {
    const before = page.device.screenId();
    await act();
    return page.device.screenId() !== before;
  };
  expect(await changes(() => page.click('Change'))).toBe(false);
  expect(await changes(() => page.click('Replace'))).toBe(false);
  expect(await changes(() => page.type('Query', 'ab'))).toBe(false);
  expect(await changes(() => page.click('Route'))).toBe(true);
  expect(await changes(() => page.key('alt+Left'))).toBe(true);
  expect(await changes(() => page.click('Framed', 'link'))).toBe(false);
  expect(await changes(() => page.click('Replace'))).toBe(false);
  expect(await changes(() => page.click('Load', 'link'))).toBe(true);
});

test('waits in the last frame that is read', async () => {
  const frame = `<body><script>onmessage = () => fetch('/slow').then(() => document.body.append('Arrived'))</script>`;
  const page = await openPage(
    `<button onclick="frames[24].postMessage(1)">Go</button>${'<iframe width=90 height=40></iframe>'.repeat(24)}<iframe src=/frame></iframe>`,
    { '/frame': frame, '/slow': after(300, '') },
  );
  await page.click('Go');
  expect(await page.text()).toContain('Arrived');
});
