import type { Action, PerformedAction, Target } from './action.js';
import type { Element } from './observation.js';
import { targetsOf } from './targets.js';

export function clip(text: string, length: number): string {
  return text.length > length ? `${text.slice(0, length - 1)}…` : text;
}

function quote(text: string): string {
  return JSON.stringify(clip(text, 200));
}

export function describeElement(element: Pick<Element, 'role' | 'name'>): string {
  return `${element.role} ${quote(element.name)}`;
}

export function describeTarget(target: Target): string {
  if ('ref' in target) return target.ref;
  if ('role' in target) {
    const row = target.cells ? ` in the row of ${target.cells.map(quote).join(', ')}` : '';
    return describeElement(target) + (target.within ? ` within ${quote(target.within)}` : '') + row;
  }
  if ('text' in target) return `the text ${quote(target.text)}`;
  if ('description' in target) return quote(target.description);
  if ('dx' in target) return `by (${target.dx}, ${target.dy})`;
  return `(${Math.round(target.x)}, ${Math.round(target.y)})`;
}

function argumentOf(action: Action): string | undefined {
  switch (action.type) {
    case 'click':
      return [
        action.modifiers?.join('+'),
        action.button === 'left' ? '' : action.button,
        (action.count ?? 1) > 1 && `x${action.count}`,
      ]
        .filter(Boolean)
        .join(' ');
    case 'scroll':
      return `by (${action.dx}, ${action.dy}) ${action.unit}`;
    case 'key':
      return action.keys + ((action.repeat ?? 1) > 1 ? ` x${action.repeat}` : '');
    case 'keyDown':
    case 'keyUp':
      return action.key;
    case 'type':
      return quote(action.text) + (action.submit ? ' and Enter' : '');
    case 'select':
      return quote(action.option);
    case 'upload':
      return action.files.join(', ');
    case 'navigate':
    case 'newTab':
      return action.url && clip(action.url, 300);
    case 'switchTab':
    case 'closeTab':
      return action.tab?.toString();
    case 'dialog':
      return action.accept ? 'accept' : 'dismiss';
    case 'swipe':
      return action.to ? undefined : action.direction;
    case 'openApp':
      return action.app;
    case 'read':
      return action.find ? quote(action.find) : `part ${action.part ?? 1}`;
    case 'wait':
      return `${action.ms} ms`;
    case 'ask':
      return quote(action.question);
    case 'subtask':
      return quote(action.task);
    case 'done':
      return action.answer && quote(action.answer);
    case 'fail':
      return quote(action.reason);
    default:
      return undefined;
  }
}

/** One line for people and models. It names the element that was hit in place of a ref, which soon means nothing. */
export function describeAction(action: Action & { element?: Element; endElement?: Element }): string {
  const hit = [action.element, action.endElement];
  const targets = targetsOf(action).map((target, index) => {
    const element = hit[index];
    if (!element || 'role' in target) return describeTarget(target);
    return 'x' in target ? `${describeTarget(target)} on ${describeElement(element)}` : describeElement(element);
  });
  return [action.type, targets.join(' to '), argumentOf(action)].filter(Boolean).join(' ');
}

export function describePerformed(action: PerformedAction, detailLength = 300): string {
  return `${describeAction(action)} -> ${action.outcome}${action.detail ? `: ${clip(action.detail, detailLength)}` : ''}`;
}
