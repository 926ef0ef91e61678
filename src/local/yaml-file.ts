import { readFile, stat } from 'node:fs/promises';
import { type Document, isMap, isNode, isScalar, LineCounter, parseDocument } from 'yaml';
import type { z } from 'zod';
import { messageOf, UsageError } from '../contract/errors.js';
import { issuesOf, mistakesIn } from '../contract/mistakes.js';
import { hasCode } from './errno.js';
import { userText } from './user-text.js';

const MOST_BYTES = 2_000_000;

/** A file that the user named. The error says which, and what it was for. */
export async function readUserFile(path: string, what: string, mostBytes = MOST_BYTES): Promise<Buffer> {
  try {
    if ((await stat(path)).size > mostBytes) throw new Error(`it is larger than ${mostBytes / 1e6} MB`);
    return await readFile(path);
  } catch (error) {
    throw new UsageError(
      `Cannot read the ${what} ${path}: ${hasCode(error, 'ENOENT') ? 'there is no such file' : messageOf(error)}.`,
    );
  }
}

/** A YAML or JSON file whose mistakes are reported by file, line and field. No message quotes the file's text. */
export class YamlFile {
  private constructor(
    readonly path: string,
    private readonly document: Document,
    private readonly lines: LineCounter,
  ) {}

  static async read(path: string, what: string): Promise<YamlFile> {
    const lineCounter = new LineCounter();
    const text = userText(await readUserFile(path, what), path).replaceAll(/\r\n?/g, '\n');
    const document = parseDocument(text, { lineCounter, prettyErrors: false, logLevel: 'error' });
    const [error] = document.errors;
    if (error) {
      const { line } = lineCounter.linePos(error.pos[0]);
      const isPasted = text.split('\n')[line - 1]?.includes('\u00a0');
      const hint = isPasted ? '. The line holds a no-break space: type a plain one in its place.' : '';
      throw new UsageError(`${path}:${line}: ${error.message}${hint}`);
    }
    return new YamlFile(path, document, lineCounter);
  }

  value(): unknown {
    try {
      return this.document.toJS() ?? {};
    } catch (error) {
      throw new UsageError(`${this.path}: ${messageOf(error)}`);
    }
  }

  /** Has a number or a truth value read as the text that was typed: 0042 stays 0042, and 1.0 stays 1.0. */
  keepAsText(path: PropertyKey[]): boolean {
    const node = this.document.getIn(path, true);
    if (!isScalar(node) || node.value === null || typeof node.value === 'string') return false;
    node.value = node.source;
    return true;
  }

  /** `adapt` turns what the file holds into what is checked. */
  parse<Schema extends z.ZodType>(schema: Schema, adapt = (value: unknown): unknown => value): z.infer<Schema> {
    const value = adapt(this.value());
    const parsed = schema.safeParse(value);
    if (parsed.success) return parsed.data;
    const wantsText = issuesOf(parsed.error).filter((issue) =>
      issue.code === 'invalid_type'
        ? issue.expected === 'string'
        : issue.code === 'invalid_value' && typeof issue.values[0] === 'string',
    );
    if (wantsText.filter(({ path }) => this.keepAsText(path)).length > 0) return this.parse(schema, adapt);
    const mistakes = mistakesIn(schema, value, parsed.error).slice(0, 10);
    throw new UsageError(
      mistakes.map(({ path, message }) => `${this.path}:${this.lineOf(path)}: ${message}`).join('\n'),
    );
  }

  private lineOf(path: PropertyKey[]): number {
    if (path.length === 0) return 1;
    const parent = this.document.getIn(path.slice(0, -1), true);
    const key = isMap(parent)
      ? parent.items.find((pair) => isScalar(pair.key) && pair.key.value === path.at(-1))?.key
      : undefined;
    const node = key ?? this.document.getIn(path, true);
    return isNode(node) && node.range ? this.lines.linePos(node.range[0]).line : this.lineOf(path.slice(0, -1));
  }
}
