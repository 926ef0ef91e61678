import type { SeenRequest } from './model-server.js';
import { click, DONE, type Hit, reply, serveSite, type } from './site.js';

const PAGE = `<title>Ledger</title><h1>Ledger</h1>
<label>Note <input id="note"></label>
<button onclick="post('pay')">Pay</button> <button onclick="post('file')">File</button>
<p id="log"></p>
<script>
  async function post(what) {
    await fetch('/' + what, { method: 'POST', body: note.value });
    log.textContent += ' ' + what + ' went through.';
  }
</script>`;

/** A page behind a session cookie, with an unsaved field and two buttons that post it. `onPay` can hold the first. */
export function serveLedger(onPay: (hit: Hit) => unknown = () => {}) {
  return serveSite({
    '/': '<form method="post" action="/login"><button>Sign in</button></form>',
    '/login': (_, response) =>
      void response.writeHead(303, { 'set-cookie': 'session=ops; HttpOnly', location: '/ledger' }).end(),
    '/ledger': ({ cookie }) => (cookie === 'session=ops' ? PAGE : 'Signed out'),
    '/pay': async (hit) => {
      await onPay(hit);
    },
    '/file': '',
  });
}

/** Signs in, writes a note and pays, files, and ends. It goes by the request alone, so a repeated call gets the same reply. */
export function keepLedger(request: SeenRequest): string {
  const seen = request.lastUserText;
  if (seen.includes('file went through')) return reply(DONE);
  if (/pay went through|"Pay" -> unknown/.test(seen)) return reply(click(request, 'File'));
  if (seen.includes('button "Pay" [ref=')) return reply(type(request, 'Note', 'unsaved note'), click(request, 'Pay'));
  return reply(click(request, 'Sign in'));
}

export function ledgerJob(url: string, id: string, more: object = {}) {
  return { id, task: 'Pay, then file.', url, model: 'openai/gpt-6-sol', verify: false, ...more };
}
