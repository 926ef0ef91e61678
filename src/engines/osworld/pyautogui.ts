import { type Action, MAX_ACTIONS_A_TURN } from '../../contract/action.js';
import { MODIFIERS } from '../../contract/keys.js';
import { checked, chord, chordKeys } from '../action-parts.js';
import { sentinelAction } from '../code-blocks.js';
import { UnusableReply } from '../engine.js';
import { pointOf, pyautoguiFunctions } from '../pyautogui-functions.js';
import { Arguments, interpret } from '../python/arguments.js';
import { EXIT, readPython } from '../python/read.js';
import type { Call, Value } from '../python/values.js';

const FUNCTIONS = pyautoguiFunctions(pointOf);
const MODULE = /^(pyautogui|computer|time(?=\.sleep$))\./;
const PASTE = /^((Control|Meta)\+(Shift\+)?v|Shift\+Insert)$/;
const COPY = /^(Control|Meta)\+(Shift\+)?[cx]$/;

/**
 * The body of `with hold(keys)`. Modifiers become part of each action where that means the same, so that a turn which
 * stops half way leaves no key down. Two presses under one Alt are not two shortcuts, so those keep the key down.
 */
function holding(keys: string[], body: Action[]): Action[] {
  const keyPresses = body.reduce((sum, action) => sum + (action.type === 'key' ? (action.repeat ?? 1) : 0), 0);
  const folded = body.flatMap((action): Action[] => {
    if (action.type === 'click' || action.type === 'drag' || action.type === 'scroll')
      return [{ ...action, modifiers: [...keys, ...(action.modifiers ?? [])] }];
    if (action.type === 'key' && keyPresses === 1) return [chord([...keys, action.keys])];
    return action.type === 'move' || action.type === 'wait' ? [action] : [];
  });
  if (folded.length === body.length && keys.every((key) => MODIFIERS.includes(key))) return folded;
  return [
    ...keys.map((key): Action => ({ type: 'keyDown', key })),
    ...body,
    ...keys.toReversed().map((key): Action => ({ type: 'keyUp', key })),
  ];
}

/** Follows the calls of one reply. No real clipboard is touched: copying and then pasting is typing. */
class Script {
  readonly actions: Action[] = [];
  private readonly holds: number[] = [];
  private clipboard?: { text: string; isPasted: boolean };

  add(call: Call): void {
    const name = call.name.replace(MODULE, '');
    const sentinel = sentinelAction(call.name);
    if (sentinel) this.actions.push(sentinel);
    else if (name === 'hold') this.holds.push(this.actions.length);
    else if (name === `hold${EXIT}`) {
      const keys = chordKeys(new Arguments(call, 'keys').texts('keys'));
      this.push(holding(keys, this.actions.splice(this.holds.pop() ?? 0)));
    } else if (name === 'pyperclip.copy') {
      const args = new Arguments(call, 'text');
      this.clipboard = { text: args.text('text') ?? args.missing('text'), isPasted: false };
    } else if (name !== 'print') this.push(interpret(FUNCTIONS, call, name));
    // Stops a loop as soon as it is too long. A move and a drag may yet become one action.
    if (this.actions.length > 2 * MAX_ACTIONS_A_TURN) checked(this.actions);
  }

  finish(): Action[] {
    if (this.holds.length > 0) throw new UnusableReply('hold() works only in a with statement.');
    if (this.clipboard?.isPasted === false)
      throw new UnusableReply("pyperclip.copy() works only with hotkey('ctrl', 'v') after it in the same reply.");
    return this.actions;
  }

  private push(actions: Action[]): void {
    for (const action of actions) {
      const keys = action.type === 'key' ? action.keys : '';
      if (COPY.test(keys) && this.clipboard?.isPasted) this.clipboard = undefined;
      if (this.clipboard && PASTE.test(keys)) {
        this.clipboard.isPasted = true;
        this.actions.push({ type: 'type', text: this.clipboard.text });
      } else this.actions.push(action);
    }
  }
}

/** What pieces of pyautogui code would do. Each piece starts with `variables` alone. */
export function readPyautogui(pieces: string[], variables: [string, Value][]): Action[] {
  const script = new Script();
  for (const code of pieces) for (const call of readPython(code, variables)) script.add(call);
  return script.finish();
}
