import { SENTINEL } from '../code-blocks.js';
import { UnusableReply } from '../engine.js';
import { dottedName, evaluate, evaluateCall, evaluateList, type Scope } from './expressions.js';
import { applyOperator } from './operators.js';
import { type Node, parseSource, splitAt, unsupported } from './syntax.js';
import { Budget, type Call, toItems, type Value } from './values.js';

const MAX_CALLS = 1000;
/** Follows the calls in the body of `with f():`, as `f.exit`. */
export const EXIT = '.exit';

interface Reading extends Scope {
  record(call: Call, node: Node): void;
}

function assign(targets: Node[], value: Value, scope: Scope): void {
  const [target] = targets;
  if (target && targets.length === 1) {
    if (target.kind === 'VariableName') scope.variables.set(target.text, value);
    else if (/^(Tuple|Array)Expression$/.test(target.kind)) unpack(target.children.slice(1, -1), value, scope);
    // These two set pyautogui's own pauses and its stop in the screen's corner. Neither applies here.
    else if (!/^pyautogui\.(PAUSE|FAILSAFE)$/.test(dottedName(target, scope))) throw unsupported(target);
  } else if (target && targets[1]?.kind === 'TypeDef') assign([target], value, scope);
  else unpack(targets, value, scope);
}

function unpack(targets: Node[], value: Value, scope: Scope): void {
  const groups = splitAt(targets, ',');
  const items = toItems(value, scope.budget);
  if (items.length !== groups.length)
    throw new UnusableReply(`${items.length} values cannot be unpacked into ${groups.length} names.`);
  for (const [index, [target, extra]] of groups.entries()) {
    if (extra) throw unsupported(extra);
    if (target) assign([target], items[index] ?? null, scope);
  }
}

/** An import loads nothing. It only says what a name stands for. */
function readImport({ children }: Node, { imports }: Scope): void {
  const join = (nodes: Node[] = []): string => nodes.map(({ text }) => text).join('');
  const keyword = children.findIndex(({ kind }) => kind === 'import');
  const module = join(children.slice(1, keyword));
  const names = children.slice(keyword + 1).filter(({ kind }) => kind !== '(' && kind !== ')');
  for (const group of splitAt(names, ',')) {
    const [path, alias] = splitAt(group, 'as');
    imports.set(join(alias ?? path), module ? `${module}.${join(path)}` : join(path));
  }
}

function readLoop(node: Node, reading: Reading): void {
  const [targets = [], source = []] = splitAt(node.children.slice(1, -1), 'in');
  const body = node.children.at(-1);
  if (!body || node.children.some(({ kind }) => kind === 'else' || kind === 'async')) throw unsupported(node);
  for (const item of toItems(evaluateList(source, reading), reading.budget)) {
    assign(targets, item, reading);
    readStatement(body, reading);
  }
}

function readWith(node: Node, reading: Reading): void {
  const body = node.children.at(-1);
  if (!body) throw unsupported(node);
  const entered = splitAt(node.children.slice(1, -1), ',').map(([manager, extra]) => {
    if (!manager || extra) throw unsupported(node);
    return evaluateCall(manager, reading);
  });
  for (const call of entered) reading.record(call, node);
  readStatement(body, reading);
  for (const call of entered.toReversed()) reading.record({ ...call, name: call.name + EXIT }, node);
}

function readExpression(node: Node, reading: Reading): void {
  const [expression, extra] = node.children;
  if (!expression || extra) throw unsupported(node);
  if (expression.kind === 'CallExpression') reading.record(evaluateCall(expression, reading), expression);
  // A sentinel that stands alone is reported like a call.
  else if (SENTINEL.test(expression.text))
    reading.record({ name: expression.text, args: [], keywords: new Map() }, expression);
  // A string that stands alone is a comment. Any other value would look like an action and do nothing.
  else if (expression.kind !== 'String') throw unsupported(node);
}

function readStatement(node: Node, reading: Reading): void {
  reading.budget.spend(1 + node.children.length);
  switch (node.kind) {
    case 'Script':
    case 'Body':
    case 'StatementGroup':
      for (const child of node.children) readStatement(child, reading);
      return;
    case ':':
    case ';':
    case 'PassStatement':
      return;
    case 'ImportStatement':
      return readImport(node, reading);
    case 'ForStatement':
      return readLoop(node, reading);
    case 'WithStatement':
      return readWith(node, reading);
    case 'ExpressionStatement':
      return readExpression(node, reading);
    case 'AssignStatement': {
      const sides = splitAt(node.children, 'AssignOp');
      const value = evaluateList(sides.pop() ?? [], reading);
      for (const targets of sides) assign(targets, value, reading);
      return;
    }
    case 'UpdateStatement': {
      const [target, operator, ...operand] = node.children;
      if (!target || operator?.kind !== 'UpdateOp') throw unsupported(node);
      const [left, right] = [evaluate(target, reading), evaluateList(operand, reading)];
      return assign([target], applyOperator(operator.text.slice(0, -1), left, right, reading.budget), reading);
    }
    default:
      throw unsupported(node);
  }
}

/** Code inside a list or a tag is often indented as a whole. */
function dedent(code: string): string {
  const indent = /^([ \t]*)[^\s#]/m.exec(code)?.[1] ?? '';
  return indent ? `\n${code}`.replaceAll(`\n${indent}`, '\n').slice(1) : code;
}

function commentFor(node: Node, comments: Node[], source: string): string | undefined {
  const lineOf = (comment: Node): string => source.slice(source.lastIndexOf('\n', comment.from) + 1, comment.from);
  const next = comments.find(({ from }) => from >= node.to);
  const comment =
    next && !source.slice(node.to, next.from).includes('\n')
      ? next
      : comments.findLast((above) => above.to <= node.from && lineOf(above).trim() === '');
  return comment?.text.replace(/^#+/, '').trim();
}

/**
 * The calls that a piece of Python would make, in order. Nothing is executed: variables, arithmetic and bounded loops
 * are worked out here, and anything else throws `UnusableReply` with the reason.
 */
export function readPython(code: string, variables: Iterable<[string, Value]> = []): Call[] {
  const source = dedent(code.replaceAll(/\r\n?/g, '\n'));
  const { script, comments } = parseSource(source);
  const calls: Call[] = [];
  const record = (call: Call, node: Node): void => {
    if (calls.push({ ...call, comment: commentFor(node, comments, source) }) > MAX_CALLS)
      throw new UnusableReply(`The code makes more than ${MAX_CALLS} calls. Take fewer steps at a time.`);
  };
  readStatement(script, { variables: new Map(variables), imports: new Map(), budget: new Budget(), record });
  return calls;
}
