import { jsonrepair } from 'jsonrepair';
import { z } from 'zod';
import { UnusableReply } from './engine.js';

function repaired(json: string): unknown {
  const closers = (text: string): number => text.replaceAll(/[^\]}]/g, '').length;
  try {
    const mended = jsonrepair(json);
    // Closing what the model left open would act on half a reply.
    if (closers(mended) <= closers(json)) return JSON.parse(mended);
  } catch {}
  throw new UnusableReply('Its JSON is malformed or incomplete.');
}

function parseJson(text: string): unknown {
  try {
    return JSON.parse(text);
  } catch {
    // Models put fences and prose around JSON, and leave trailing commas in it.
    const body = /^[ \t]*```\w*[ \t]*\n([\s\S]*?)\n[ \t]*```/m.exec(text)?.[1] ?? text;
    const start = body.search(/\{|\[\s*\{/);
    const end = body.lastIndexOf(body[start] === '[' ? ']' : '}');
    if (start < 0 || end < start) throw new UnusableReply('It holds no JSON.');
    const json = body.slice(start, end + 1);
    return repaired(json);
  }
}

/** The JSON in a reply's text, checked against a schema. Throws `UnusableReply`. */
export function readJsonReply<Schema extends z.ZodType>(text: string, schema: Schema): z.infer<Schema> {
  const parsed = schema.safeParse(parseJson(text));
  if (!parsed.success) throw new UnusableReply(z.prettifyError(parsed.error).slice(0, 1000));
  return parsed.data;
}
