// Large and busy pages. Each starts like the pages of the rig, so that a stale look is told in the same way.
import { once } from 'node:events';
import { createServer } from 'node:http';
import { fileURLToPath } from 'node:url';
import { build } from 'esbuild';
import { BAR, BUTTON, filler } from '../rig/site.mjs';

const ELEMENTS = 50_000;
export const TYPED = 'Flat 4, 17 Harbour Road';

const times = (count, part) => Array.from({ length: count }, (_, n) => part(n)).join('');
const thread = (n, depth) =>
  depth === 0
    ? ''
    : `<div style="margin-left:2px"><p><a href="/user/${n}">User ${n}</a> wrote <b>reply ${depth}</b></p>${thread(n, depth - 1)}</div>`;
const field = (n) => `<p><label>Field ${n} <input name="f${n}" oninput="if (value === '${TYPED}') count()"></label>`;

/** `localhost` is another site than 127.0.0.1, so the browser gives its frames another process. */
function frames(count, host) {
  return (port) =>
    times(count, (n) => `<iframe src="http://${host}:${port}/frame?${n}" width="230" height="110"></iframe>`);
}

export const PAGES = {
  light: () => '',
  'table of 50,000': () => filler(ELEMENTS),
  'nest of 50,000': () => times(ELEMENTS / 400, (n) => thread(n, 100)),
  '20 frames': frames(20, '127.0.0.1'),
  '20 cross-site frames': frames(20, 'localhost'),
  '200 frames': frames(200, '127.0.0.1'),
  '200 cross-site frames': frames(200, 'localhost'),
  'React list of 2,000': () => '<div id="root"></div><script src="/list.js"></script>',
  'form of 500': () => `<form style="display:grid; grid-template-columns:repeat(4, 300px)">${times(500, field)}</form>`,
};

function page(content) {
  return `<!doctype html><title>Tally</title><link rel="icon" href="data:,">
<body style="margin:0; min-height:100vh; font:16px sans-serif; background:white">
<div id="bar" style="height:${2 * BAR.y}px; width:0; background:black"></div>
<div style="height:140px"><button id="add" style="margin:20px 100px; width:200px; height:80px">${BUTTON.name}</button><span id="tally">Tally: 0</span></div>
<script>
  let counted = 0;
  function count() {
    tally.textContent = 'Tally: ' + ++counted;
    bar.style.width = (counted % ${BAR.period}) * ${BAR.unit} + 'px';
  }
  add.onclick = count;
</script>${content}`;
}

/** `urlOf` takes a key of `PAGES`. */
export async function startPages() {
  const entryPoints = [fileURLToPath(new URL('list.mjs', import.meta.url))];
  const { outputFiles } = await build({ entryPoints, bundle: true, minify: true, write: false });
  const server = createServer((request, response) => {
    const { pathname, searchParams } = new URL(request.url, 'http://site');
    if (pathname === '/list.js') return response.end(outputFiles[0].contents);
    const content = PAGES[searchParams.get('page')]?.(port);
    response.writeHead(200, { 'content-type': 'text/html' });
    return response.end(content === undefined ? '<p>A widget <button>Open</button>' : page(content));
  });
  await once(server.listen(0, '127.0.0.1'), 'listening');
  const { port } = server.address();
  return {
    urlOf: (name) => `http://127.0.0.1:${port}/?page=${encodeURIComponent(name)}`,
    close: () => (server.close(), server.closeAllConnections()),
  };
}
