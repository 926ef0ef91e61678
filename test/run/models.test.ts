import { expect, test } from 'vitest';
import { useWorkers } from '../support/in-process.js';
import { click, DONE, inOrder, isSecondLook, reply, serveSite, type } from '../support/site.js';

const { finish } = useWorkers();

const FORM = `<label>Name <input id="who"></label><button onclick="fetch('/save', {method: 'POST', body: who.value})">Save</button><a href="/next">Next</a>`;
const form = () => serveSite({ '/': FORM, '/save': '', '/next': '<h1>Next page</h1>' });
const busy = (seconds: number) => ({
  status: 429,
  headers: { 'retry-after': String(seconds) },
  body: { error: { message: 'Slow down', code: 'rate_limit_exceeded' } },
});

test.each(['openai/gpt-6-sol', 'anthropic/claude-sonnet-5-5'])(
  '%s fills a form in one step, and a second look confirms it',
  async (model) => {
    const site = await form();
    const script = inOrder(
      (request) => reply(type(request, 'Name', 'Größe, "É"'), click(request, 'Save')),
      () => reply(DONE),
    );
    const { result, steps, requests, run } = await finish({ task: 'Save a name', url: site.url, model }, script);
    expect(result).toMatchObject({ status: 'completed', answer: 'Finished.', steps: 2, usage: { modelCalls: 3 } });
    expect(result.usage.usd).toBeGreaterThan(0);
    expect(site.hits('/save').map(({ body }) => body)).toEqual(['Größe, "É"']);
    expect(requests[1].lastUserText).toContain('click button "Save" -> ok');
    expect(requests[1].lastUserText.match(/\[ref=/g)).toHaveLength(3);
    expect(requests.map(({ images }) => images.length)).toEqual([1, 1, 1]);
    expect(steps.map((step) => [step.model, step.calls.map(({ purpose }) => purpose)])).toEqual([
      [model, ['turn']],
      [model, ['turn', 'second-look']],
    ]);
    expect(new TextDecoder().decode(await run.blob(steps[1].reply ?? ''))).toContain('Finished.');
  },
);

test('a batch stops at a navigation, and the done behind it is void', async () => {
  const site = await form();
  const script = inOrder(
    (request) => reply(click(request, 'Next', 'link'), click(request, 'Save'), DONE),
    () => reply({ type: 'fail', reason: 'Lost.' }),
  );
  const { result, steps, requests } = await finish({ task: 't', url: site.url }, script);
  expect(steps[0].actions.map(({ outcome }) => outcome)).toEqual(['ok', 'skipped', 'skipped']);
  expect(requests[1].lastUserText).toContain('done "Finished." -> skipped');
  expect(result).toMatchObject({ status: 'failed', reason: 'Lost.' });
  expect(site.hits('/save')).toEqual([]);
});

test('a failed or unsupported action goes back to the model', async () => {
  const site = await form();
  const script = inOrder(
    (request) => reply({ type: 'click', ref: 'e999' }, click(request, 'Save')),
    () => reply({ type: 'home' }),
    () => reply(DONE),
  );
  const { steps, requests } = await finish({ task: 't', url: site.url }, script);
  expect(steps[0].actions.map(({ outcome }) => outcome)).toEqual(['failed', 'skipped']);
  expect(requests[2].lastUserText).toContain('This device has no home action');
  expect(requests[0].system).not.toContain('- home');
});

test('a second look that disagrees sends the agent back, a bounded number of times', async () => {
  const site = await form();
  const { result, requests } = await finish({ task: 't', url: site.url }, (request) =>
    isSecondLook(request) ? '{"achieved": false, "reason": "Nothing was saved."}' : reply(DONE),
  );
  expect(requests[2].lastUserText).toContain('Nothing was saved.');
  expect(result).toMatchObject({ status: 'failed', steps: 3, reason: expect.stringContaining('Nothing was saved.') });
});

test('a 429 is waited out for as long as it says, and costs no step', async () => {
  const site = await form();
  const times: number[] = [];
  const { result, steps } = await finish({ task: 't', url: site.url, verify: false }, () =>
    times.push(Date.now()) === 1 ? busy(2) : reply(DONE),
  );
  expect(result).toMatchObject({ status: 'completed', steps: 1, usage: { modelCalls: 1 } });
  expect(times).toHaveLength(2);
  expect(times[1] - times[0]).toBeGreaterThanOrEqual(1990);
  expect(steps[0].calls[0].attempts).toBe(2);
});

test('a bad key ends the run at once, naming the cause', async () => {
  const site = await form();
  const { result, requests } = await finish({ task: 't', url: site.url }, () => ({
    status: 401,
    body: { error: { message: 'Incorrect API key provided' } },
  }));
  expect(result).toMatchObject({ status: 'error', steps: 0, reason: expect.stringContaining('OPENAI_API_KEY') });
  expect(requests).toHaveLength(1);
});

test('a failing server is tried within the bounds of the model', async () => {
  const site = await form();
  const model = { provider: 'openai', name: 'gpt-6-sol', retry: { attempts: 2 } } as const;
  const { result, requests } = await finish({ task: 't', url: site.url, model }, () => ({
    status: 500,
    body: { error: { message: 'Broken' } },
  }));
  expect(result).toMatchObject({ status: 'error', reason: expect.stringContaining('Broken') });
  expect(requests).toHaveLength(2);
});

test('an unusable reply is asked again with the reason, paid for, and costs no step', async () => {
  const site = await form();
  const cutOff = () => ({ text: '{"actions": [{"type": "done"}]', stop: 'cut-off' as const });
  const { result, steps, requests } = await finish(
    { task: 't', url: site.url, verify: false },
    inOrder(
      () => 'I would click Save.',
      cutOff,
      () => reply(DONE),
    ),
  );
  expect(result).toMatchObject({ status: 'completed', steps: 1, usage: { modelCalls: 3 } });
  expect(requests[1].lastUserText).toContain('holds no JSON');
  expect(steps[0].calls.map(({ problem }) => problem)).toEqual([
    expect.stringContaining('no JSON'),
    expect.stringContaining('cut off'),
    undefined,
  ]);
});

test('nonsense ends the run after three replies, and nothing is sent to anyone else', async () => {
  const site = await form();
  const { result, requests } = await finish({ task: 't', url: site.url }, () => 'Hmm.');
  expect(result).toMatchObject({ status: 'error', steps: 0, usage: { modelCalls: 3 } });
  expect(requests.map(({ model }) => model)).toEqual(['gpt-6-sol', 'gpt-6-sol', 'gpt-6-sol']);
});

test('fallbacks take over in turn with the history, across vendors and engines, and each step names its model', async () => {
  const site = await form();
  const fallback = ['gemini/babbler', { model: 'anthropic/claude-sonnet-5-5', engine: 'anthropic-cua' }];
  const { result, steps, requests } = await finish({ task: 't', url: site.url, fallback }, (request) => {
    if (request.index === 0) return reply(click(request, 'Save'));
    if (request.model === 'gpt-6-sol')
      return { status: 404, body: { error: { message: 'No such model', code: 'model_not_found' } } };
    return request.model === 'babbler' ? 'Hmm.' : 'DONE: Saved.';
  });
  expect(result.status).toBe('completed');
  expect(steps.map(({ model, engine }) => `${model} ${engine}`)).toEqual([
    'openai/gpt-6-sol dom',
    'anthropic/claude-sonnet-5-5 anthropic-cua',
  ]);
  expect(steps[1].notes).toEqual([
    expect.stringContaining('No such model'),
    expect.stringContaining('unusable replies'),
  ]);
  expect(requests.at(-1)?.text).toContain('click button "Save" -> ok');
  expect(Object.keys(result.models)).toHaveLength(3);
  expect(result.usage.usd).toBeNull();
});

test('a full context window starts the transcript over from the log', async () => {
  const site = await form();
  const job = { task: 't', url: site.url, engine: 'osworld' };
  const { result, requests } = await finish(job, ({ index }) => {
    if (index === 2) return { status: 400, body: { error: { message: 'Too long', code: 'context_length_exceeded' } } };
    return index < 2 ? `\`\`\`python\npyautogui.click(${500 + index}, 500)\n\`\`\`` : 'DONE';
  });
  expect(result).toMatchObject({ status: 'completed', steps: 3 });
  expect(requests.map(({ images }) => images.length)).toEqual([1, 2, 3, 1]);
  expect(requests[3].text).toContain('(501, 500)');
});

test('a job on the shared queue cannot send a key to an endpoint of its own', async () => {
  const site = await serveSite({});
  const model = { provider: 'openai', name: 'gpt-6-sol', baseUrl: `${site.url}/v1` } as const;
  const { result } = await finish({ task: 't', model }, () => reply(DONE));
  expect(result).toMatchObject({ status: 'error', reason: expect.stringContaining('OPENAI_BASE_URL') });
  expect(site.hits('/v1/chat/completions')).toEqual([]);
});

test('a start page that cannot be loaded ends the run with the cause, before any model call', async () => {
  const site = await serveSite({ '/': (_, response) => void response.destroy() });
  const { result } = await finish({ task: 't', url: site.url }, () => reply(DONE));
  expect(result).toMatchObject({
    status: 'error',
    reason: expect.stringContaining(site.host),
    usage: { modelCalls: 0 },
  });
});
