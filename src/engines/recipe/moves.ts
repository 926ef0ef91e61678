import type { PerformedAction } from '../../contract/action.js';
import type { Element } from '../../contract/observation.js';
import type { Step } from '../../contract/step.js';
import { targetsOf } from '../../contract/targets.js';

/** An action that was done, and the step that it belongs to. */
export interface Move {
  action: PerformedAction;
  step: Step;
}

const NOT_PLAYED = ['read', 'cursor', 'zoom', 'subtask', 'done', 'fail'];
const FIELDS = ['textbox', 'searchbox', 'spinbutton', 'combobox'];
/** A target is waited for, so a shorter wait before one is of no use. */
const LONG_WAIT_MS = 5000;

function isSame(a: Element | undefined, b: Element | undefined): boolean {
  return a !== undefined && b !== undefined && a.role === b.role && a.name === b.name && a.context === b.context;
}

function isPlainClick(action: PerformedAction | undefined): action is PerformedAction & { type: 'click' } {
  return (
    action?.type === 'click' && (action.button ?? 'left') === 'left' && !action.modifiers?.length && !action.navigated
  );
}

/** Whether an action that changes nothing must be kept for the sake of the one after it. */
function isNeeded(action: PerformedAction, next: PerformedAction | undefined, isWeb: boolean): boolean {
  if (action.type === 'wait') return action.ms >= LONG_WAIT_MS || (action.ms > 0 && !next?.element);
  if (action.type === 'move') return next !== undefined && !isSame(action.element, next.element);
  if (action.type !== 'scroll') return true;
  // On the web an element is found wherever it is, unless it is in a list that is filled as it is scrolled.
  const scrollsList = action.target !== undefined && 'ref' in action.target && (action.dx !== 0 || action.dy !== 0);
  return next !== undefined && (!isWeb || scrollsList || (targetsOf(next).length > 0 && !next.element?.name));
}

/** Joins typing at the focus to the field that had it, so that the text can never go to another. */
function joinTyping(before: Move[], move: Move): Move {
  const { action } = move;
  const { element } = action;
  if (action.type !== 'type' || action.target || !element?.name || !FIELDS.includes(element.role)) return move;
  const last = (): PerformedAction | undefined => before.at(-1)?.action;
  const pressed = last();
  const selectedAll = pressed?.type === 'key' && /^(control|ctrl|meta)\+a$/i.test(pressed.keys);
  if (selectedAll) before.pop();
  const click = last();
  const clicked = isPlainClick(click) && isSame(click.element, element);
  const replace = action.replace === true || selectedAll || (clicked && click.count === 3);
  // Where the caret stands in other text, only the focus knows.
  if (!replace && element.value) return move;
  if (clicked) before.pop();
  return { ...move, action: { ...action, target: { ref: '' }, replace: replace ? undefined : false } };
}

/** Two clicks on a native dropdown are one choice, which needs no list to be drawn. */
function joinChoice(before: Move[], move: Move): Move {
  const opened = before.at(-1);
  const { element } = move.action;
  const option = move.action.type === 'click' && element?.role === 'option' ? element.name : undefined;
  if (option === undefined || !isPlainClick(opened?.action) || !opened.action.element?.options) return move;
  before.pop();
  const { element: list, point } = opened.action;
  return { ...opened, action: { type: 'select', target: { ref: '' }, option, outcome: 'ok', element: list, point } };
}

/** What a model did that has to be done again. */
export function movesOf(steps: Step[], isWeb: boolean): Move[] {
  const done = steps.flatMap((step) =>
    step.actions
      .filter(({ type, outcome }) => outcome === 'ok' && !NOT_PLAYED.includes(type))
      .map((action) => ({ action, step })),
  );
  const needed: Move[] = [];
  let next: PerformedAction | undefined;
  for (const move of done.reverse()) {
    if (!isNeeded(move.action, next, isWeb)) continue;
    needed.push(move);
    if (move.action.type !== 'scroll' && move.action.type !== 'wait') next = move.action;
  }
  const moves: Move[] = [];
  for (const move of needed.reverse()) moves.push(joinChoice(moves, joinTyping(moves, move)));
  return moves;
}
