import sharp from 'sharp';
import { expect, test } from 'vitest';
import { centreOf } from '../../src/contract/geometry.js';
import { listElements } from '../../src/perception/element-list.js';
import { open, openPage, serve } from './harness.js';

test('lists controls and the text between them, in reading order and once', async () => {
  const page =
    await openPage(`<title>Order</title><h1>New <i>order</i></h1><p>Fill in <b>every</b> field. <a href=/help>Help</a></p>
    <label>Currency <select><option>USD<option selected>EUR</select></label>
    <label for=n>Name</label><input id=n value=Acme required><input type=password aria-label=Password value=hunter2>
    <table><tr><td>Town<td><input name=t><tr><td>INV-1<td>12.00</table>
    <label><input type=checkbox checked style="display:none"><span>Agree</span></label>
    <div style="cursor:pointer"><span>Card</span></div><div id=plain>Listening</div><div contenteditable aria-label=Notes>Hi</div>
    <button disabled>Pay</button><p hidden>Hidden</p><p style="opacity:0">Hidden toast</p><details><summary>More</summary>Folded</details>
    <p style="margin-top:3000px">Far</p><script>plain.addEventListener('click', () => {})</script>`);
  const seen = await page.look();
  expect(await page.lines()).toEqual([
    'heading New order',
    'text Fill in every field.',
    'link Help',
    'combobox Currency',
    'textbox Name',
    'textbox Password',
    'text Town',
    'textbox Town',
    'text INV-1',
    'text 12.00',
    'checkbox Agree',
    'generic Card',
    'generic Listening',
    'textbox Notes',
    'button Pay',
    'button More',
  ]);
  const named = (name) => seen.elements.findLast((element) => element.name === name);
  expect(named('Currency')).toMatchObject({ value: 'EUR', options: ['USD', 'EUR'] });
  expect(named('Name')).toMatchObject({ value: 'Acme', states: ['required'] });
  expect(named('Agree').states).toContain('checked');
  expect(named('INV-1').line).toBe(named('12.00').line);
  expect(named('INV-1').line).not.toBe(named('Town').line);
  expect(JSON.stringify(seen.elements)).not.toContain('hunter2');
  expect(await page.text()).not.toContain('Hidden');
  expect(seen.title).toBe('Order');
  expect(seen.beyond.below).toBeGreaterThan(2000);
  expect(await page.text()).toMatch(/INV-1\t12.00\n[^]*Far/);
  for (const { ref, role, name } of seen.elements.filter((element) => element.ref)) {
    expect((await page.one(role, name)).ref).toBe(ref);
  }
});

test('the screenshot has the size that it states, at any pixel ratio', async () => {
  const options = { viewport: [801, 601], pixelRatio: 1.5, locale: 'de-DE', timezone: 'Asia/Tokyo' };
  const page = await openPage('<button onclick="this.append(1)">Go</button>', {}, { options });
  const { screenshot, size, elements } = await page.look();
  expect(size).toEqual({ width: 801, height: 601 });
  expect(screenshot.width).toBeGreaterThan(1200);
  expect(await sharp(screenshot.bytes).metadata()).toMatchObject({
    width: screenshot.width,
    height: screenshot.height,
  });
  await page.act({ type: 'click', target: centreOf(elements[0].box) });
  expect(await page.lines()).toEqual(['button Go1']);
  expect(await page.device.evaluate('[navigator.language, new Date(0).getHours(), devicePixelRatio]')).toEqual([
    'de-DE',
    9,
    1.5,
  ]);
});

test('reaches into nested cross-site frames and shadow roots, by ref and by point', async () => {
  const inner = await serve({
    '/': '<form action=/found><input name=q aria-label=Search><button>Find</button></form>',
    '/found': 'Found it',
  });
  const middle = await serve({
    '/': `<p>Middle</p><iframe src="${inner.url}" style="margin:30px;border:5px solid"></iframe>`,
  });
  const page =
    await openPage(`<x-box></x-box><div style="height:1500px"></div><iframe src="${middle.crossUrl}" width=600 height=400></iframe>
    <script>document.querySelector('x-box').attachShadow({mode:'open'}).innerHTML = '<input aria-label=Shadowed><x-safe></x-safe>';
    customElements.define('x-safe', class extends HTMLElement { connectedCallback() { this.attachShadow({mode:'closed'}).innerHTML = '<input aria-label=Closed>' } })</script>`);
  for (const name of ['Shadowed', 'Closed']) {
    await page.type(name, 'dark');
    expect((await page.one('textbox', name)).value).toBe('dark');
  }
  expect((await page.type('Search', 'oak')).frameUrl).toBe(`${inner.url}/`);
  const button = (await page.look()).elements.find(({ name }) => name === 'Find');
  const { element } = await page.act({ type: 'click', target: centreOf(button.box) });
  expect(element).toMatchObject({ ref: button.ref, namesakes: 1 });
  expect(inner.count('GET /found?q=oak')).toBe(1);
  expect(await page.lines()).toEqual(['text Middle', 'text Found it']);
  expect(await page.text()).toBe('Middle\nFound it');
});

test('refuses a gone, disabled or covered element, and never reuses a ref', async () => {
  const page = await openPage(
    `<button onclick="this.remove()">Once</button><button disabled>Off</button><a href=/next>Next</a>
    <button style="position:fixed;top:300px">Under</button><div role=dialog aria-label=Cookies style="position:fixed;inset:200px 0 0"></div>`,
    { '/next': '<button>Other</button>' },
  );
  const once = await page.ref('button', 'Once');
  await page.click('Once');
  await expect(page.act({ type: 'click', target: once })).rejects.toThrow(/no longer on the page/);
  await expect(page.click('Off')).rejects.toThrow('button "Off" is disabled');
  await expect(page.click('Under')).rejects.toThrow(/covered by .*Cookies/);
  const before = (await page.look()).elements;
  expect(before.find(({ name }) => name === 'Under').states).toContain('covered');
  await page.click('Next', 'link');
  expect([once, ...before].map(({ ref }) => ref)).not.toContain((await page.ref('button', 'Other')).ref);
  await expect(page.act({ type: 'click', target: { ref: before[0].ref } })).rejects.toThrow(/Look again/);
});

test('prepare and find agree on context and namesakes, and tell what Enter would press', async () => {
  const page =
    await openPage(`<table><tr><td>INV-1<td><button>Pay</button><tr><td>INV-2<td><button><b>Pay</b></button></table>
    <form action=/sent><input name=matches aria-label=Amount><input name=children type=hidden><textarea aria-label=Why></textarea><button type=button>No</button><button>Send</button></form>
    <form aria-label=Lookup><input aria-label=Query></form>`);
  const found = await page.device.find('button', 'Pay');
  expect(found.map(({ context }) => context)).toEqual(['INV-1\tPay', 'INV-2\tPay']);
  const { element } = await page.device.prepare({ type: 'click', target: centreOf(found[1].box) });
  expect(element).toMatchObject({ ...found[1], namesakes: 2 });
  const submits = async (action) => (await page.device.prepare(action)).submits?.name;
  const target = await page.ref('textbox', 'Amount');
  expect(await submits({ type: 'type', target, text: '5' })).toBeUndefined();
  expect(await submits({ type: 'type', target, text: '5\n' })).toBe('Send');
  expect(await submits({ type: 'type', target, text: '5', submit: true })).toBe('Send');
  expect(await submits({ type: 'type', target: await page.ref('textbox', 'Why'), text: 'a\nb' })).toBeUndefined();
  expect(await submits({ type: 'type', target: await page.ref('textbox', 'Query'), text: 'a\n' })).toBe('Lookup');
  await page.type('Amount', '5');
  expect(await submits({ type: 'key', keys: 'Return' })).toBe('Send');
  expect(await submits({ type: 'keyDown', key: 'Enter' })).toBe('Send');
  expect(page.site.hits).toHaveLength(1);
});

test('a huge page is listed near its viewport, with what floats over it, and read in parts', async () => {
  const rows = Array.from({ length: 2000 }, (_, i) => `<li><a href=/${i}>Item ${i}</a> <b>sku-${i}</b></li>`);
  rows[1000] = '<li>x<div role=status style="position:fixed;top:5px;right:5px"><button>Undo</button></div></li>';
  const page = await openPage(`<ul>${rows.join('\n')}</ul>`);
  // On a busy machine the wait for the load can run out.
  await expect.poll(() => page.device.evaluate('document.readyState')).toBe('complete');
  const top = await page.lines();
  expect(top.length).toBeLessThan(150);
  expect(top).toEqual(expect.arrayContaining(['link Item 0', 'text sku-30', 'button Undo']));
  await page.act({ type: 'scroll', target: await page.ref('link', 'Item 1800'), dx: 0, dy: 0, unit: 'pixel' });
  expect(await page.lines()).toEqual(expect.arrayContaining(['link Item 1790', 'link Item 1810']));
  const { detail } = await page.act({ type: 'read', part: 2 });
  expect(detail).toMatch(/^Part 2 of 6:\nItem \d+ sku/);
  expect(detail.length).toBeLessThan(6100);
  expect((await page.act({ type: 'read', find: 'SKU-777' })).detail).toContain('Item 777 sku-777');
  await expect(page.act({ type: 'read', part: 99 })).rejects.toThrow(/has only/);
});

test('a control is found by the name under which it is listed', async () => {
  const page = await openPage(`<button>\uf0c7 Save</button><button aria-label=Close>x</button>
    <label>Town <input></label><label for=zip>Post <b>code</b></label><input id=zip>
    <label for=q hidden>Query</label><input id=q placeholder=Search><label>Then <input type=submit value=Send></label>`);
  const controls = (await page.look()).elements.filter(({ ref }) => ref);
  expect(controls.map(({ name }) => name)).toEqual(['Save', 'Close', 'Town', 'Post code', 'Search', 'Send']);
  for (const { role, name, ref } of controls) expect(await page.ref(role, name)).toEqual({ ref });
});

test('says when a screen holds more than can be listed', async () => {
  const page = await openPage(`<body style="font-size:4px">${'<a href=#>x</a> '.repeat(3000)}`);
  expect((await page.look()).cut).toMatch(/more on the screen/);
});

test('a page that rewrites the built-ins is still read truly', async () => {
  const page = await openPage(`<button onclick="this.textContent='Done'">Real</button><script>
    Element.prototype.getBoundingClientRect = document.elementFromPoint = JSON.stringify = Array.prototype.map = () => { throw 1 };
    Element.prototype.getAttribute = () => 'Fake'; window.Promise = window.Map = null;</script>`);
  await page.click('Real');
  expect(await page.lines()).toEqual(['button Done']);
});

test('start runs the set-up, and names why a URL cannot be loaded', async () => {
  const page = await openPage('<p>Old', {}, { setup: { script: 'await 1; document.body.textContent = "New"' } });
  expect(await page.text()).toBe('New');
  expect(await page.device.evaluate('Promise.resolve(false)')).toBe(false);
  expect(await page.device.evaluate('document.body')).toBeTruthy();
  await expect(page.device.evaluate('nothing.here')).rejects.toThrow(/nothing is not defined/);
  const broken = await serve({ '/': (response) => response.destroy() });
  await expect(open(broken.url)).rejects.toMatchObject({
    name: 'ActionError',
    message: expect.stringContaining('ERR_EMPTY_RESPONSE'),
  });
});

const listed = async (page, space) => listElements(await page.look(), 2400, space).replaceAll(/ \[ref=e\d+\]/g, '');

test.each([
  [
    'a backdrop',
    '<div style="position:fixed;inset:0;background:#0008"></div><div style="position:fixed;top:40%;left:40%">$</div>',
  ],
  ['a modal dialog', '<dialog id=box>$</dialog><script>box.showModal()</script>'],
])('the page behind %s gives way to it, however crowded', async (_name, frame) => {
  const crowd = Array.from({ length: 400 }, (_, index) => `<button>Item ${index}</button>`).join('');
  const page = await openPage(`<p>Stock</p>${crowd}${frame.replace('$', '<p>Delete it?</p><button>Yes</button>')}`);
  expect(await listed(page)).toMatch(/^\(A dialog or menu is open.*\ntext "Delete it\?"\nbutton "Yes"/);
  expect(await listed(page)).not.toContain('Item');
});

test('what floats over a backdrop, and a page over its own background or under a bare veil, stay listed', async () => {
  const layer = (style, html = '') => `<div style="position:fixed;${style}">${html}</div>`;
  const toast = layer('bottom:50px;z-index:9', 'Name is taken');
  const dialog = await openPage(`${toast}<button>Under</button>${layer('inset:0', '<button>Save</button>')}`);
  expect(await listed(dialog)).toMatch(/\)\ntext "Name is taken"\nbutton "Save"$/);
  const backed = await openPage(`${layer('inset:0;z-index:-1')}<p>Hello</p><button>Go</button>`);
  expect(await listed(backed)).toBe('text "Hello"\nbutton "Go"');
  const veiled = await openPage(`<button>Go</button>${layer('inset:0', 'Loading')}`);
  expect(await listed(veiled)).toBe('button "Go" covered\ntext "Loading"');
});

test('controls that show only a picture get the name in their source, or else their place', async () => {
  const page = await openPage(`<style>button,img{width:20px;height:20px}</style><input title="[F]" placeholder=Search>
    <button><i class="fa-solid fa-trash-can"></i></button><button><svg><use href="/all.svg#pencil"/></svg></button>
    <img src="/spacer.gif"><img src="/larger.gif?v=2" onclick=""><button class=css-1x9k style="position:fixed;left:630px;top:350px"></button>`);
  expect((await listed(page, { width: 1000, height: 1000 })).split('\n')).toEqual([
    'textbox "Search"',
    'button "trash can"',
    'button "pencil"',
    'generic "larger" clickable',
    'button "" at=500,500',
  ]);
});

test('a component tree reads as it looks: rows, no wrappers, no hidden slides', async () => {
  const page = await openPage(`<div id=root style="height:100vh"><div style="display:flex;gap:9px"><div>Food</div>
    <div onclick=""><div><div onclick="">12.00</div></div></div></div>
    <div style="width:300px;overflow:hidden"><div style="display:flex;width:900px;margin-left:-300px">
    ${['May', 'June', 'July'].map((month) => `<div style="width:300px">${month}</div>`).join('')}</div></div></div>
    <script>root.addEventListener('click', () => {})</script>`);
  expect(await listed(page)).toMatch(/^text "Food"\n {2}generic "12.00" clickable\ntext "June"(\n\(|$)/);
});

test('words that only a margin parts stay two in the text of the page', async () => {
  const page = await openPage('<style>a{margin-left:9px}</style><a>Total</a><a>1<b>2</b></a><a>3</a>');
  expect(await page.text()).toBe('Total 12 3');
});
