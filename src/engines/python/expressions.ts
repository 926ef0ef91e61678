import { UnusableReply } from '../engine.js';
import { applyOperator, BUILT_INS } from './operators.js';
import { readString } from './strings.js';
import { type Node, splitAt, unsupported } from './syntax.js';
import { type Budget, type Call, toInteger, toItems, toNumber, type Value } from './values.js';

export interface Scope {
  /** Also holds the result of a function with no arguments, under a name such as `pyautogui.size()`. */
  variables: Map<string, Value>;
  /** What each imported name stands for. */
  imports: Map<string, string>;
  budget: Budget;
}

/** The full name of `a` or `a.b.c`. */
export function dottedName(node: Node, scope: Scope): string {
  if (node.kind === 'VariableName') return scope.imports.get(node.text) ?? node.text;
  const [owner, dot, property] = node.children;
  if (node.kind !== 'MemberExpression' || !owner || dot?.kind !== '.' || !property) throw unsupported(node);
  return `${dottedName(owner, scope)}.${property.text}`;
}

/** The values of a comma-separated list, in which `*` spreads one. */
function evaluateItems(groups: Node[][], scope: Scope): Value[] {
  return groups.flatMap(([first, second]) => {
    if (!first) return [];
    if (!second) return [evaluate(first, scope)];
    if (first.kind !== '*') throw unsupported(second);
    return toItems(evaluate(second, scope), scope.budget);
  });
}

/** One expression, or a tuple written without brackets. */
export function evaluateList(nodes: Node[], scope: Scope): Value {
  const [first] = nodes;
  return first && nodes.length === 1 ? evaluate(first, scope) : evaluateItems(splitAt(nodes, ','), scope);
}

export function evaluateCall(node: Node, scope: Scope): Call {
  const [callee, argumentList] = node.children;
  if (node.kind !== 'CallExpression' || !callee || !argumentList) throw unsupported(node);
  const name = dottedName(callee, scope);
  const positional: Node[][] = [];
  const keywords = new Map<string, Value>();
  for (const group of splitAt(argumentList.children.slice(1, -1), ',')) {
    const [keyword, operator, value] = group;
    if (!keyword || operator?.text !== '=' || !value) positional.push(group);
    else if (group.length > 3) throw unsupported(node);
    else if (keywords.has(keyword.text)) throw new UnusableReply(`${name} got ${keyword.text} twice.`);
    else keywords.set(keyword.text, evaluate(value, scope));
  }
  return { name, args: evaluateItems(positional, scope), keywords };
}

function callResult(node: Node, scope: Scope): Value {
  const { name, args, keywords } = evaluateCall(node, scope);
  const start = name === 'enumerate' ? keywords.get('start') : undefined;
  if (start !== undefined) args.push(start);
  else if (keywords.size > 0) throw unsupported(node);
  const result = BUILT_INS.get(name)?.(args, scope.budget) ?? scope.variables.get(`${name}()`);
  if (result === undefined) throw new UnusableReply(`The result of ${name}() is not available.`);
  return result;
}

function member(node: Node, scope: Scope): Value {
  const [owner, subscript] = node.children;
  // Such as `pyautogui.easeInQuad`, which only ever shapes a glide.
  if (subscript?.kind === '.' && /^pyautogui\.(ease\w+|linear)$/.test(dottedName(node, scope))) return null;
  if (!owner || subscript?.kind !== 'Subscript') throw unsupported(node);
  const index = toInteger(evaluateList(subscript.children.slice(1, -1), scope));
  const item = toItems(evaluate(owner, scope), scope.budget).at(index);
  if (item === undefined) throw new UnusableReply(`The index of ${node.text} is out of range.`);
  return item;
}

function variable({ text }: Node, { variables }: Scope): Value {
  const value = variables.get(text);
  if (value === undefined) throw new UnusableReply(`The name ${text} is not defined in this step.`);
  return value;
}

export function evaluate(node: Node, scope: Scope): Value {
  scope.budget.spend(1);
  const [first, second, third] = node.children;
  switch (node.kind) {
    case 'None':
      return null;
    case 'Boolean':
      return node.text === 'True';
    case 'Number':
      return toNumber(Number(node.text.replaceAll('_', '')));
    case 'String':
    case 'FormatString':
      return readString(node, (field) => evaluate(field, scope), scope.budget);
    case 'ContinuedString':
      return node.children.reduce<Value>(
        (text, part) => applyOperator('+', text, evaluate(part, scope), scope.budget),
        '',
      );
    case 'VariableName':
      return variable(node, scope);
    case 'ParenthesizedExpression':
      return evaluateList(node.children.slice(1, -1), scope);
    case 'TupleExpression':
    case 'ArrayExpression':
      return evaluateItems(splitAt(node.children.slice(1, -1), ','), scope);
    case 'UnaryExpression':
      if (!second || (first?.text !== '-' && first?.text !== '+')) throw unsupported(node);
      return applyOperator(first.text, 0, evaluate(second, scope), scope.budget);
    case 'BinaryExpression':
      if (!first || second?.kind !== 'ArithOp' || !third) throw unsupported(node);
      return applyOperator(second.text, evaluate(first, scope), evaluate(third, scope), scope.budget);
    case 'MemberExpression':
      return member(node, scope);
    case 'CallExpression':
      return callResult(node, scope);
    default:
      throw unsupported(node);
  }
}
