import { closest, distance } from 'fastest-levenshtein';
import type { z } from 'zod';
import { UsageError } from './errors.js';
import { toJsonSchema } from './shorthand.js';

type JsonSchema = z.core.JSONSchema._JSONSchema;
type Path = PropertyKey[];

interface Mistake {
  path: Path;
  /** Names the field, what is wrong with it, and the nearest valid name. */
  message: string;
}

export function valueAt(value: unknown, path: Path): unknown {
  return path.reduce((inner, key) => (inner instanceof Object ? Reflect.get(inner, key) : undefined), value);
}

function alternatives(schema: JsonSchema | JsonSchema[] | undefined): z.core.JSONSchema.JSONSchema[] {
  if (typeof schema !== 'object') return [];
  return Array.isArray(schema) ? schema.flatMap(alternatives) : [schema, ...alternatives(schema.anyOf ?? schema.oneOf)];
}

/** The schemas that could apply at a path, leaving out those whose `name` or `type` is not the one written. */
function schemasAt(root: JsonSchema, value: unknown, path: Path): z.core.JSONSchema.JSONSchema[] {
  let schemas = alternatives(root);
  for (const [depth, key] of path.entries()) {
    schemas = schemas.flatMap((schema) =>
      alternatives(
        typeof key === 'number' ? schema.items : (schema.properties?.[String(key)] ?? schema.additionalProperties),
      ),
    );
    const written = valueAt(value, path.slice(0, depth + 1));
    const tagged = schemas.filter(({ properties = {} }) =>
      Object.entries(properties).some(
        ([name, field]) =>
          typeof field === 'object' && field.const !== undefined && field.const === valueAt(written, [name]),
      ),
    );
    if (tagged.length > 0) schemas = tagged;
  }
  return schemas;
}

function suggest(written: string, valid: string[]): string {
  const names = [...new Set(valid)];
  if (names.length === 0) return '';
  const nearest = closest(written.toLowerCase(), names);
  const isNear = distance(written.toLowerCase(), nearest.toLowerCase()) <= Math.max(2, written.length / 2);
  return isNear ? ` Did you mean "${nearest}"?` : ` Valid here: ${names.join(', ')}.`;
}

/** Of a union's branches, the one that the value came closest to. */
function unwrap(issue: z.core.$ZodIssue): z.core.$ZodIssue[] {
  if (issue.code !== 'invalid_union') return [issue];
  const [best] = issue.errors
    .filter((branch) => branch.some(({ path, code }) => path.length > 0 || code === 'unrecognized_keys'))
    .sort((a, b) => a.length - b.length);
  return best?.flatMap((inner) => unwrap({ ...inner, path: [...issue.path, ...inner.path] })) ?? [issue];
}

export function issuesOf(error: z.ZodError): z.core.$ZodIssue[] {
  return error.issues.flatMap(unwrap);
}

/** A failed parse of `value`, in words for whoever wrote it. */
export function mistakesIn(schema: z.ZodType, value: unknown, error: z.ZodError): Mistake[] {
  const root = toJsonSchema(schema);
  const at = (path: Path, message: string): Mistake => ({
    path,
    message: `${path.length > 0 ? `${path.join('.')}: ` : ''}${message}`,
  });
  return issuesOf(error).flatMap((issue) => {
    const { path } = issue;
    const schemas = schemasAt(root, value, path);
    if (issue.code === 'unrecognized_keys') {
      const fields = schemas.flatMap(({ properties }) => Object.keys(properties ?? {}));
      return issue.keys.map((key) => at([...path, key], `There is no such field.${suggest(key, fields)}`));
    }
    // In a short form, the string stands for the mapping's first field.
    const parent = valueAt(value, path.slice(0, -1));
    const written = typeof parent === 'string' ? parent.split('/')[0] : valueAt(value, path);
    const where = typeof parent === 'string' ? path.slice(0, -1) : path;
    const choices = schemas.flatMap((choice) => choice.enum ?? choice.const ?? []).map(String);
    if (typeof written === 'string' && choices.includes(written) && /^\d+$/.test(written))
      return at(where, `Write ${written} without quotes.`);
    if (choices.length > 0 && typeof written === 'string')
      return at(where, `"${written}" is not known.${suggest(written, choices)}`);
    return at(where, written === undefined && issue.code === 'invalid_type' ? 'It is required.' : issue.message);
  });
}

/** The value as the schema reads it. Throws `UsageError` with its first mistakes. */
export function parseInput<Schema extends z.ZodType>(schema: Schema, value: unknown): z.infer<Schema> {
  const parsed = schema.safeParse(value);
  if (parsed.success) return parsed.data;
  const mistakes = mistakesIn(schema, value, parsed.error).slice(0, 20);
  throw new UsageError(mistakes.map(({ message }) => message).join('\n'));
}
