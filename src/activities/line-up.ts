import { UsageError } from '../contract/errors.js';
import { type Job, ownEngine } from '../contract/job.js';
import type { Agent, Rules } from '../contract/loop.js';
import { type Model, modelLabel, modelSchema } from '../contract/model.js';
import type { Engine, EngineSetup } from '../engines/engine.js';
import { loadEngine } from '../engines/registry.js';

function setupOf(job: Job, slot: number, model: Model): EngineSetup {
  const options = job.fallback[slot - 1]?.engine;
  return {
    model,
    options: options ?? ownEngine(job),
    platform: job.platform.name,
    grounded: job.grounder !== undefined && (options === undefined || options.name === 'scalecua'),
  };
}

/** The engine and the model behind an agent. */
export async function equip(job: Job, agent: Agent): Promise<{ engine: Engine; setup: EngineSetup }> {
  const own = (agent.engine === 'plan' && job.planModel) || job.model;
  const model = job.fallback[agent.slot - 1]?.model ?? own ?? modelSchema.parse(agent.model);
  const setup = setupOf(job, agent.slot, model);
  return { setup, engine: await loadEngine(agent.engine === 'plan' ? 'plan' : setup.options.name) };
}

async function agentFor(job: Job, slot: number, model: Model, plans: boolean): Promise<Agent> {
  const setup = setupOf(job, slot, model);
  const name = plans ? 'plan' : setup.options.name;
  const engine = await loadEngine(name);
  if (setup.options.prompt !== undefined && setup.options.template === undefined) {
    throw new UsageError('A worker reads no local file: give the text of engine.prompt as engine.template.');
  }
  // Yutori's server sets the prompt and the tools itself.
  const misusesYutori = (model.provider === 'yutori' && name !== 'yutori') || job.grounder?.provider === 'yutori';
  const refusal = misusesYutori
    ? 'The provider yutori works only as the model of the yutori engine. To plan above it, name a planModel.'
    : engine.refuses?.(setup);
  if (refusal) throw new UsageError(refusal);
  const secondLook = job.verify ?? setup.options.name === 'dom';
  return {
    engine: name,
    model: modelLabel(model),
    slot,
    needs: engine.needs(setup),
    secondLook,
    takesQuestions: name !== 'yutori',
  };
}

/** Who takes the run's turns, in order. Throws `UsageError` for a pairing that cannot work. */
export async function lineUp(job: Job): Promise<Pick<Rules, 'agents' | 'subtaskAgents'>> {
  const all = (plans: boolean): Promise<Agent[]> => {
    const fallbacks = job.fallback.map(({ model }) => (plans && model.provider === 'yutori' ? undefined : model));
    const models = [plans && job.model ? (job.planModel ?? job.model) : job.model, ...fallbacks];
    return Promise.all(models.flatMap((model, slot) => (model ? [agentFor(job, slot, model, plans)] : [])));
  };
  const plans = job.plan || job.planModel !== undefined;
  const needs = { screenshot: true, tree: false };
  const recipe: Agent[] = job.recipe
    ? [{ engine: 'recipe', model: null, slot: 0, needs, secondLook: job.verify ?? false, takesQuestions: false }]
    : [];
  return { agents: [...recipe, ...(await all(plans))], subtaskAgents: plans ? await all(false) : [] };
}
