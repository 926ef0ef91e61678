import type { Action } from './action.js';
import { UsageError } from './errors.js';
import type { Job } from './job.js';

export const SECRET = /\{\{\s*secret:([\w.-]+)\s*\}\}/g;
/** In a recipe's `type` step, stands for the answer to the latest `ask` step. */
export const LAST_ANSWER = '{{run:answer}}';
const INPUT = /\{\{\s*([^{}:\s](?:[^{}:]*[^{}:\s])?)\s*\}\}/g;

type Templated = Pick<Job, 'task' | 'url' | 'check' | 'recipe' | 'platform'>;

/** The same value with each string changed. `key` is the name of the field that holds the string. */
export function mapStrings<T>(value: T, change: (text: string, key: string) => string): T {
  const visit = (item: unknown, key: string): unknown => {
    if (typeof item === 'string') return change(item, key);
    if (Array.isArray(item)) return item.map((entry) => visit(entry, key));
    if (typeof item !== 'object' || item === null || item instanceof Uint8Array) return item;
    return Object.fromEntries(Object.entries(item).map(([name, entry]) => [name, visit(entry, name)]));
  };
  return visit(value, '') as T;
}

function namesIn(value: unknown, pattern: RegExp): string[] {
  const names: string[] = [];
  mapStrings(value, (text) => {
    for (const [, name = ''] of text.matchAll(pattern)) names.push(name);
    return text;
  });
  return names;
}

/** The only secrets that a job may type: those that its own text names, before any input is filled in. */
export function secretsNamed(job: Templated): string[] {
  return [...new Set(namesIn([job.task, job.recipe?.steps, job.platform], SECRET))];
}

export function inputsNamed(job: Templated): string[] {
  return [...new Set(namesIn([job.task, job.url, { ...job.check, script: '' }, job.recipe], INPUT))];
}

export function nameSameSecrets(a: string, b: string): boolean {
  return namesIn(a, SECRET).join() === namesIn(b, SECRET).join();
}

/** A value stays one value: it is escaped in a URL, unless it is the URL's start, and is no pattern in a target's name. */
function fillText(text: string, inputs: Job['inputs'], key: string): string {
  const filled = text.replaceAll(INPUT, (_, name: string, offset: number) => {
    const value = Object.hasOwn(inputs, name) ? inputs[name] : undefined;
    if (value === undefined) throw new UsageError(`The job uses {{${name}}}, but has no input of that name.`);
    if (key === 'name') return value.replaceAll('*', '\\*');
    return key === 'url' && offset > 0 ? encodeURIComponent(value) : value;
  });
  if (!nameSameSecrets(filled, text)) {
    throw new UsageError('An input may not name a secret: only the text of the job itself can.');
  }
  if (filled.split(LAST_ANSWER).length !== text.split(LAST_ANSWER).length)
    throw new UsageError(`An input may not hold ${LAST_ANSWER}: only a recipe itself can.`);
  return filled;
}

/** A line break or a tab that an input brings is text, and must not be pressed as Enter or Tab. */
function markBreaks(filled: Action, written: Action | undefined): Action {
  if (filled.type !== 'type' || written?.type !== 'type') return filled;
  const lines = ({ text }: { text: string }): number => text.split(/[\r\n\t]/).length;
  return lines(filled) > lines(written) ? { ...filled, multiline: true } : filled;
}

/** The job with `{{name}}` filled in. Scripts are left alone, since a value there would become code. */
export function fillInputs(job: Job): Job {
  const { task, url, check, recipe } = job;
  const filled = mapStrings({ task, url, check, recipe }, (text, key) =>
    key === 'script' ? text : fillText(text, job.inputs, key),
  );
  if (filled.recipe)
    filled.recipe.steps = filled.recipe.steps.map((step, index) => markBreaks(step, recipe?.steps[index]));
  return { ...job, ...filled };
}

/** The task as people read it. Unlike `fillInputs` it never throws, so a run that was refused can be listed. */
export function shownTask({ task, inputs }: Job): string {
  return task.replaceAll(
    INPUT,
    (placeholder, name: string) => (Object.hasOwn(inputs, name) && inputs[name]) || placeholder,
  );
}
