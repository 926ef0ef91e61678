import { z } from 'zod';
import type { Action } from '../../contract/action.js';
import { parseChord } from '../../contract/keys.js';
import type { ToolCall } from '../../contract/message.js';
import { LOOK, modifiersOf } from '../tool-use/calls.js';

/** The tool's `wait` has no duration. */
const WAIT_MS = 2000;

const point = z.object({ x: z.number(), y: z.number() });
const keys = z.array(z.string()).nullish();

const wireSchema = z.discriminatedUnion('type', [
  point.extend({
    type: z.literal('click'),
    button: z.enum(['left', 'right', 'wheel', 'back', 'forward']).default('left'),
    keys,
  }),
  point.extend({ type: z.literal('double_click'), keys }),
  point.extend({ type: z.literal('move') }),
  point.extend({ type: z.literal('scroll'), scroll_x: z.number().default(0), scroll_y: z.number().default(0), keys }),
  z.object({ type: z.literal('drag'), path: z.tuple([point, point], point), keys }),
  z.object({ type: z.literal('keypress'), keys: z.array(z.string()).min(1) }),
  z.object({ type: z.literal('type'), text: z.string() }),
  z.object({ type: z.literal('wait') }),
  z.object({ type: z.literal('screenshot') }),
]);

function actionOf(wire: z.infer<typeof wireSchema>): Action {
  const target = 'x' in wire ? { x: wire.x, y: wire.y } : undefined;
  switch (wire.type) {
    case 'click': {
      if (wire.button === 'back' || wire.button === 'forward') return { type: wire.button };
      const button = wire.button === 'wheel' ? 'middle' : wire.button;
      return { type: 'click', target, button, modifiers: modifiersOf(wire.keys) };
    }
    case 'double_click':
      return { type: 'click', target, count: 2, modifiers: modifiersOf(wire.keys) };
    case 'move':
      return { type: 'move', target: { x: wire.x, y: wire.y } };
    case 'scroll':
      return {
        type: 'scroll',
        target,
        dx: wire.scroll_x,
        dy: wire.scroll_y,
        unit: 'pixel',
        modifiers: modifiersOf(wire.keys),
      };
    case 'drag': {
      const [from, second, ...rest] = wire.path;
      const via = rest.length > 0 ? wire.path.slice(1, -1) : undefined;
      return { type: 'drag', from, via, to: rest.at(-1) ?? second, modifiers: modifiersOf(wire.keys) };
    }
    case 'keypress':
      // The model writes every key in capitals, which does not mean Shift.
      return { type: 'key', keys: wire.keys.flatMap((key) => parseChord(key.toLowerCase())).join('+') };
    case 'type':
      return { type: 'type', text: wire.text };
    case 'wait':
      return { type: 'wait', ms: WAIT_MS };
    case 'screenshot':
      return LOOK;
  }
}

export function readCall({ input }: ToolCall): Action[] {
  const actions = z.array(wireSchema).parse(input).map(actionOf);
  return actions.length > 0 ? actions : [LOOK];
}
