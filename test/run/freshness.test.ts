import sharp from 'sharp';
import { expect, test } from 'vitest';
import { useWorkers } from '../support/in-process.js';
import { click, DONE, reply, serveSite } from '../support/site.js';

const { finish } = useWorkers();

const CASES = {
  'a server that takes 1.5 s': "fetch('/slow').then(show)",
  'a 300 ms debounce': "setTimeout(() => fetch('/quick').then(show), 300)",
  'a CSS transition': "box.style.transition = 'background .4s steps(1)'; show()",
  'a page that polls and spins': 'show()',
};

test.each(Object.entries(CASES))(
  'the model is never shown the screen from before its action: %s',
  async (name, onClick) => {
    const restless = `<style>@keyframes spin { to { rotate: 1turn } }</style><p style="animation: spin 1s infinite; width: 9px">|</p><script>setInterval(() => fetch('/quick'), 200)</script>`;
    const site = await serveSite({
      '/': `<body style="margin:0"><div id="box" style="height:100px; background:black"></div><p id="count">Clicks: 0</p>
      <button onclick="${onClick}">Go</button>${name.includes('polls') ? restless : ''}
      <script>let n = 0; function show() { count.textContent = 'Clicks: ' + ++n; box.style.background = n % 2 ? 'white' : 'black' }</script>`,
      '/slow': () => new Promise((resolve) => setTimeout(resolve, 1500)),
      '/quick': '',
    });
    const { requests, steps } = await finish({ task: 'Click', url: site.url, verify: false }, (request) =>
      reply(request.index < 2 ? click(request, 'Go') : DONE),
    );
    expect(requests.map(({ lastUserText }) => /Clicks: \d/.exec(lastUserText)?.[0])).toEqual([
      'Clicks: 0',
      'Clicks: 1',
      'Clicks: 2',
    ]);
    const isWhite = async (bytes: Buffer) =>
      (await sharp(bytes).extract({ left: 50, top: 50, width: 1, height: 1 }).raw().toBuffer())[0] > 200;
    expect(await Promise.all(requests.map(({ images }) => isWhite(images[0].bytes)))).toEqual([false, true, false]);
    // Waiting until the cap would have left a note.
    expect(steps.flatMap(({ notes }) => notes)).toEqual([]);
  },
);
