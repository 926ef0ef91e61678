import { z } from 'zod';
import type { Action } from '../../contract/action.js';
import { MEMORY_RULE, turnParts } from '../dom/prompt.js';
import { readDecision, readWireAction } from '../dom/reply.js';
import { type Engine, UnusableReply } from '../engine.js';
import { textSchema } from '../json-reply.js';
import { pageView } from '../page-view.js';
import { UNTRUSTED_RULE } from '../untrusted.js';

const SYSTEM = `You lead a task on a computer. You never touch the screen: an assistant does one subtask at a time on it and reports back, and then you decide the next.
Reply with one JSON object and nothing else, holding one action:
{"thought": "one short sentence", "memory": "optional", "actions": [{"type": "navigate", "task": "Sign in and open the list of orders"}]}

Action types and their fields:
- navigate: "task"; optional "url", which is opened first. Get somewhere or change something.
- extract: "task". Read something off the screen and report it.
- loop: "task" with {value} in it, "values": up to 100 texts. The task is done once for each. With "links": true each value is a URL, which is opened first.
- ask: "question". For what only the user can know.
- done: "answer"; "output" if the task gives a schema. Once the reports show that the whole task is finished.
- fail: "reason". When the task cannot be done.

Rules:
- The assistant sees only its subtask. Put in it every value and {{secret:name}} placeholder that it needs, and say what to report.
- A subtask should take under 20 steps. When one fails, find another way, and never order a lasting change twice.
- ${MEMORY_RULE}
- ${UNTRUSTED_RULE}`;

const task = z.string().min(1);
const subtaskSchema = z.discriminatedUnion('type', [
  z.object({ type: z.literal('navigate'), task, url: z.string().nullish() }),
  z.object({ type: z.literal('extract'), task }),
  z.object({
    type: z.literal('loop'),
    task,
    values: z.array(textSchema).min(1).max(100),
    links: z.boolean().nullish(),
  }),
]);

function readPlannerAction(wire: { type: string }): Action[] {
  if (['ask', 'done', 'fail'].includes(wire.type)) return [readWireAction(wire)];
  const parsed = subtaskSchema.safeParse(wire);
  if (!parsed.success) throw new UnusableReply(z.prettifyError(parsed.error));
  const order = parsed.data;
  if (order.type === 'navigate') return [{ type: 'subtask', task: order.task, url: order.url ?? undefined }];
  if (order.type === 'extract')
    return [{ type: 'subtask', task: `Change nothing. Find this and give it as your answer: ${order.task}` }];
  const template = order.task.includes('{value}') ? order.task : `For {value}: ${order.task}`;
  return order.values.map((value) => ({
    type: 'subtask',
    task: template.replaceAll('{value}', () => value),
    url: order.links ? value : undefined,
  }));
}

/** Splits the task into subtasks, one at a time. The workflow gives each to a child that runs the job's own engine. */
export const planEngine: Engine = {
  needs: () => ({ screenshot: true, tree: true }),
  view: ({ model }, screenshot) => pageView(model, screenshot),
  prompt(turn) {
    // That a subtask was handed over is no success. Its report is among the notes.
    const results = turn.results.filter(({ type }) => type !== 'subtask');
    const parts = turnParts({ ...turn, results }, { history: 30 });
    return { request: { system: SYSTEM, messages: [{ role: 'user', parts }] } };
  },
  parse(reply) {
    let count = 0;
    return readDecision(reply.message.text, (wire) => {
      // Whatever stood behind a subtask, such as a claim of done, would be decided without its report.
      if (++count > 1) throw new UnusableReply('Give one action, and decide the next once you have its report.');
      return readPlannerAction(wire);
    });
  },
};
