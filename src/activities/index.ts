import { advanceBatch } from './batch/advance.js';
import { begin } from './begin.js';
import type { AgentContext, PlatformContext } from './context.js';
import { type Bound, bind } from './durable.js';
import { locate } from './locate.js';
import { observe } from './look.js';
import { notify } from './notify.js';
import { predict } from './predict.js';
import { finish, report } from './report.js';
import { answer, review } from './review.js';
import { check, close, open } from './session.js';
import { step, takeOver } from './step.js';

const AGENT = { begin, predict, locate, review, answer, report, finish, notify, advanceBatch };
const PLATFORM = { open, observe, step, check, takeOver, close };

export type AgentActivities = Bound<typeof AGENT>;
export type PlatformActivities = Bound<typeof PLATFORM>;

export function agentActivities(context: AgentContext): AgentActivities {
  return bind(context, AGENT);
}

export function platformActivities(context: PlatformContext): PlatformActivities {
  return bind(context, PLATFORM);
}
