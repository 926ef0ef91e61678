import type { SyntaxNode } from '@lezer/common';
import { parser } from '@lezer/python';
import { clip } from '../../contract/describe.js';
import { UnusableReply } from '../engine.js';

const MAX_SOURCE = 200_000;
const MAX_DEPTH = 100;

/** A node of the syntax tree. Comments are set apart, since they can stand between any two children. */
export interface Node {
  kind: string;
  text: string;
  from: number;
  to: number;
  children: Node[];
}

export function unsupported(node: Node): UnusableReply {
  const what = node.kind.replaceAll(/(?<=[a-z])(?=[A-Z])/g, ' ').toLowerCase();
  return new UnusableReply(
    `This ${what} is not supported: ${clip(node.text, 80)}\n` +
      'The code is read, not run. Use calls, variables, arithmetic, tuples and short for loops.',
  );
}

/** The runs of nodes between separators, without empty ones. */
export function splitAt(nodes: Node[], separator: string): Node[][] {
  const groups: Node[][] = [[]];
  for (const node of nodes) {
    if (node.kind === separator) groups.push([]);
    else groups.at(-1)?.push(node);
  }
  return groups.filter((group) => group.length > 0);
}

/** Stops at the first error: Lezer's recovery would guess at what was meant, and is slow on noise. */
const strictParser = parser.configure({ strict: true });

function syntaxError(source: string, error: unknown): UnusableReply {
  const position = Number(/\d+/.exec(String(error))?.[0] ?? 0);
  const lines = source.slice(0, position).split('\n').length;
  const line = source.split('\n')[lines - 1] ?? '';
  return new UnusableReply(`Line ${lines} is not valid Python: ${clip(line.trim(), 120)}`);
}

export function parseSource(source: string): { script: Node; comments: Node[] } {
  if (source.length > MAX_SOURCE) throw new UnusableReply(`The code is longer than ${MAX_SOURCE} characters.`);
  const comments: Node[] = [];
  const convert = (syntax: SyntaxNode, depth: number): Node => {
    if (depth > MAX_DEPTH) throw new UnusableReply('The code is nested too deeply.');
    const children: Node[] = [];
    for (let child = syntax.firstChild; child; child = child.nextSibling)
      (child.name === 'Comment' ? comments : children).push(convert(child, depth + 1));
    return {
      kind: syntax.name,
      text: source.slice(syntax.from, syntax.to),
      from: syntax.from,
      to: syntax.to,
      children,
    };
  };
  let top: SyntaxNode;
  try {
    top = strictParser.parse(source).topNode;
  } catch (error) {
    throw syntaxError(source, error);
  }
  return { script: convert(top, 0), comments };
}
