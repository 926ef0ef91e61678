import { readFileSync } from 'node:fs';
import { money } from './invoices.mjs';

const STYLE = readFileSync(new URL('portal.css', import.meta.url), 'utf8');
const PAGE_SIZE = 10;
export const COST_CENTRES = ['Operations', 'Facilities', 'Marketing', 'Research'];

function escaped(text) {
  return text.replaceAll(/[&<>"]/g, (character) => `&#${character.charCodeAt(0)};`);
}

function layout(title, content, { signedIn = true } = {}) {
  return `<!doctype html><html lang="en"><meta charset="utf-8"><title>${title} - Invoice portal</title>
<link rel="icon" href="data:,"><style>${STYLE}</style>
<header><strong>Invoice portal</strong>${signedIn ? '<a href="/invoices">Invoices</a><span>Signed in as ops</span>' : ''}</header>
<main>${content}</main></html>`;
}

export function messagePage(message) {
  return layout(message, `<h1>${message}</h1>`);
}

export function signInPage({ refused = false } = {}) {
  const form = `<form class="card narrow" method="post" action="/login"><h1>Welcome back</h1>
${refused ? '<p class="bad" role="alert">Wrong username or password.</p>' : ''}
<label for="user">Username</label><input id="user" name="user" autocomplete="off" required>
<label for="password">Password</label><input id="password" name="password" type="password" required>
<button>Sign in</button></form>`;
  return layout('Sign in', form, { signedIn: false });
}

export function listPage({ found, query, page, submissions }) {
  const rows = found.slice((page - 1) * PAGE_SIZE, page * PAGE_SIZE).map(
    ({ number, supplier, date }) => `<tr><td><a href="/invoices/${number}">Invoice ${number}</a></td>
<td>${supplier}</td><td>${date}</td><td>${submissions(number).length > 0 ? '<span class="good">Approved</span>' : 'Open'}</td></tr>`,
  );
  const link = (to, text) => `<a href="/invoices?q=${encodeURIComponent(query)}&amp;page=${to}">${text}</a>`;
  return layout(
    'Invoices',
    `<div class="bar"><h1>Invoices</h1><form class="bar" role="search" action="/invoices">
<input name="q" aria-label="Number or supplier" placeholder="Number or supplier" value="${escaped(query)}">
<button>Search</button></form></div>
<div class="card"><table><thead><tr><th>Invoice</th><th>Supplier</th><th>Date</th><th>Status</th></tr></thead>
<tbody>${rows.join('')}</tbody></table>
<p class="quiet">${found.length.toLocaleString('en-US')} found. ${page > 1 ? link(page - 1, 'Previous page') : ''}
${page * PAGE_SIZE < found.length ? link(page + 1, 'Next page') : ''}</p></div>`,
  );
}

function approval(number, submissions) {
  const last = submissions.at(-1);
  if (last) {
    return `<div class="card"><h2>Approval</h2><p class="good" role="status">This invoice has been approved
${submissions.length === 1 ? 'once' : `${submissions.length} times`}.</p>
<p>Purchase order ${escaped(last.order)}, charged to ${last.centre}.</p></div>`;
  }
  return `<form class="card" method="post" action="/invoices/${number}"><h2>Approval</h2>
<label for="order">Purchase order</label><input id="order" name="order" autocomplete="off" required>
<label for="centre">Cost centre</label><select id="centre" name="centre" required><option value="">Choose one</option>
${COST_CENTRES.map((centre) => `<option>${centre}</option>`).join('')}</select>
<button>Approve invoice</button></form>`;
}

export function invoicePage({ number, supplier, date, lines, cents }, submissions) {
  const rows = lines.map(
    (line) => `<tr><td>${line.item}</td><td>${line.quantity}</td><td>${money(line.quantity * line.cents)}</td></tr>`,
  );
  return layout(
    `Invoice ${number}`,
    `<div class="bar"><div><h1>Invoice ${number}</h1><p class="quiet">${supplier}, ${date}</p></div>
<a class="button" href="/invoices/${number}.pdf">Download PDF</a></div>
<div class="columns"><div class="card"><table><thead><tr><th>Item</th><th>Quantity</th><th>Amount</th></tr></thead>
<tbody>${rows.join('')}</tbody><tfoot><tr><th colspan="2">Total</th><td id="total">${money(cents)}</td></tr></tfoot></table></div>
${approval(number, submissions)}</div>`,
  );
}
