import { z } from 'zod';
import type { Action, Target } from '../../contract/action.js';
import { checked, chord, typing, withWords } from '../action-parts.js';
import { type Decision, type Turn, UnusableReply } from '../engine.js';
import { readJsonReply, textSchema as written } from '../json-reply.js';
import { describeSpace, markCentre } from '../text-view.js';

const thought = z.string().nullish();
const click = z.object({
  operation: z.literal('click'),
  thought,
  text: written.nullish(),
  label: written.nullish(),
  x: written.nullish(),
  y: written.nullish(),
});
const operationSchema = z.discriminatedUnion('operation', [
  click,
  z.object({ operation: z.literal('write'), thought, content: written }),
  z.object({ operation: z.literal(['press', 'hotkey']), thought, keys: z.union([z.array(written), written]) }),
  z.object({ operation: z.literal('navigate'), thought, url: z.string() }),
  z.object({ operation: z.literal('done'), thought, summary: z.unknown().optional(), failed: z.boolean().nullish() }),
]);
/** A server's JSON mode allows no array at the top, so models also send one operation, or wrap the array. */
const replySchema = z.preprocess(
  (json) => z.object({ operations: z.array(z.unknown()) }).safeParse(json).data?.operations ?? [json].flat(),
  z.array(operationSchema),
);

type Screen = Pick<Turn, 'view' | 'observation' | 'marks'>;

function coordinate(text: string, side: number, { view }: Screen): number {
  const [, number, percent] = /^(\d+(?:\.\d*)?|\.\d+) ?(%)?$/.exec(text.trim()) ?? [];
  const value = percent ? (Number(number) * side) / 100 : Number(number);
  if (!(value <= side))
    throw new UnusableReply(`${JSON.stringify(text)} is no position on the screen. ${describeSpace(view)}`);
  return value;
}

function labelled(label: string, screen: Screen): Target {
  const mark = screen.marks?.find(({ number }) => String(number) === label.replace('~', '').trim());
  if (!mark) throw new UnusableReply(`There is no label ${label} on this screenshot.`);
  // A ref still finds its element after an earlier operation has moved it.
  const ref = screen.observation.elements?.[mark.element ?? -1]?.ref;
  return ref ? { ref } : markCentre(mark, screen);
}

function targetOf({ text, label, x, y }: z.infer<typeof click>, screen: Screen): Target {
  if (label) return labelled(label, screen);
  if (text?.trim() && !/^nothing to click\.?$/i.test(text.trim())) return { text };
  const { width, height } = screen.view.space;
  if (x && y) return { x: coordinate(x, width, screen), y: coordinate(y, height, screen) };
  throw new UnusableReply('A click has nothing to click. Aim by position with x and y, or use the keyboard.');
}

function toAction(operation: z.infer<typeof operationSchema>, screen: Screen): Action {
  switch (operation.operation) {
    case 'click':
      return { type: 'click', target: targetOf(operation, screen) };
    case 'write':
      return typing(operation.content);
    case 'press':
    case 'hotkey':
      return chord([operation.keys].flat());
    case 'navigate':
      return { type: 'navigate', url: operation.url };
    case 'done': {
      const summary = operation.summary ?? '';
      const answer = typeof summary === 'string' ? summary : JSON.stringify(summary);
      return operation.failed ? { type: 'fail', reason: answer } : { type: 'done', answer };
    }
  }
}

export function readReply(text: string, screen: Screen): Decision {
  const operations = readJsonReply(text, replySchema);
  const thoughts = operations.flatMap((operation) => operation.thought || []).join(' ');
  const actions = operations.map((operation) => toAction(operation, screen));
  return { thought: thoughts, actions: checked(withWords(actions, thoughts)) };
}
