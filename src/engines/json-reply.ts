import { jsonrepair } from 'jsonrepair';
import { z } from 'zod';
import { UnusableReply } from './engine.js';
import { splitThinking } from './thinking-tags.js';

/** Repair takes quadratic time on a long run of brackets. */
const MOST_BRACKETS_TO_REPAIR = 1000;

/** Models write a number where text is meant. A long one has lost its last digits by the time it is parsed. */
export const textSchema = z
  .union([z.string(), z.number()])
  .refine((value) => typeof value === 'string' || Math.abs(value) <= Number.MAX_SAFE_INTEGER, 'Put it in quotes')
  .transform(String);

function strictly(text: string): unknown {
  try {
    return JSON.parse(text);
  } catch {
    return undefined;
  }
}

function repaired(json: string): unknown {
  const brackets = (text: string): number => text.replaceAll(/[^[\]{}]/g, '').length;
  try {
    const mended = brackets(json) <= MOST_BRACKETS_TO_REPAIR ? jsonrepair(json) : '';
    // Closing what the model left open would act on half a reply.
    if (brackets(mended) <= brackets(json)) return JSON.parse(mended);
  } catch {}
  throw new UnusableReply('Its JSON is malformed or incomplete.');
}

/** Models put fences and prose around JSON, and leave trailing commas in it. */
function leniently(text: string): unknown {
  const body = /^[ \t]*```\w*[ \t]*\n([\s\S]*?)\n[ \t]*```/m.exec(text)?.[1] ?? text;
  const start = body.search(/\{|\[\s*\{/);
  const end = body.lastIndexOf(body[start] === '[' ? ']' : '}');
  if (start < 0 || end < start) throw new UnusableReply('It holds no JSON.');
  const json = body.slice(start, end + 1);
  return strictly(json) ?? repaired(json);
}

/** The JSON in a reply's text, checked against a schema. Throws `UnusableReply`. */
export function readJsonReply<Schema extends z.ZodType>(text: string, schema: Schema): z.infer<Schema> {
  const parsed = schema.safeParse(strictly(text) ?? leniently(splitThinking(text).rest));
  if (!parsed.success) throw new UnusableReply(z.prettifyError(parsed.error).slice(0, 1000));
  return parsed.data;
}
