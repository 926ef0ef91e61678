import { z } from 'zod';
import type { Action } from '../../contract/action.js';
import { ActionError } from '../../contract/errors.js';
import type { ToolCall } from '../../contract/message.js';
import { CLICKS, directionSchema, LOOK, modifiersOf, pairSchema, presses, wheel } from '../tool-use/calls.js';

const optionalPoint = pairSchema.nullish().transform((point) => point ?? undefined);
/** On a pointer action, `text` names the keys to hold. */
const pointer = z.object({ coordinate: optionalPoint, text: z.string().nullish() });
/** Models on the older tools also write the held keys as `key`. */
const clickSchema = pointer.extend({ key: z.string().nullish() });
const text = z.object({ text: z.string() });
const timed = z.object({ duration: z.number().min(0).max(300) });

/** The toolset names a call after its action. The older tools have one name, and an `action` field. */
export function memberOf({ name, input }: ToolCall): string {
  return name === 'computer' ? (z.object({ action: z.string() }).safeParse(input).data?.action ?? name) : name;
}

export function readCall(call: ToolCall): Action[] {
  const { input } = call;
  const member = memberOf(call);
  const click = CLICKS.get(member);
  if (click) {
    const { coordinate, text, key } = clickSchema.parse(input);
    return [{ type: 'click', target: coordinate, ...click, modifiers: modifiersOf(text ?? key) }];
  }
  switch (member) {
    case 'screenshot':
      return [LOOK];
    case 'cursor_position':
      return [{ type: 'cursor' }];
    case 'mouse_move':
      return [{ type: 'move', target: z.object({ coordinate: pairSchema }).parse(input).coordinate }];
    case 'left_mouse_down':
      return [{ type: 'mouseDown', target: pointer.parse(input).coordinate }];
    case 'left_mouse_up':
      return [{ type: 'mouseUp', target: pointer.parse(input).coordinate }];
    case 'left_click_drag': {
      const drag = pointer.extend({ start_coordinate: optionalPoint, coordinate: pairSchema }).parse(input);
      return [{ type: 'drag', from: drag.start_coordinate, to: drag.coordinate, modifiers: modifiersOf(drag.text) }];
    }
    case 'scroll': {
      const scroll = pointer
        .extend({ scroll_direction: directionSchema, scroll_amount: z.number().min(0) })
        .parse(input);
      const distance = wheel(scroll.scroll_direction, scroll.scroll_amount);
      return [{ type: 'scroll', target: scroll.coordinate, ...distance, modifiers: modifiersOf(scroll.text) }];
    }
    case 'type':
      return [{ type: 'type', text: text.parse(input).text }];
    case 'key': {
      const key = text.extend({ repeat: z.number().nullish() }).parse(input);
      return presses(key.text).map((press) => ({ ...press, repeat: key.repeat ?? undefined }));
    }
    case 'hold_key':
      return presses(text.parse(input).text).map((press) => ({ ...press, holdMs: timed.parse(input).duration * 1000 }));
    case 'wait':
      return [{ type: 'wait', ms: timed.parse(input).duration * 1000 }];
    case 'zoom': {
      const [x, y, right, bottom] = z
        .object({ region: z.tuple([z.number(), z.number(), z.number(), z.number()]) })
        .parse(input).region;
      return [{ type: 'zoom', region: { x, y, width: right - x, height: bottom - y } }];
    }
    default:
      throw new ActionError(`The computer has no action named ${JSON.stringify(member)}.`);
  }
}
