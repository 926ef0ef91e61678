import type { Action } from '../contract/action.js';
import type { Job } from '../contract/job.js';
import { MODIFIERS, parseChord } from '../contract/keys.js';
import type { Element } from '../contract/observation.js';
import { fitsWildcard } from '../contract/wildcard.js';
import type { PreparedAction } from '../platforms/device.js';

const MOVES_FOCUS_OR_VIEW = new Set([...MODIFIERS, 'Tab', 'Escape', 'PageUp', 'PageDown', 'Home', 'End']);

/** Whether the action can set a control off, as opposed to looking or moving about. */
function worksAControl(action: Action): boolean {
  if (action.type === 'key') return !parseChord(action.keys).every((key) => MOVES_FOCUS_OR_VIEW.has(key));
  if (action.type === 'keyDown' || action.type === 'keyUp') return worksAControl({ type: 'key', keys: action.key });
  if (action.type === 'dialog') return action.accept;
  return ['click', 'mouseDown', 'mouseUp', 'drag', 'longPress', 'type', 'select', 'upload'].includes(action.type);
}

/** Whether the input moves the focus, or uses an access key, and then works whatever it has reached. */
function reachesPastTarget(action: Action, prepared: PreparedAction): boolean {
  if (action.type === 'type')
    return (prepared.submits ? /[\t\n\r]./s : /\t./s).test(
      action.text.replaceAll('\r\n', '\n') + (action.submit ? '\n' : ''),
    );
  if (action.type !== 'key') return false;
  const keys = parseChord(action.keys);
  return (
    keys.includes('Tab') ||
    (keys.includes('Alt') && keys.some((key) => key.length === 1)) ||
    ((action.repeat ?? 1) > 1 && keys.includes('Enter'))
  );
}

export function needsApproval(rules: Job['approve'], action: Action, prepared: PreparedAction): boolean {
  if (rules === 'all') return true;
  if (!rules || !worksAControl(action)) return false;
  const touched = [prepared.element, prepared.endElement, prepared.submits].filter((element) => element !== undefined);
  const urls = [prepared.pageUrl, prepared.frameUrl].filter((url) => url !== undefined);
  return rules.some(({ name = '*', role = '*', url }) => {
    if (url && urls.length > 0 && !urls.some((address) => fitsWildcard(address, `*${url}*`))) return false;
    // A target that cannot be identified might be the very one that the rule is for.
    return (
      !prepared.element ||
      reachesPastTarget(action, prepared) ||
      touched.some((element) => fitsWildcard(element.name, name) && fitsWildcard(element.role, role))
    );
  });
}

/** The element that a person is asked about. */
export function heldElement(prepared: PreparedAction): Element | undefined {
  return prepared.submits ?? prepared.element;
}

export function isSameElement(a: Element | undefined, b: Element | undefined): boolean {
  return a?.role === b?.role && a?.name === b?.name && a?.context === b?.context;
}
