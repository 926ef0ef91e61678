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
const CHANGE_MIDWAY = ['click', 'drag', 'type', 'select', 'upload'];
const FIELDS = ['textbox', 'searchbox', 'spinbutton', 'combobox'];
/** A target is waited for, so a shorter wait before one is of no use. */
const LONG_WAIT_MS = 5000;

function isSame(a: Element | undefined, b: Element | undefined): boolean {
  return a !== undefined && b !== undefined && a.role === b.role && a.name === b.name && a.context === b.context;
}

function isPlainClick(action: PerformedAction | undefined): action is PerformedAction & { type: 'click' } {
  if (action?.type !== 'click' || action.outcome !== 'ok' || action.navigated) return false;
  return (action.button ?? 'left') === 'left' && !action.modifiers?.length;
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

/** The host names what an action hit only once it has begun to send it. */
export function failedMidway({ type, outcome, element, point }: PerformedAction): boolean {
  return outcome === 'failed' && CHANGE_MIDWAY.includes(type) && (element ?? point) !== undefined;
}

/** What is left to do again of an action that failed midway. It stays `failed` if that is not known. */
function salvage(action: PerformedAction, next: PerformedAction | undefined): PerformedAction[] {
  const { type, element, point, navigated } = action;
  const click: PerformedAction = { type: 'click', target: { ref: '' }, outcome: 'ok', element, point, navigated };
  if (type === 'click' && navigated) return [{ ...action, outcome: 'ok' }];
  // These two begin with a click, unless their target is the browser's own kind of field or is open already.
  if (type === 'select') return element?.options || element?.states?.includes('expanded') ? [] : [click];
  if (type === 'upload') return !action.target || element?.states?.includes('type=file') ? [] : [click];
  const isRedone = !navigated && next?.type === type && isSame(element, next.element);
  const addsToIt = next?.type === 'type' && !(next.replace ?? next.target);
  return isRedone && !addsToIt ? [] : [action];
}

/** What a model did that has to be done again. */
export function movesOf(steps: Step[], isWeb: boolean): Move[] {
  const sent = steps.flatMap((step) =>
    step.actions
      .filter((action) => failedMidway(action) || (action.outcome === 'ok' && !NOT_PLAYED.includes(action.type)))
      .map((action) => ({ action, step })),
  );
  const done = sent.flatMap(({ action, step }, index) =>
    (action.outcome === 'ok' ? [action] : salvage(action, sent[index + 1]?.action)).map((kept) => ({
      action: kept,
      step,
    })),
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
