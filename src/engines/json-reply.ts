import { jsonrepair } from 'jsonrepair';
import { z } from 'zod';
import { UnusableReply } from './engine.js';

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
    try {
      return JSON.parse(jsonrepair(json));
    } catch {
      throw new UnusableReply('Its JSON is malformed.');
    }
  }
}

/** The JSON in a reply's text, checked against a schema. Throws `UnusableReply`. */
export function readJsonReply<Schema extends z.ZodType>(text: string, schema: Schema): z.infer<Schema> {
  const parsed = schema.safeParse(parseJson(text));
  if (!parsed.success) throw new UnusableReply(z.prettifyError(parsed.error).slice(0, 1000));
  return parsed.data;
}
