import { z } from 'zod';
import { type Action, type ActionType, MAX_WAIT_MS, type Target } from '../../contract/action.js';
import { DIRECTIONS, scrolling } from '../action-parts.js';
import { UnusableReply } from '../engine.js';
import { textSchema as text } from '../json-reply.js';

/** Models write null for what they leave out. */
const optional = <Schema extends z.ZodType>(schema: Schema): z.ZodType<z.infer<Schema> | undefined> =>
  schema.nullish().transform((value) => value ?? undefined);
const place = { ref: optional(text), x: optional(z.number()), y: optional(z.number()) };
const placeSchema = z.object(place);
const direction = z.enum(DIRECTIONS);

function targetOf({ ref, x, y }: z.infer<typeof placeSchema>): Target | undefined {
  if (ref) return { ref: ref.replace(/^\[?(ref=)?(.*?)\]?$/, '$2') };
  return x === undefined || y === undefined ? undefined : { x, y };
}

function requiredTarget(where: z.infer<typeof placeSchema>): Target {
  const target = targetOf(where);
  if (!target) throw new UnusableReply('An action lacks its "ref", or its "x" and "y".');
  return target;
}

interface WireAction {
  /** The device action behind it. It is offered only if the device has that. */
  needs?: ActionType;
  help: string;
  schema: z.ZodType<Action>;
}

function wire<Shape extends z.ZodRawShape>(
  needs: ActionType | undefined,
  help: string,
  shape: Shape,
  toAction: (fields: z.infer<z.ZodObject<Shape>>) => Action,
): WireAction {
  return { needs, help, schema: z.object(shape).transform(toAction) };
}

/** Each action of the wire format: how the prompt teaches it, and how it is read. */
export const WIRE_ACTIONS: Record<string, WireAction> = {
  click: wire(
    'click',
    '"ref"; optional "button": "right", "count": 2, "modifiers": ["Shift"]',
    {
      ...place,
      button: optional(z.enum(['left', 'right', 'middle'])),
      count: optional(z.number()),
      modifiers: optional(z.array(z.string())),
    },
    ({ button, count, modifiers, ...where }) => ({
      type: 'click',
      target: requiredTarget(where),
      button,
      count,
      modifiers,
    }),
  ),
  type: wire(
    'type',
    '"ref", "text". Replaces what the field holds, with no click first. "submit": true then presses Enter. Without "ref" it adds text at the cursor. A type=date field takes 2031-12-25',
    { ...place, text, submit: optional(z.boolean()) },
    ({ text, submit, ...where }) => ({ type: 'type', target: targetOf(where), text, submit }),
  ),
  select: wire(
    'select',
    '"ref", "option". For a list or a combobox',
    { ...place, option: text },
    ({ option, ...where }) => ({
      type: 'select',
      target: requiredTarget(where),
      option,
    }),
  ),
  key: wire(
    'key',
    '"keys", such as "Enter" or "Control+S"',
    { keys: z.union([z.string(), z.array(z.string())]) },
    ({ keys }) => ({
      type: 'key',
      keys: [keys].flat().join('+'),
    }),
  ),
  scroll: wire(
    'scroll',
    '"direction": "down" | "up" | "left" | "right"; optional "pages", and "ref" of anything inside the area to scroll',
    { ...place, direction: optional(direction), pages: optional(z.number().positive().max(100)) },
    ({ direction = 'down', pages = 0.9, ...where }) => scrolling(direction, pages, targetOf(where)),
  ),
  hover: wire('move', '"ref"', place, (where) => ({ type: 'move', target: requiredTarget(where) })),
  drag: wire('drag', '"from": {"ref"}, "to": {"ref"}', { from: placeSchema, to: placeSchema }, ({ from, to }) => ({
    type: 'drag',
    from: requiredTarget(from),
    to: requiredTarget(to),
  })),
  upload: wire(
    'upload',
    '"ref", "files": [names that the task gives]',
    { ...place, files: z.array(z.string()) },
    ({ files, ...where }) => ({
      type: 'upload',
      target: targetOf(where),
      files,
    }),
  ),
  navigate: wire('navigate', '"url"', { url: z.string() }, ({ url }) => ({ type: 'navigate', url })),
  back: wire('back', '', {}, () => ({ type: 'back' })),
  forward: wire('forward', '', {}, () => ({ type: 'forward' })),
  reload: wire('reload', '', {}, () => ({ type: 'reload' })),
  newTab: wire('newTab', '"url"', { url: optional(z.string()) }, ({ url }) => ({ type: 'newTab', url })),
  switchTab: wire('switchTab', '"tab": its number', { tab: z.number() }, ({ tab }) => ({ type: 'switchTab', tab })),
  closeTab: wire('closeTab', 'optional "tab"', { tab: optional(z.number()) }, ({ tab }) => ({ type: 'closeTab', tab })),
  dialog: wire(
    'dialog',
    '"accept": true | false; optional "text". Answers an open alert, confirm or prompt',
    { accept: z.boolean(), text: optional(text) },
    (fields) => ({ type: 'dialog', ...fields }),
  ),
  swipe: wire(
    'swipe',
    '"direction" of the finger; optional "ref" to start on',
    { ...place, direction },
    ({ direction, ...where }) => ({
      type: 'swipe',
      from: targetOf(where),
      direction,
    }),
  ),
  longPress: wire('longPress', '"ref"', place, (where) => ({ type: 'longPress', target: requiredTarget(where) })),
  home: wire('home', '', {}, () => ({ type: 'home' })),
  openApp: wire('openApp', '"app"', { app: z.string() }, ({ app }) => ({ type: 'openApp', app })),
  read: wire(
    'read',
    '"find": words, or "part": 1, 2, ... Gives the text of the whole page with no scrolling',
    { part: optional(z.number()), find: optional(text) },
    (fields) => ({ type: 'read', ...fields }),
  ),
  wait: wire(
    undefined,
    '"seconds". Loading is already waited for, so use it only for slow work that the screen shows',
    { seconds: optional(z.number().min(0)), ms: optional(z.number().min(0)) },
    ({ seconds = 1, ms = seconds * 1000 }) => ({ type: 'wait', ms: Math.min(ms, MAX_WAIT_MS) }),
  ),
  ask: wire(
    undefined,
    '"question". For what only the user can know, such as a mailed code',
    { question: text },
    ({ question }) => ({
      type: 'ask',
      question,
    }),
  ),
  done: wire(
    undefined,
    '"answer": what the user asked to know, or what was done; "output" if the task gives a schema',
    { answer: optional(z.unknown()), output: optional(z.unknown()) },
    ({ answer, output }) => ({
      type: 'done',
      answer: typeof answer === 'string' || answer === undefined ? answer : JSON.stringify(answer),
      output,
    }),
  ),
  fail: wire(
    undefined,
    '"reason". When the task cannot be done',
    { reason: optional(text) },
    ({ reason = 'No reason given.' }) => ({
      type: 'fail',
      reason,
    }),
  ),
};
