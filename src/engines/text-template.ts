/** The names under which the templates of the systems that we read ask for the task. */
const TASK_NAMES = ['task', 'instruction', 'objective', 'task_instruction'];
const FIELD = /\{\{|\}\}|\{(\w+)\}/g;

export function taskValues(task: string): Record<string, string> {
  return Object.fromEntries(TASK_NAMES.map((name) => [name, task]));
}

export function placeholdersIn(template: string): string[] {
  return [...template.matchAll(FIELD)].flatMap(([, name]) => name ?? []);
}

export function holdsTask(template: string): boolean {
  return placeholdersIn(template).some((name) => TASK_NAMES.includes(name));
}

/**
 * Fills `{name}` in one pass, so that a value is never read as a template. As in Python's `str.format`, a doubled brace
 * is one brace, but only in a template that is written that way: one with a placeholder and no stray brace.
 */
export function fillTemplate(template: string, values: Record<string, string>): string {
  const isFormat = placeholdersIn(template).length > 0 && !/[{}]/.test(template.replaceAll(FIELD, ''));
  return template.replaceAll(FIELD, (field, name: string | undefined) => {
    if (name === undefined) return isFormat ? field.slice(1) : field;
    return (Object.hasOwn(values, name) ? values[name] : undefined) ?? field;
  });
}

/** A user's template with the task in its place, or after it if the template has no place for one. */
export function withTask(template: string, task: string, values: Record<string, string> = {}): string {
  const filled = fillTemplate(template, { ...values, ...taskValues(task) });
  return holdsTask(template) ? filled : `${filled}\n\nTask: ${task}`;
}
