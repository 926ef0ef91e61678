import { z } from 'zod';
import type { Action, Target } from '../../contract/action.js';
import { ActionError } from '../../contract/errors.js';
import type { ToolCall } from '../../contract/message.js';
import type { Element } from '../../contract/observation.js';
import { textSchema } from '../json-reply.js';
import { CLICKS, directionSchema, LOOK, modifiersOf, pairSchema, presses, wheel } from '../tool-use/calls.js';

/** With a ref, the model can leave the coordinates empty. */
const aimSchema = z.object({
  coordinates: z.union([pairSchema, z.tuple([]).transform(() => undefined)]).nullish(),
  ref: z.string().nullish(),
  modifier: z.union([z.string(), z.array(z.string())]).nullish(),
});
const seconds = z
  .number()
  .min(0)
  .transform((value) => Math.min(value, 100) * 1000);
const text = z.object({ text: z.string() });
/** n1 names it `key_comb`. */
const keySchema = z.union([
  z.object({ key: z.string() }),
  z.object({ key_comb: z.string() }).transform((n1) => ({ key: n1.key_comb })),
]);

/** The device looks a ref up when its action is due. Coordinates stand in for one that the page no longer shows. */
function aimOf(input: unknown, elements: Element[]): Target | undefined {
  const { coordinates, ref } = aimSchema.parse(input);
  if (ref && (!coordinates || elements.some((element) => element.ref === ref))) return { ref };
  return coordinates ?? undefined;
}

function targetOf(input: unknown, elements: Element[]): Target {
  const target = aimOf(input, elements);
  if (!target) throw new ActionError('Give coordinates or a ref.');
  return target;
}

function scrollOf(input: unknown, elements: Element[]): Action {
  const target = aimOf(input, elements);
  if (target && 'ref' in target) return { type: 'scroll', target, dx: 0, dy: 0, unit: 'notch' };
  const { direction, amount, modifier } = aimSchema
    .extend({ direction: directionSchema, amount: z.number().min(0).default(3) })
    .parse(input);
  return { type: 'scroll', target, ...wheel(direction, amount), modifiers: modifiersOf(modifier) };
}

function setValue(input: unknown, elements: Element[]): Action {
  const { ref, value } = z
    .object({ ref: z.string(), value: z.union([textSchema, z.boolean().transform(String)]) })
    .parse(input);
  const element = elements.find((candidate) => candidate.ref === ref);
  if (element?.options) return { type: 'select', target: { ref }, option: value };
  if (!element || !['checkbox', 'radio', 'switch'].includes(element.role))
    return { type: 'type', target: { ref }, text: value, replace: true };
  const isChecked = element.states?.includes('checked') ?? false;
  return isChecked === z.stringbool().parse(value) ? LOOK : { type: 'click', target: { ref } };
}

/** The tools of n1.5, with n1's names for them. */
export function readCall({ name, input }: ToolCall, elements: Element[] = []): Action[] {
  const click = CLICKS.get(name);
  if (click)
    return [
      {
        type: 'click',
        target: targetOf(input, elements),
        ...click,
        modifiers: modifiersOf(aimSchema.parse(input).modifier),
      },
    ];
  switch (name) {
    case 'mouse_move':
    case 'hover':
      return [{ type: 'move', target: targetOf(input, elements) }];
    case 'mouse_down':
      return [{ type: 'mouseDown', target: aimOf(input, elements) }];
    case 'mouse_up':
      return [{ type: 'mouseUp', target: aimOf(input, elements) }];
    case 'drag': {
      const from = z.object({ start_coordinates: pairSchema }).parse(input).start_coordinates;
      return [{ type: 'drag', from, to: targetOf(input, elements) }];
    }
    case 'scroll':
      return [scrollOf(input, elements)];
    case 'type': {
      const flag = z.boolean().optional();
      const typed = text.extend({ clear_before_typing: flag, press_enter_after: flag }).parse(input);
      return [{ type: 'type', text: typed.text, replace: typed.clear_before_typing, submit: typed.press_enter_after }];
    }
    case 'key_press':
      return presses(keySchema.parse(input).key);
    case 'hold_key': {
      const holdMs = z.object({ duration: seconds.prefault(1) }).parse(input).duration;
      return presses(keySchema.parse(input).key).map((press) => ({ ...press, holdMs }));
    }
    case 'goto_url': {
      const { url } = z.object({ url: z.string() }).parse(input);
      // The model often leaves the scheme out. A colon with digits after it starts a port.
      return [{ type: 'navigate', url: /^[a-z][a-z\d+.-]*:(?!\d)/i.test(url) ? url : `https://${url}` }];
    }
    case 'go_back':
      return [{ type: 'back' }];
    case 'go_forward':
      return [{ type: 'forward' }];
    case 'refresh':
      return [{ type: 'reload' }];
    case 'wait':
      return [{ type: 'wait', ms: z.object({ duration: seconds.prefault(5) }).parse(input).duration }];
    case 'extract_elements':
      return [z.object({ filter: z.string().nullish() }).parse(input).filter === 'all' ? { type: 'read' } : LOOK];
    case 'extract_content_and_links':
      return [{ type: 'read' }];
    case 'find':
      return [{ type: 'read', find: text.parse(input).text }];
    case 'set_element_value':
      return [setValue(input, elements)];
    case 'stop':
      return [{ type: 'done', answer: z.object({ answer: z.string().optional() }).parse(input).answer }];
    default:
      throw new ActionError('This tool is not available here.');
  }
}
