import type { ComponentChildren, VNode } from 'preact';
import { messageOf } from '../../contract/errors.js';
import type { RunSummary } from '../../contract/run.js';
import { post, runPath } from './api.js';
import { useAttempt, useTitle } from './hooks.js';
import { Problem } from './parts.js';

/** Filled in by the bundler. */
declare const CHOICES: { engines: string[]; platforms: string[] };

function moreFields(text: string): object {
  try {
    const fields: unknown = JSON.parse(text);
    if (fields instanceof Object && !Array.isArray(fields)) return fields;
  } catch (error) {
    throw new Error(`More fields: this is not JSON. ${messageOf(error)}`);
  }
  throw new Error('More fields: write one JSON object.');
}

function jobOf(form: FormData): object {
  const text = (name: string): string | undefined => {
    const value = form.get(name);
    return (typeof value === 'string' && value.trim()) || undefined;
  };
  const list = (name: string): string[] | undefined =>
    text(name)
      ?.split(/\s*,\s*/)
      .filter(Boolean);
  return {
    ...Object.fromEntries(['task', 'url', 'model', 'platform', 'engine'].map((name) => [name, text(name)])),
    allow: list('allow'),
    approve: form.has('approveAll') ? 'all' : list('approve')?.map((name) => ({ name })),
    record: form.has('record'),
    limits: { steps: Number(text('steps')) || undefined },
    ...moreFields(text('more') ?? '{}'),
  };
}

function Field({ label, wide, children }: { label: string; wide?: boolean; children: ComponentChildren }): VNode {
  return (
    <label class={wide ? 'field wide' : 'field'}>
      <span>{label}</span>
      {children}
    </label>
  );
}

export function NewRunPage(): VNode {
  const { isBusy, problem, attempt } = useAttempt();
  useTitle('New run');
  async function start(form: HTMLFormElement): Promise<void> {
    location.hash = runPath((await post<RunSummary>('/runs', jobOf(new FormData(form)))).id);
  }
  const options = (names: string[]): VNode[] => names.map((name) => <option key={name}>{name}</option>);
  return (
    <main class="page narrow">
      <header>
        <h1>New run</h1>
      </header>
      <form
        class="job"
        onSubmit={(event) => {
          event.preventDefault();
          attempt(() => start(event.currentTarget));
        }}
      >
        <Field label="Task" wide>
          <textarea name="task" rows={4} required autofocus placeholder="Download invoice 42 and report its total." />
        </Field>
        <Field label="Start at" wide>
          <input name="url" inputMode="url" placeholder="https://portal.example/login" />
        </Field>
        <Field label="Model">
          <input name="model" placeholder="provider/name, or the worker's default" />
        </Field>
        <Field label="Most steps">
          <input name="steps" type="number" min={1} placeholder="50" />
        </Field>
        <Field label="Platform">
          <select name="platform">{options(CHOICES.platforms)}</select>
        </Field>
        <Field label="Engine">
          <select name="engine">{options(CHOICES.engines)}</select>
        </Field>
        <Field label="Stay on these sites">
          <input name="allow" placeholder="portal.example, *.sso.example" />
        </Field>
        <Field label="Ask me before using">
          <input name="approve" placeholder="Pay*, Delete*" />
        </Field>
        <label class="check">
          <input type="checkbox" name="record" /> Record a video
        </label>
        <label class="check">
          <input type="checkbox" name="approveAll" /> Ask me before every action
        </label>
        <details class="wide">
          <summary>More fields</summary>
          <textarea
            class="code"
            name="more"
            rows={5}
            aria-label="More fields, as JSON"
            placeholder={'{ "id": "inv-42", "check": { "text": "Paid" } }'}
          />
        </details>
        <div class="wide">
          <Problem text={problem} />
          <button type="submit" class="primary" disabled={isBusy}>
            Start
          </button>
        </div>
      </form>
    </main>
  );
}
