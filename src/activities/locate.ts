import { ActionError, UsageError } from '../contract/errors.js';
import type { Point } from '../contract/geometry.js';
import type { Agent, Screen } from '../contract/loop.js';
import { observationSchema } from '../contract/observation.js';
import type { ModelCall } from '../contract/step.js';
import { UnusableReply } from '../engines/engine.js';
import { loadGrounder } from '../engines/registry.js';
import { pointToDevice } from '../perception/coordinates.js';
import { inquire } from './consult.js';
import type { AgentContext } from './context.js';
import { loadJob } from './jobs.js';
import { equip } from './line-up.js';
import { show } from './show.js';

export interface Search {
  run: string;
  key: string;
  agent: Agent;
  screen: Screen;
  description: string;
}

export type Finding = { calls: ModelCall[] } & ({ point: Point } | { problem: string });

/** Has the grounder find a described target. */
export async function locate(
  context: AgentContext,
  { key, agent, screen, description, ...search }: Search,
): Promise<Finding> {
  const run = context.store.run(search.run);
  const [{ job }, grounder, observation] = await Promise.all([
    loadJob(run),
    loadGrounder(),
    run.json(screen.observation, observationSchema),
  ]);
  if (!job.grounder) throw new UsageError('A described target needs a grounder.');
  const setup = { ...(await equip(job, agent)).setup, model: job.grounder };
  const view = grounder.view(setup.model, observation.screenshot ?? observation.size);
  const { image } = await show(run, observation, view);
  const calls: ModelCall[] = [];
  if (!image) return { calls, problem: 'There is no screenshot.' };
  const found = await inquire(
    context,
    { run, key, purpose: 'grounding', model: setup.model },
    {
      request: (problem) => grounder.prompt(setup, description, image, problem),
      read: (reply) => {
        try {
          const point = grounder.parse(reply);
          return point && pointToDevice(point, view.space, observation.size);
        } catch (error) {
          throw error instanceof ActionError ? new UnusableReply(error.message) : error;
        }
      },
    },
    calls,
  );
  if ('meaning' in found && found.meaning) return { calls, point: found.meaning };
  // What is wrong with the grounder's replies is in `calls`. The planner would take it for a fault of its own.
  return { calls, problem: 'Describe it in other words, or bring it into view first.' };
}
