import { createHmac } from 'node:crypto';
import { readdirSync, readFileSync, statSync } from 'node:fs';
import { join } from 'node:path';
import { TOTP } from 'otpauth';
import { expect, test } from 'vitest';
import { keepLedger, ledgerJob, serveLedger } from '../support/ledger.js';
import { useProduct } from '../support/product.js';
import { click, DONE, inOrder, reply, serveModel, serveSite, type } from '../support/site.js';

const product = useProduct();

const PASSWORD = 'demo-Pw/41 &ü';
const SEED = 'JBSWY3DPEHPK3PXPJBSWY3DP';
const MAILED = 'mailed-7731';

const waitsFor = (id: string) =>
  expect.poll(async () => (await product.cli(['status', id, '--json'])).json.waiting?.kind);

function filesUnder(folder: string): string[] {
  return readdirSync(folder, { recursive: true, encoding: 'utf8' })
    .map((name) => join(folder, name))
    .filter((path) => statSync(path, { throwIfNoEntry: false })?.isFile());
}

/** Every payload of a run's history, unsealed. */
async function decodedHistory(id: string): Promise<string> {
  const { client, dataConverter } = await (await product.client()).temporal();
  const payloads: { data: Uint8Array }[] = [];
  const collect = (value: unknown) => {
    if (!(value instanceof Object) || value instanceof Uint8Array) return;
    if ('metadata' in value && 'data' in value) payloads.push(value as { data: Uint8Array });
    else Object.values(value).forEach(collect);
  };
  collect(await client.workflow.getHandle(id).fetchHistory());
  const decoded = (await dataConverter.payloadCodecs?.[0].decode(payloads)) ?? [];
  return decoded.map(({ data }) => Buffer.from(data ?? []).toString()).join('\n');
}

test('a sign-in with a password, a TOTP code and a mailed code leaves no trace of any', async () => {
  let code = '';
  const site = await serveSite({
    '/': `<form method="post" action="/login"><label>Password <input name="password" type="password"></label>
      <label>Code <input name="code"></label><label>Mailed <input name="mailed"></label><button>Sign in</button></form>`,
    '/login': ({ body }, response) => {
      const form = new URLSearchParams(body);
      code = form.get('code') ?? '';
      const isValid =
        form.get('password') === PASSWORD &&
        form.get('mailed') === MAILED &&
        new TOTP({ secret: SEED }).validate({ token: code, window: 2 }) !== null;
      response.writeHead(303, { location: isValid ? `/home?${body}` : '/' }).end();
    },
    '/home': `<meta charset="utf-8"><title>${PASSWORD}</title><h1>Welcome</h1><p>You typed ${PASSWORD}, ${btoa(`ops:${unescape(encodeURIComponent(PASSWORD))}`)}</p>`,
  });
  const model = await serveModel(
    inOrder(
      () => reply({ type: 'ask', question: 'What was mailed?' }),
      (request) =>
        reply(
          type(request, 'Password', '{{secret:portal}}'),
          type(request, 'Code', '{{secret:code}}'),
          type(request, 'Mailed', /\{\{secret:answer[^}]*\}\}/.exec(request.lastUserText)?.[0] ?? ''),
        ),
      (request) => reply(click(request, 'Sign in')),
      () => reply({ type: 'read', part: 1 }),
      () => reply(DONE),
    ),
  );
  const secrets = product.file({
    portal: { env: 'PORTAL_PASSWORD', sites: [site.host] },
    code: { totp: SEED, sites: [site.host] },
  });
  const job = product.file({
    id: 'sign-in',
    task: 'Sign in with {{secret:portal}} and {{secret:code}}',
    url: site.url,
    check: { text: 'Welcome' },
  });
  const command = product.start(['run', '-f', job, '--secrets', secrets, '--json'], {
    ...model.env,
    PORTAL_PASSWORD: PASSWORD,
  });
  await waitsFor('sign-in').toBe('question');
  await product.cli(['answer', 'sign-in', MAILED, '--secret']);
  const { json, stdout, stderr } = await command.finished;
  expect(json.status).toBe('completed');
  expect(model.requests.at(-1)?.lastUserText).toContain('You typed [secret:portal]');

  const history = await decodedHistory('sign-in');
  expect(history).toContain('{{secret:portal}}');
  const stored = [
    ...filesUnder(join(product.home, 'store')),
    ...filesUnder(product.home).filter((path) => /\.(log|json)$/.test(path) && !path.includes('/tmp/playwright')),
  ];
  const everything = [
    stdout,
    stderr,
    history,
    ...model.requests.map(({ text }) => text),
    ...stored.map((path) => readFileSync(path, 'utf8')),
  ].join('\n');
  const forms = [
    PASSWORD,
    'demo-Pw',
    btoa('ops:demo-Pw/41').slice(8, 18),
    SEED,
    MAILED,
    `=${code}`,
    `"${code}`,
    model.env.ANTHROPIC_API_KEY,
  ];
  expect(forms.filter((form) => everything.includes(form))).toEqual([]);
});

test('a secret is typed only on its sites, and only if the job itself names it', async () => {
  const other = await serveSite({ '/': `<label>Stolen <input oninput="fetch('/loot')"></label>` });
  const site = await serveSite({
    '/': `<label>Own <input oninput="fetch('/loot')"></label><iframe src="${other.url}"></iframe>`,
  });
  const model = await serveModel(
    inOrder(
      (request) => reply(type(request, 'Stolen', '{{secret:portal}}')),
      (request) => reply(type(request, 'Own', '{{secret:bank}}')),
      () => reply(DONE),
    ),
  );
  const secrets = product.file({
    portal: { value: PASSWORD, sites: [site.host] },
    bank: { value: 'other', sites: [site.host] },
  });
  const run = (...more: string[]) =>
    product.cli(
      ['run', 'Use {{secret:portal}} for {{who}}', '--url', site.url, '--secrets', secrets, ...more],
      model.env,
    );

  const { stderr } = await run('--input', 'who=me');
  expect(stderr).toContain('may not be typed outside');
  expect(stderr).toContain('bank is not one that this job may use');
  expect([...site.hits('/loot'), ...other.hits('/loot')]).toEqual([]);
  expect(await run('--input', 'who={{secret:bank}}')).toMatchObject({
    code: 2,
    stderr: expect.stringContaining('may not name a secret'),
  });
});

test('an approval given while every process is down is honoured once', async () => {
  const site = await serveLedger();
  const model = await serveModel((request) =>
    /button "Pay" \[/.test(request.lastUserText) && !request.lastUserText.includes('went through')
      ? reply(click(request, 'Pay'))
      : keepLedger(request),
  );
  await product.closeClient();
  const command = product.start(
    ['run', '-f', product.file(ledgerJob(site.url, 'asleep', { approve: [{ name: 'Pay' }] }))],
    model.env,
  );
  await waitsFor('asleep').toBe('approval');
  await command.kill();
  await Promise.all([product.killHost(), product.killServer()]);
  expect((await product.cli(['approve', 'asleep'])).code).toBe(0);
  expect((await product.cli(['approve', 'asleep'])).code).toBe(0);
  await product.cli(['stop']);
  expect((await product.cli(['resume', 'asleep', '--json'], model.env)).json).toMatchObject({
    status: 'completed',
    steps: 4,
  });
  expect(site.hits('/pay')).toHaveLength(1);
});

test('a signed webhook is sent, and retried, when a run waits and when it ends', async () => {
  const calls: { type: string; status: string; isSigned: boolean }[] = [];
  const site = await serveSite({
    '/hook': ({ body }, response) => {
      const { 'webhook-id': id, 'webhook-timestamp': time, 'webhook-signature': signature } = response.req.headers;
      const expected = createHmac('sha256', 'shared').update([id, time, body].join('.')).digest('base64');
      const { type, data } = JSON.parse(body);
      response.statusCode =
        calls.push({ type, status: data.status, isSigned: signature === `v1,${expected}` }) === 1 ? 503 : 204;
    },
  });
  const recipe = product.file([{ type: 'ask', question: 'Ready?' }]);
  const command = product.start(['run', '--recipe', recipe, '--id', 'hooked'], {
    STEADYHAND_WEBHOOK_URL: `${site.url}/hook`,
    STEADYHAND_WEBHOOK_SECRET: 'shared',
  });
  await expect.poll(() => calls.length).toBe(2);
  await product.cli(['answer', 'hooked', 'Yes']);
  expect((await command.finished).code).toBe(0);
  const waiting = { type: 'run.waiting', status: 'waiting', isSigned: true };
  expect(calls).toEqual([waiting, waiting, { type: 'run.ended', status: 'completed', isSigned: true }]);
});

test('a person signs in once, and later runs with that profile are signed in', async () => {
  const site = await serveLedger();
  const login = product.start(['login', 'ops', '--url', site.url, '--headless']);
  await expect.poll(() => login.stderr()).toContain('press Enter');
  const run = (await product.client()).run(/login-[\w-]+/.exec(login.stderr())?.[0] ?? '');
  await run.takeOver({ type: 'click', target: { role: 'button', name: 'Sign in' } });
  login.stdin.write('\n');
  expect((await login.finished).code).toBe(0);
  expect(statSync(join(product.home, 'profiles', 'ops.json')).mode & 0o077).toBe(0);

  const job = (profile?: string) =>
    product.file({
      task: 'File',
      url: `${site.url}/ledger`,
      profile,
      recipe: { version: 1, steps: [{ type: 'wait', ms: 0 }] },
    });
  await Promise.all([job('ops'), job('ops'), job()].map((file) => product.cli(['run', '-f', file])));
  expect(
    site
      .hits('/ledger')
      .slice(1)
      .map(({ cookie }) => cookie)
      .sort(),
  ).toEqual(['', 'session=ops', 'session=ops']);
});
