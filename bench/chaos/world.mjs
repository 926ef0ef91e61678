// What the runs work on: a site that counts each entry as it arrives, and a scripted model that is often unwell.
import { once } from 'node:events';
import { createServer } from 'node:http';
import { json } from 'node:stream/consumers';
import { setTimeout as sleep } from 'node:timers/promises';

export const ENTRIES = [1, 2, 3, 4];
const MODEL_TIMEOUT_SECONDS = 5;

/** Numbers from 0 to 1 that follow from the seed (the Park-Miller generator). */
export function seeded(seed) {
  let state = ((seed * 7919) % 2147483646) + 1;
  const next = () => (state = (state * 48271) % 2147483647) / 2147483647;
  next();
  return next;
}

async function serve(answer) {
  const server = createServer((request, response) => void answer(request, response).catch(() => response.destroy()));
  server.keepAliveTimeout = 0;
  await once(server.listen(0, '127.0.0.1'), 'listening');
  return { url: `http://127.0.0.1:${server.address().port}`, close: () => server.close().closeAllConnections() };
}

function page(run) {
  return `<title>Book</title>${ENTRIES.map((entry) => `<button onclick="post(${entry})">Post ${entry}</button>`).join(' ')}
<p id="log"></p>
<script>
  async function post(entry) {
    await fetch('/${run}/' + entry, { method: 'POST' });
    log.textContent = 'Entry ' + entry + ' is booked.';
  }
</script>`;
}

/** The site takes an entry as often as it is sent. A cookie tells the sessions of a run apart. */
export async function startSite(random) {
  const arrivals = [];
  let sessions = 0;
  const server = await serve(async ({ method, url, headers }, response) => {
    const [, run, entry] = url.split('/');
    const session = /session=(\d+)/.exec(headers.cookie ?? '')?.[1];
    // Chromium sends a request again by itself if a connection that it had kept open turns out to be closed.
    response.setHeader('connection', 'close');
    if (method === 'POST') {
      arrivals.push({ run, entry: Number(entry), session });
      // An action is at its most exposed between its arrival and its answer.
      await sleep(200 + random() * 600);
      return response.end();
    }
    if (!session && run !== 'favicon.ico') response.setHeader('set-cookie', `session=${++sessions}`);
    response.setHeader('content-type', 'text/html').end(page(run));
  });
  return { ...server, arrivals };
}

/** Like a real model, it knows only what the request says, and it tries again what it is told was not done. */
function decide(prompt) {
  const said = prompt.matchAll(/"Post (\d)" -> ok|Entry (\d) is (?:booked|dealt with)/g);
  const last = Math.max(0, ...[...said].map(([, sent, booked]) => Number(sent ?? booked)));
  const ref = new RegExp(`button "Post ${last + 1}" \\[ref=(\\w+)`).exec(prompt)?.[1];
  const action =
    last === ENTRIES.length
      ? { type: 'done', answer: 'Booked.' }
      : ref
        ? { type: 'click', ref }
        : { type: 'wait', ms: 500 };
  return { thought: `Next is ${last + 1}.`, memory: `Entry ${last} is dealt with.`, actions: [action] };
}

/** `illness` is the share of requests that get a 429, a 500 or no answer. */
export async function startModel(random, illness = 0) {
  const faults = { 429: 0, 500: 0, stall: 0 };
  const askedAt = new Map();
  const server = await serve(async (request, response) => {
    const { messages, model } = await json(request);
    const prompt = messages
      .at(-1)
      .content.map(({ text }) => text ?? '')
      .join('\n');
    askedAt.set(/Book the entries of (\S+)\./.exec(prompt)[1], Date.now());
    response.setHeader('content-type', 'application/json');
    if (random() < illness) {
      const fault = Object.keys(faults)[Math.floor(random() * 3)];
      faults[fault]++;
      if (fault === 'stall') return;
      return response
        .writeHead(Number(fault), fault === '429' ? { 'retry-after': '1' } : {})
        .end(JSON.stringify({ error: { message: 'Try again later.' } }));
    }
    const message = { role: 'assistant', content: JSON.stringify(decide(prompt)) };
    const usage = { prompt_tokens: 1000, completion_tokens: 50 };
    response.end(JSON.stringify({ model, choices: [{ index: 0, finish_reason: 'stop', message }], usage }));
  });
  return { ...server, faults, askedAt, env: { VLLM_BASE_URL: `${server.url}/v1` } };
}

export function bookingJob(site, id) {
  return {
    id,
    task: `Book the entries of ${id}.`,
    url: `${site.url}/${id}`,
    platform: { name: 'web', viewport: [640, 400] },
    model: { provider: 'vllm', name: 'scripted', retry: { timeoutSeconds: MODEL_TIMEOUT_SECONDS } },
    verify: false,
  };
}
