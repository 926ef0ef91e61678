// Made-up invoices, the same on every start.
const COUNT = 1200;
const PLACES = [
  'Alder',
  'Brightwater',
  'Copperfield',
  'Dunmore',
  'Eastgate',
  'Fernhill',
  'Granite',
  'Harbour',
  'Juniper',
];
const TRADES = ['Freight', 'Paper', 'Electrical', 'Catering', 'Print', 'Tooling', 'Logistics'];
const ITEMS = [
  'Pallet delivery',
  'Site visit',
  'Packaging',
  'Monthly service',
  'Spare parts',
  'Storage',
  'Installation',
];
const FIRST_DAY = Date.UTC(2026, 0, 1);
const DAY_MS = 86_400_000;

function invoice(number) {
  const lines = Array.from({ length: 2 + (number % 3) }, (_, line) => ({
    item: ITEMS[(number + line * 3) % ITEMS.length],
    quantity: 1 + ((number * 7 + line * 5) % 6),
    cents: 500 + ((number * 7919 + line * 104_729) % 4000) * 5,
  }));
  return {
    number: String(number),
    supplier: `${PLACES[number % PLACES.length]} ${TRADES[number % TRADES.length]}`,
    date: new Date(FIRST_DAY + Math.floor((number - 1000) / 4) * DAY_MS).toISOString().slice(0, 10),
    lines,
    cents: lines.reduce((sum, line) => sum + line.quantity * line.cents, 0),
  };
}

/** Numbered from 1001, newest first. */
export const invoices = Array.from({ length: COUNT }, (_, index) => invoice(1000 + COUNT - index));

export function money(cents) {
  return (cents / 100).toLocaleString('en-US', { style: 'currency', currency: 'USD' });
}

/** A one-page PDF of the invoice. */
export function invoicePdf({ number, supplier, date, lines, cents }) {
  const rows = [
    `Invoice ${number}`,
    `${supplier}, ${date}`,
    '',
    ...lines.map((line) => `${line.quantity} x ${line.item}: ${money(line.quantity * line.cents)}`),
    '',
    `Total: ${money(cents)}`,
  ];
  const text = `BT /F 13 Tf 20 TL 72 770 Td ${rows.map((row) => `(${row}) '`).join(' ')} ET`;
  const objects = [
    '<< /Type /Catalog /Pages 2 0 R >>',
    '<< /Type /Pages /Kids [3 0 R] /Count 1 >>',
    '<< /Type /Page /Parent 2 0 R /MediaBox [0 0 595 842] /Contents 4 0 R /Resources << /Font << /F 5 0 R >> >> >>',
    `<< /Length ${text.length} >>\nstream\n${text}\nendstream`,
    '<< /Type /Font /Subtype /Type1 /BaseFont /Helvetica >>',
  ];
  let body = '%PDF-1.4\n';
  let table = `xref\n0 ${objects.length + 1}\n0000000000 65535 f \n`;
  for (const [index, object] of objects.entries()) {
    table += `${String(body.length).padStart(10, '0')} 00000 n \n`;
    body += `${index + 1} 0 obj\n${object}\nendobj\n`;
  }
  return `${body}${table}trailer\n<< /Size ${objects.length + 1} /Root 1 0 R >>\nstartxref\n${body.length}\n%%EOF\n`;
}
