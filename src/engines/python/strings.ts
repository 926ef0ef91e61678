import { UnusableReply } from '../engine.js';
import { type Node, unsupported } from './syntax.js';
import { type Budget, toInteger, toNumber, toText, type Value } from './values.js';

const ESCAPES: Record<string, string> = {
  '\n': '',
  '\\': '\\',
  "'": "'",
  '"': '"',
  a: '\x07',
  b: '\b',
  f: '\f',
  n: '\n',
  r: '\r',
  t: '\t',
  v: '\v',
};

function decodeEscapes(text: string): string {
  return text.replaceAll(/\\(x[\da-fA-F]{2}|u[\da-fA-F]{4}|U[\da-fA-F]{8}|[0-7]{1,3}|.)/gs, (whole, escape: string) => {
    if (/^[xuUN]$/.test(escape))
      throw new UnusableReply(`A string has the bad escape ${whole}. Write a backslash as \\\\.`);
    if (!/^[xuU0-7]/.test(escape)) return ESCAPES[escape] ?? whole;
    const code = /^\d/.test(escape) ? Number.parseInt(escape, 8) : Number.parseInt(escape.slice(1), 16);
    if (code > 0x10_ff_ff) throw new UnusableReply(`${whole} is no character.`);
    return String.fromCodePoint(code);
  });
}

/** `{value}`, `{value:03d}` or `{value:.2f}` in an f-string. */
function formatField(field: Node, evaluate: (node: Node) => Value): string {
  const [expression, format, ...more] = field.children.slice(1, -1);
  if (!expression || more.length > 0) throw unsupported(field);
  const value = evaluate(expression);
  if (!format) return toText(value);
  const [spec, width, decimals] = /^:(?:0(\d)d?|d|\.(\d)f)$/.exec(format.text) ?? [];
  if (!spec) throw unsupported(field);
  if (decimals) return toNumber(value).toFixed(Number(decimals));
  const sign = toInteger(value) < 0 ? '-' : '';
  return sign + String(Math.abs(toInteger(value))).padStart(Number(width ?? 0) - sign.length, '0');
}

/** The value of a string literal, raw or formatted. */
export function readString(node: Node, evaluate: (node: Node) => Value, budget: Budget): string {
  const [opening = '', prefix = '', quote = ''] = /^([a-z]*)('''|"""|'|")/i.exec(node.text) ?? [];
  if (!/^[rfu]*$/i.test(prefix)) throw unsupported(node);
  const literal = (from: number, to: number): string => {
    const written = node.text.slice(from, to);
    const text = /f/i.test(prefix) ? written.replaceAll(/([{}])\1/g, '$1') : written;
    return /r/i.test(prefix) ? text : decodeEscapes(text);
  };
  let text = '';
  let position = opening.length;
  for (const field of node.children.filter(({ kind }) => kind === 'FormatReplacement')) {
    text += literal(position, field.from - node.from) + formatField(field, evaluate);
    budget.text(text.length);
    position = field.to - node.from;
  }
  text += literal(position, node.text.length - quote.length);
  budget.text(text.length);
  return text;
}
