// The pages that are clicked. Each shows how many clicks it has rendered, as text and as the length of a bar, so that
// a stale look can be told from whatever a runtime sends its model.
import { once } from 'node:events';
import { createServer } from 'node:http';
import { json } from 'node:stream/consumers';

export const VIEWPORT = { width: 1280, height: 720 };
export const BUTTON = { name: 'Add one', x: 200, y: 120 };
export const BAR = { y: 30, unit: 20, period: 50 };

/** A table of about so many elements. */
export function filler(elements) {
  const row = (n) => `<tr><td><a href="/order/${n}">Order ${n}</a><td>REF-${(n * 6007) % 99991}<td>${n % 89}.50 EUR`;
  return `<table>${Array.from({ length: elements / 5 }, (_, n) => row(n)).join('')}</table>`;
}

function page(query) {
  const serverMs = Number(query.get('server') ?? 0);
  return `<!doctype html><title>Tally</title><link rel="icon" href="data:,">
<body style="margin:0; min-height:100vh; font:16px sans-serif; background:white">
<div id="bar" style="height:${2 * BAR.y}px; width:0; background:black"></div>
<div style="height:140px"><button style="margin:20px 100px; width:200px; height:80px">${BUTTON.name}</button><span id="tally">Tally: 0</span></div>
${filler(Number(query.get('elements') ?? 0))}
<script>
  let clicks = 0;
  document.querySelector('button').onclick = async () => {
    const count = ++clicks;
    const saved = fetch('/click?server=${serverMs}', { method: 'POST', body: performance.timeOrigin + performance.now() });
    if (${serverMs > 0}) await saved;
    tally.textContent = 'Tally: ' + count;
    bar.style.width = (count % ${BAR.period}) * ${BAR.unit} + 'px';
  };
</script>`;
}

/** `clicks` holds the time of each, by the page's clock. */
export async function startSite(onClick = () => {}) {
  const clicks = [];
  const server = createServer(async (request, response) => {
    const { pathname, searchParams } = new URL(request.url, 'http://site');
    if (pathname !== '/click') return response.writeHead(200, { 'content-type': 'text/html' }).end(page(searchParams));
    onClick(clicks.push(await json(request)));
    const serverMs = Number(searchParams.get('server'));
    return serverMs > 0 ? setTimeout(() => response.end(), serverMs) : response.end();
  });
  await once(server.listen(0, '127.0.0.1'), 'listening');
  const close = () => (server.close(), server.closeAllConnections());
  return { url: `http://127.0.0.1:${server.address().port}/`, clicks, close };
}
