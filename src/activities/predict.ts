import { activityInfo } from '@temporalio/activity';
import type { BlobId } from '../contract/blob.js';
import type { Job } from '../contract/job.js';
import type { Agent, Prediction, Screen } from '../contract/loop.js';
import { observationSchema } from '../contract/observation.js';
import type { Abilities } from '../contract/platform.js';
import type { Recipe } from '../contract/recipe.js';
import type { Step } from '../contract/step.js';
import type { Turn } from '../engines/engine.js';
import { playRecipe } from '../engines/recipe/index.js';
import { taskText } from '../engines/task.js';
import type { StoredRun } from '../store/stored-run.js';
import { consult, isOverflow, understand } from './consult.js';
import type { AgentContext } from './context.js';
import { loadJob } from './jobs.js';
import { equip } from './line-up.js';
import { type Memory, recall } from './memory.js';
import { toPlan } from './plan.js';
import { awaitRepair } from './repairs.js';
import { show } from './show.js';

interface Question {
  run: string;
  key: string;
  agent: Agent;
  abilities: Abilities;
  screen: Screen;
  memory?: BlobId;
  /** The agent's last step. It is stored here, which saves each turn an activity. */
  previous?: Step;
  step: number;
  isLastStep: boolean;
  notes: string[];
  problem?: string;
  subtask?: string;
}

type Thought = { memory: Memory } & Pick<Prediction, 'calls'> & DistributiveOmit<Prediction, 'memory' | 'calls' | 'ms'>;
type DistributiveOmit<T, Key extends PropertyKey> = T extends unknown ? Omit<T, Key> : never;

async function play(
  context: AgentContext,
  job: Job,
  own: Recipe,
  question: Question,
  earlier: Memory,
): Promise<Thought> {
  const { previous, screen } = question;
  let memory = earlier;
  let next = playRecipe(
    memory.mended?.recipe ?? own,
    job.inputs,
    memory.recipe,
    previous?.actions[0],
    screen.generation,
  );
  if ('gaveUp' in next && next.misfitAt !== undefined && !activityInfo().isLocal) {
    const mended = await awaitRepair(context, question.run, next.misfitAt, memory.mended?.blob);
    if (mended) {
      memory = { ...memory, mended };
      next = playRecipe(mended.recipe, job.inputs, memory.recipe, undefined, screen.generation);
    }
  }
  if ('gaveUp' in next) return { gaveUp: next.gaveUp, calls: [], memory: { ...memory, decided: undefined } };
  const decided = { index: question.step, summary: next.thought };
  return {
    plan: { thought: next.thought, actions: [next.action] },
    calls: [],
    memory: { ...memory, recipe: next.place, decided },
  };
}

async function think(
  context: AgentContext,
  run: StoredRun,
  job: Job,
  question: Question,
  memory: Memory,
): Promise<Thought> {
  const { agent, previous, key } = question;
  const [{ engine, setup }, observation] = await Promise.all([
    equip(job, agent),
    run.json(question.screen.observation, observationSchema),
  ]);
  const view = engine.view(setup, observation.screenshot ?? observation.size, observation.size);
  const owner = `${agent.engine}/${agent.slot}`;
  const isOwn = memory.owner === owner;
  const turn: Turn = {
    ...setup,
    ...(await show(run, observation, view)),
    task: taskText(job, question.subtask),
    abilities: question.abilities,
    step: question.step,
    isLastStep: question.isLastStep,
    observation,
    view,
    log: memory.log,
    results: isOwn && previous && previous.index === memory.decided?.index ? previous.actions : [],
    problem: question.problem,
    notes: question.notes,
    transcript: isOwn ? memory.transcript : [],
    memory: memory.notes,
  };
  const { request, keep } = engine.prompt(turn);
  const answered = await consult(context, { run, key, purpose: 'turn', model: setup.model }, request).catch(
    (error: unknown) => {
      if (!isOverflow(error) || (turn.transcript.length === 0 && turn.results.length === 0 && turn.log.length <= 3))
        throw error;
    },
  );
  // The context window is full: start over from the log, and if that is too long as well, from its end.
  if (!answered)
    return think(context, run, job, question, { ...memory, owner: '', log: isOwn ? memory.log : memory.log.slice(-3) });

  const { reply, call } = answered;
  const kept = { ...memory, owner, transcript: keep ? [...keep, reply.message] : [], decided: undefined };
  const understood = understand(reply, () => {
    const decision = engine.parse(reply, turn);
    return { decision, plan: toPlan(decision, reply, turn, question.screen) };
  });
  if ('problem' in understood) return { ...understood, calls: [{ ...call, ...understood }], memory: kept };
  const { decision, plan } = understood.meaning;
  const decided = { index: question.step, summary: decision.summary ?? (decision.thought || plan.thought) };
  return { plan, calls: [call], memory: { ...kept, decided, notes: decision.memory ?? memory.notes } };
}

/** Decides the next turn, by the recipe or by a model. */
export async function predict(context: AgentContext, question: Question): Promise<Prediction> {
  const startedAt = performance.now();
  const run = context.store.run(question.run);
  const [{ job }, memory] = await Promise.all([
    loadJob(run),
    recall(run, question.memory, question.previous),
    question.previous && run.saveStep(question.previous),
  ]);
  const thought =
    job.recipe && question.agent.model === null
      ? await play(context, job, job.recipe, question, memory)
      : await think(context, run, job, question, memory);
  return { ...thought, memory: await run.putJson(thought.memory), ms: Math.round(performance.now() - startedAt) };
}
