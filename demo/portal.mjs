// A small invoice portal. Like many real ones it takes the same form twice, so a repeated click shows in its count.
import { randomUUID } from 'node:crypto';
import { once } from 'node:events';
import { createServer } from 'node:http';
import { text } from 'node:stream/consumers';
import { invoicePdf, invoices } from './invoices.mjs';
import { COST_CENTRES, invoicePage, listPage, messagePage, signInPage } from './pages.mjs';

export const LOGIN = { user: 'ops', password: 'plum-kettle-47' };

const html = (body, status = 200) => ({ status, headers: { 'content-type': 'text/html; charset=utf-8' }, body });
const redirect = (location, headers) => ({ status: 303, headers: { location, ...headers } });

/**
 * Serves the portal on loopback. `submissions(number)` lists the approval forms that arrived for an invoice.
 * `onSubmit` is called once a form has been counted, and the reply waits for it.
 */
export async function startPortal({ port = 0, onSubmit = async (_number) => {} } = {}) {
  const sessions = new Set();
  const received = new Map();
  const submissions = (number) => received.get(String(number)) ?? [];

  function signIn(form) {
    if (!form) return html(signInPage());
    if (form.user !== LOGIN.user || form.password !== LOGIN.password) return html(signInPage({ refused: true }), 403);
    const cookie = `portal=${randomUUID()}`;
    sessions.add(cookie);
    return redirect('/invoices', { 'set-cookie': `${cookie}; Path=/; HttpOnly; SameSite=Lax` });
  }

  function search(parameters) {
    const query = parameters.get('q')?.trim() ?? '';
    const page = Math.max(1, Number.parseInt(parameters.get('page'), 10) || 1);
    const matches = ({ number, supplier }) =>
      `invoice ${number} ${supplier.toLowerCase()}`.includes(query.toLowerCase());
    return html(listPage({ found: invoices.filter(matches), query, page, submissions }));
  }

  async function approve({ number }, { order, centre }) {
    if (!order || !COST_CENTRES.includes(centre)) return html(messagePage('The form is incomplete'), 400);
    received.set(number, [...submissions(number), { order, centre }]);
    await onSubmit(number);
    return redirect(`/invoices/${number}`);
  }

  function download(invoice) {
    const disposition = `attachment; filename="invoice-${invoice.number}.pdf"`;
    const headers = { 'content-type': 'application/pdf', 'content-disposition': disposition };
    return { status: 200, headers, body: invoicePdf(invoice) };
  }

  async function answer(request) {
    const { pathname, searchParams } = new URL(request.url, 'http://portal');
    const form = request.method === 'POST' && Object.fromEntries(new URLSearchParams(await text(request)));
    if (pathname === '/login') return signIn(form);
    if (!request.headers.cookie?.split('; ').some((cookie) => sessions.has(cookie))) return redirect('/login');
    if (pathname === '/' || pathname === '/invoices') return search(searchParams);
    const [, number, pdf] = /^\/invoices\/(\d+)(\.pdf)?$/.exec(pathname) ?? [];
    const invoice = invoices.find((candidate) => candidate.number === number);
    if (!invoice) return html(messagePage('There is no such page'), 404);
    if (pdf) return download(invoice);
    return form ? approve(invoice, form) : html(invoicePage(invoice, submissions(number)));
  }

  const server = createServer(async (request, response) => {
    const { status, headers, body } = await answer(request).catch(() => html(messagePage('Bad request'), 400));
    response.writeHead(status, { 'cache-control': 'no-store', ...headers }).end(body);
  });
  await once(server.listen(port, '127.0.0.1'), 'listening');

  async function close() {
    const closed = once(server.close(), 'close');
    server.closeAllConnections();
    await closed;
  }
  return { url: `http://127.0.0.1:${server.address().port}`, submissions, close };
}
