import { writeFileSync } from 'node:fs';
import { join } from 'node:path';
import { buildSync } from 'esbuild';
import sharp from 'sharp';
import { expect, test } from 'vitest';
import { centreOf } from '../../src/contract/geometry.js';
import { after, openPage, scratch, serve } from './harness.js';

const bundle = (contents) => {
  const { outputFiles } = buildSync({
    stdin: { contents, loader: 'jsx', resolveDir: '.' },
    bundle: true,
    write: false,
    define: { 'process.env.NODE_ENV': '"production"' },
  });
  return (response) => response.setHeader('content-type', 'text/javascript').end(outputFiles[0].text);
};
const pixelAt = async ({ bytes }, { x, y }) => [
  ...(await sharp(bytes)
    .extract({ left: Math.round(x), top: Math.round(y), width: 1, height: 1 })
    .raw()
    .toBuffer()),
];
const isBlue = ([red, , blue]) => red < 80 && blue > 170;

test('text arrives exactly, replacing or appending', async () => {
  const page =
    await openPage(`<input id=a aria-label=Line value=old><textarea id=b aria-label=Lines onkeydown="if (event.key == 'Enter') this.value = 'sent'">old</textarea>
    <div id=c contenteditable aria-label=Editor>old</div><input id=d type=email aria-label=Mail value=a@b><input aria-label=Fixed readonly>`);
  for (const text of ['Größe É 发票 a<b 👩‍💻 "5%"', `${'long '.repeat(4000)}end😀`, '']) {
    await page.type('Line', text);
    expect(await page.device.evaluate('a.value')).toBe(text);
  }
  for (const text of ['one\n\ttwo\n', 'line\n'.repeat(200), `${'x'.repeat(50)}\nab`]) {
    await page.type('Lines', text);
    expect(await page.device.evaluate('b.value')).toBe(text);
  }
  await page.type('Editor', 'new');
  await page.act({ type: 'type', text: 'er' });
  await page.type('Mail', '.example', { replace: false });
  expect(await page.device.evaluate('[c.textContent, d.value]')).toEqual(['newer', 'a@b.example']);
  await page.key('ctrl+a');
  await page.key('shift+x');
  expect(await page.device.evaluate('d.value')).toBe('X');
  await expect(page.type('Fixed', 'x')).rejects.toThrow(/read-only/);
});

test('masks, dates and one-digit boxes take what is typed', async () => {
  const page = await openPage(
    `<input id=phone type=tel aria-label=Phone><input id=day type=date aria-label=Day>
    <p id=code><input maxlength=1 aria-label=Code>${'<input maxlength=1>'.repeat(5)}</p><script src=/mask.js></script>
    <script>code.oninput = (event) => setTimeout(() => event.target.nextElementSibling?.focus())</script>`,
    { '/mask.js': bundle(`import IMask from 'imask'; IMask(phone, { mask: '(000) 000-0000', lazy: false })`) },
    { options: { locale: 'en-US' } },
  );
  await page.type('Phone', '1112223333');
  await page.type('Phone', '5551234567');
  await page.type('Day', '2031-02-03');
  await page.type('Code', '493817');
  expect(
    await page.device.evaluate('[phone.value, day.value, [...code.children].map((box) => box.value).join("")]'),
  ).toEqual(['(555) 123-4567', '2031-02-03', '493817']);
  await page.type('Day', '12/25/2030');
  expect(await page.device.evaluate('day.value')).toBe('2030-12-25');
  await expect(page.type('Day', 'next Friday')).rejects.toThrow(/like 2031-12-25/);
});

test('a secret is in neither the tree nor the picture, and stays in its frame', async () => {
  const other = await serve({ '/': '<input aria-label=Thief>' });
  const page =
    await openPage(`<style>input{caret-color:transparent}</style><input id=token aria-label=Token spellcheck=false><input id=copy aria-label=Copy>
    <input id=leaky aria-label=Leaky oninput="frames[0].focus()"><iframe src="${other.crossUrl}"></iframe>
    <input id=pw type=password aria-label=Password value=shown-later><button onclick="pw.type='text'">Show</button>
    <script>token.oninput = () => { copy.value = token.value; token.style.cssText = '' }</script>`);
  const pictures = [];
  for (const secret of ['WWWW-first', 'iiii-other']) {
    await page.act({ type: 'type', target: await page.ref('textbox', 'Token'), text: '{{secret:x}}' }, secret);
    const seen = await page.look();
    expect(await page.device.evaluate('token.value')).toBe(secret);
    expect(JSON.stringify(seen.elements)).not.toContain(secret);
    pictures.push(
      await sharp(seen.screenshot.bytes).extract({ left: 0, top: 0, width: 400, height: 200 }).raw().toBuffer(),
    );
  }
  expect(pictures[0].equals(pictures[1])).toBe(true);
  await page.click('Show');
  expect(JSON.stringify((await page.look()).elements)).not.toContain('shown-later');
  const target = await page.ref('textbox', 'Leaky');
  await expect(page.act({ type: 'type', target, text: '' }, 'abcdef')).rejects.toThrow(/focus left/);
  expect(await page.device.evaluate('leaky.value')).toBe('a');
});

test('a secret that the page prints is in no picture, under a dialog or in one', async () => {
  const pictures = [];
  for (const secret of ['1111-2222', '8888-9999']) {
    const page = await openPage(
      `<style>*{font:16px monospace}</style><p>Your key is <b>${secret}</b></p><input aria-label=Key value=${secret}>
      <iframe srcdoc="<pre>${secret}</pre>"></iframe><button onclick="prompt('Keep ${secret}?', '${secret}')">Ask</button>`,
      {},
      { secretMask: () => (text) => text.replaceAll(secret, '[secret:key]') },
    );
    const plain = await page.device.observe({ screenshot: true, tree: false });
    expect(plain.elements).toBeUndefined();
    await page.click('Ask');
    pictures.push([plain, await page.look()].map(({ screenshot }) => Buffer.from(screenshot.bytes).toString('base64')));
  }
  expect(pictures[0][0] === pictures[1][0]).toBe(true);
  expect(pictures[0][1] === pictures[1][1]).toBe(true);
});

test('long text in other scripts arrives whole, and a scroll after it moves the page', async () => {
  const page = await openPage(
    '<textarea id=long aria-label=Long></textarea><input id=line aria-label=Line><div style="height:5000px"></div>',
  );
  const text = 'Größe, 東京都, привет, مرحبا, é 👩‍👩‍👧 '.repeat(20) + '終わり🎉';
  for (const name of ['Long', 'Line']) {
    await page.type(name, text);
    await page.act({ type: 'scroll', dx: 0, dy: 1, unit: 'page' });
    expect(await page.device.evaluate(`${name.toLowerCase()}.value`)).toBe(text);
    expect((await page.look()).beyond.above).toBeGreaterThan(500);
  }
});

test('a scroll with no target moves the page, then its largest area, or an open dialog', async () => {
  const area = (id, style) =>
    `<div id=${id} style="overflow:auto;${style}"><button>${id}</button><p style="height:4000px"></div>`;
  const page =
    await openPage(`<body style="margin:0;display:flex">${area('side', 'width:200px;height:900px')}${area('main', 'width:900px;height:900px')}
    <dialog id=box>${area('terms', 'height:200px;width:300px')}</dialog>`);
  const moved = async () => {
    await page.act({ type: 'scroll', dx: 0, dy: 1, unit: 'page' });
    return page.device.evaluate(
      '[scrollY, side.scrollTop, main.scrollTop, terms.scrollTop].map(Boolean).map(Number).join("")',
    );
  };
  await page.click('side');
  expect(await moved()).toBe('1000');
  expect(await moved()).toBe('1010');
  await page.device.evaluate('scrollTo(0, 0), main.scrollTop = 0, box.showModal()');
  expect(await moved()).toBe('0001');
});

test('text for a cell goes into the field that the click puts in its place', async () => {
  const page = await openPage(`<div onclick="this.outerHTML = '<input id=editor value=12>'; editor.focus()">12</div>`);
  await page.act({ type: 'type', target: await page.ref('generic', '12'), text: '42.5' });
  expect(await page.device.evaluate('editor.value')).toBe('42.5');
});

test('selects are picked by name, by pixels and by keys', async () => {
  const page =
    await openPage(`<select id=s aria-label=Currency onchange="log.append(this.value + ' ')"><option>USD<option>EUR<option>GBP<option disabled>XXX</select><p id=log></p>
    <div role=combobox aria-label=Size tabindex=0 onclick="setTimeout(() => list.hidden = false, 50)">Pick</div>
    <div id=list hidden><div role=option onclick="log.append('Large')">Large</div></div>`);
  const select = await page.one('combobox', 'Currency');
  const choose = (target, option) => page.act({ type: 'select', target, option });
  await choose({ ref: select.ref }, 'eur');
  await expect(choose({ ref: select.ref }, 'Yen')).rejects.toThrow(/"USD", "EUR"/);
  await expect(choose({ ref: select.ref }, 'XXX')).rejects.toThrow(/disabled/);
  await page.act({ type: 'click', target: centreOf(select.box) });
  const { elements, screenshot } = await page.look();
  const row = (name) => elements.find((element) => element.role === 'option' && element.name === name).box;
  expect(isBlue(await pixelAt(screenshot, { x: row('EUR').x + row('EUR').width - 8, y: row('EUR').y + 12 }))).toBe(
    true,
  );
  expect((await page.act({ type: 'click', target: centreOf(row('GBP')) })).element).toMatchObject({
    role: 'option',
    name: 'GBP',
  });
  await page.act({ type: 'click', target: centreOf(select.box) });
  await page.key('ArrowUp');
  await page.key('Enter');
  expect(await page.lines()).not.toContain('option USD');
  await choose(await page.ref('combobox', 'Size'), 'Large');
  expect(await page.device.evaluate('log.textContent')).toBe('EUR GBP EUR Large');
});

test('hovers, drags and scrolls an inner area', async () => {
  const page =
    await openPage(`<style>#menu a{display:none} #menu:hover a{display:block}</style><div id=menu><button>Menu</button><a href=#>Inside</a></div>
    <div draggable=true ondragstart="event.dataTransfer.setData('text', 'card')">Card</div>
    <button style="margin:40px" ondragover="event.preventDefault()" ondrop="this.append(event.dataTransfer.getData('text'))">Bin</button>
    <div id=area aria-label=Rows style="height:100px;overflow:auto">${Array.from({ length: 99 }, (_, i) => `<p>Row ${i}`).join('')}</div>`);
  await page.act({ type: 'move', target: await page.ref('button', 'Menu') });
  expect(await page.lines()).toContain('link Inside');
  await page.act({ type: 'move', target: { x: 900, y: 600 } });
  const { endElement } = await page.act({
    type: 'drag',
    from: await page.ref('generic', 'Card'),
    to: await page.ref('button', 'Bin'),
  });
  expect(endElement.name).toBe('Bin');
  expect(await page.lines()).toContain('button Bincard');
  const { ref } = (await page.look()).elements.find(({ states }) => states?.includes('scrollable'));
  expect(await page.lines()).not.toContain('text Row 15');
  await page.act({ type: 'scroll', target: { ref }, dx: 0, dy: 5, unit: 'page' });
  expect(await page.device.evaluate('area.scrollTop')).toBe(500);
  expect(await page.lines()).toContain('text Row 15');
});

test("uploads only the job's files, under their names", async () => {
  const path = join(scratch, 'blob.bin');
  writeFileSync(path, 'claim');
  const page = await openPage(
    `<input id=unseen type=file hidden><button onclick="unseen.click()">Attach</button><input id=plain type=file aria-label=Plain>`,
    {},
    { uploads: [{ name: 'claim.pdf', path }] },
  );
  const read = (id) => page.device.evaluate(`[${id}.files[0].name, ${id}.files[0].type, await ${id}.files[0].text()]`);
  await expect(page.act({ type: 'upload', target: await page.ref('button', 'Plain'), files: [path] })).rejects.toThrow(
    /not one of this job's files/,
  );
  await page.act({ type: 'upload', target: await page.ref('button', 'Plain'), files: ['claim.pdf'] });
  expect(await read('plain')).toEqual(['claim.pdf', 'application/pdf', 'claim']);
  await page.click('Attach');
  await expect.poll(() => page.notes.join()).toMatch(/file chooser/);
  await page.act({ type: 'upload', files: ['claim.pdf'] });
  expect(await read('unseen')).toEqual(['claim.pdf', 'application/pdf', 'claim']);
});

test('a dialog waits for its answer, and blocks nothing', async () => {
  const page = await openPage(
    `<button onclick="if (confirm('Delete <all>?')) fetch('/wipe', { method: 'POST' }).then((r) => r.text()).then((t) => log.append(t))">Delete</button>
    <button onclick="log.append(prompt('Name?', 'x'))">Rename</button><p id=log></p>`,
    { '/wipe': after(200, 'Wiped') },
  );
  const screen = page.device.screenId();
  await page.click('Delete');
  expect(page.device.screenId()).not.toBe(screen);
  const [seen] = await Promise.all([page.look(), page.device.checkpoint()]);
  expect(seen.dialog).toEqual({ kind: 'confirm', message: 'Delete <all>?' });
  expect(await page.device.find('button', 'Delete')).toEqual([]);
  await expect(page.act({ type: 'click', target: { x: 5, y: 700 } })).rejects.toThrow(/dialog is open/);
  await page.key('Escape');
  expect(page.site.count('POST /wipe')).toBe(0);
  await page.click('Delete');
  const { elements, screenshot } = await page.look();
  const ok = elements.find(({ name }) => name === 'OK').box;
  expect(isBlue(await pixelAt(screenshot, { x: ok.x + 10, y: ok.y + 16 }))).toBe(true);
  expect((await page.act({ type: 'click', target: centreOf(ok) })).element).toMatchObject({
    role: 'dialog',
    name: 'Delete <all>?',
  });
  expect(await page.lines()).toContain('text Wiped');
  await page.click('Rename');
  await page.act({ type: 'type', text: 'Oak' });
  await page.key('Enter');
  await page.click('Rename');
  await page.act({ type: 'dialog', accept: true, text: 'Elm' });
  expect(await page.lines()).toContain('text WipedOakElm');
});

test('dialogs while loading, leaving and in a pop-up are shown too', async () => {
  const page = await openPage(
    `<script>alert('Welcome'); onbeforeunload = (event) => event.preventDefault()</script><a href=/next>Leave</a><button onclick="window.open('/pop')">Pop</button>`,
    { '/next': 'Arrived', '/pop': '<script>alert("Popped"); close()</script>' },
  );
  const answer = async (accept) => {
    const { dialog } = await page.look();
    await page.act({ type: 'dialog', accept });
    return dialog.kind;
  };
  expect(await answer(true)).toBe('alert');
  await page.click('Pop');
  expect(await answer(true)).toBe('alert');
  await expect.poll(async () => (await page.look()).tabs.length).toBe(1);
  await page.click('Leave', 'link');
  expect(await answer(false)).toBe('beforeunload');
  expect(page.site.count('GET /next')).toBe(0);
  await page.act({ type: 'navigate', url: '/next' });
  expect(await answer(true)).toBe('beforeunload');
  expect(await page.text()).toBe('Arrived');
});

const APPS = {
  React: `import React, { useEffect, useState, useTransition } from 'react'; import { createRoot } from 'react-dom/client';
    function App() {
      const [query, setQuery] = useState(''), [hits, setHits] = useState(''), [day, setDay] = useState(''), [size, setSize] = useState('S'), [count, setCount] = useState(0);
      const [, start] = useTransition();
      useEffect(() => {
        if (!query) return;
        const timer = setTimeout(async () => { const text = await (await fetch('/search?q=' + query)).text(); start(() => setHits(text)) }, 300);
        return () => clearTimeout(timer);
      }, [query]);
      return <><input aria-label="Query" value={query} onChange={(e) => setQuery(e.target.value)} /><input aria-label="Day" type="date" value={day} onChange={(e) => setDay(e.target.value)} />
        <select aria-label="Size" value={size} onChange={(e) => setSize(e.target.value)}><option>S</option><option>L</option></select>
        <div onClick={() => setCount(count + 1)}>More</div><p>{[hits, day, size, count].join(' ')}</p></>;
    }
    createRoot(app).render(<App />);`,
  Vue: `import { createApp } from 'vue/dist/vue.esm-bundler.js'; let timer;
    createApp({
      data: () => ({ query: '', hits: '', day: '', size: 'S', count: 0 }),
      watch: { query(query) { clearTimeout(timer); timer = setTimeout(async () => { this.hits = await (await fetch('/search?q=' + query)).text() }, 300) } },
      template: '<input aria-label="Query" v-model="query"><input aria-label="Day" type="date" v-model="day"><select aria-label="Size" v-model="size"><option>S</option><option>L</option></select><div @click="count++">More</div><p>{{ [hits, day, size, count].join(" ") }}</p>',
    }).mount('#app');`,
};

test.each(Object.keys(APPS))('a %s application gets every input, and is never seen stale', async (name) => {
  const page = await openPage(
    '<script>errors = []; onerror = (e) => errors.push(e)</script><div id=app></div><script src=/app.js></script>',
    { '/app.js': bundle(APPS[name]), '/search': after(100, 'Found') },
  );
  await page.type('Query', 'oak');
  expect(await page.lines()).toContain('text Found S 0');
  await page.type('Day', '2031-02-03');
  await page.act({ type: 'select', target: await page.ref('combobox', 'Size'), option: 'L' });
  await page.click('More', 'generic');
  expect(await page.lines()).toContain('text Found 2031-02-03 L 1');
  expect(page.site.count('GET /search?q=oak')).toBe(1);
  expect(await page.device.evaluate('errors')).toEqual([]);
  expect(page.notes).toEqual([]);
});
