import { z } from 'zod';
import type { BlobId } from '../contract/blob.js';
import type { Job } from '../contract/job.js';
import type { Agent, Claim, Review, Screen } from '../contract/loop.js';
import { observationSchema } from '../contract/observation.js';
import { locatesOutput } from '../contract/recipe.js';
import type { ModelCall, Step } from '../contract/step.js';
import { readJsonReply } from '../engines/json-reply.js';
import { pageView } from '../engines/page-view.js';
import { readLocated } from '../engines/recipe/output.js';
import { answerQuestion, type Evidence, type Inquiry, readOutput, secondLook } from '../engines/review/index.js';
import { taskText } from '../engines/task.js';
import { noteLastPage } from '../store/recording.js';
import type { StoredRun } from '../store/stored-run.js';
import { inquire } from './consult.js';
import type { AgentContext } from './context.js';
import { loadJob } from './jobs.js';
import { equip } from './line-up.js';
import { recall } from './memory.js';
import { outputValidator } from './output.js';
import { show } from './show.js';

export interface Case {
  run: string;
  key: string;
  /** Whose model is asked. Absent if the job has none, or a limit forbids another call. */
  agent?: Agent;
  screen: Screen;
  memory?: BlobId;
  /** The step so far. */
  step?: Step;
  notes: string[];
  subtask?: string;
}

type Settled = { output: unknown } | { problem: string };

type Ask = <Answer>(
  purpose: ModelCall['purpose'],
  build: (evidence: Evidence) => Inquiry<Answer>,
) => Promise<{ meaning: Answer } | { problem: string }>;

function asker(context: AgentContext, job: Job, { key, agent, ...facts }: Case, calls: ModelCall[]): Ask {
  return async (purpose, build) => {
    if (!agent) return { problem: 'no model could be asked' };
    const run = context.store.run(facts.run);
    const [{ setup }, observation, memory] = await Promise.all([
      equip(job, agent),
      run.json(facts.screen.observation, observationSchema),
      recall(run, facts.memory, facts.step),
    ]);
    const { image } = await show(run, observation, pageView(setup.model, observation.screenshot ?? observation.size));
    const evidence = {
      task: taskText(job, facts.subtask),
      log: memory.log,
      memory: memory.notes,
      notes: facts.notes,
      observation,
      image,
    };
    return inquire(context, { run, key, purpose, model: setup.model }, build(evidence), calls);
  };
}

/** The page's whole text is captured for a recipe's sake, and a model that has stated its output is not made to pay for it. */
function withoutText(evidence: Evidence): Evidence {
  return { ...evidence, observation: { ...evidence.observation, text: undefined } };
}

function jsonIn(answer = ''): unknown {
  try {
    return readJsonReply(answer, z.unknown());
  } catch {
    return undefined;
  }
}

/** The output as it stands where the recipe says, if the recipe made the claim. */
async function readByRecipe(run: StoredRun, job: Job, facts: Case): Promise<Settled | undefined> {
  if (facts.step?.engine !== 'recipe') return undefined;
  const recipe = (await recall(run, facts.memory, undefined)).mended?.recipe ?? job.recipe;
  if (!recipe?.output || !locatesOutput(recipe, job.output)) return undefined;
  return readLocated((await run.json(facts.screen.observation, observationSchema)).text ?? '', recipe.output);
}

/** Engines that cannot state an output have it taken from their answer, or else read off the screen by one more call. */
async function settleOutput(
  schema: Record<string, unknown>,
  claim: Claim | undefined,
  located: Settled | undefined,
  ask: Ask,
): Promise<Settled> {
  const mismatch = await outputValidator(schema);
  if (located && 'output' in located && !mismatch(located.output)) return located;
  let output = claim?.output ?? jsonIn(claim?.answer);
  if (claim?.output === undefined && mismatch(output)) {
    const read = await ask('output', (evidence) => readOutput(evidence, claim));
    const missing = 'problem' in read ? read.problem : read.meaning.output === undefined && read.meaning.missing;
    const misplaced = located && 'problem' in located ? `${located.problem}, and ` : '';
    if (missing) return { problem: `The output could not be read: ${misplaced}${missing}` };
    output = 'meaning' in read ? read.meaning.output : undefined;
  }
  const problem = mismatch(output);
  return problem ? { problem: `The output does not fit the schema: ${problem}` } : { output };
}

/** Judges a claim of done, or with no claim, whether a run that is being stopped has done its work anyway. */
export async function review(
  context: AgentContext,
  facts: Case & { claim?: Claim; secondLook: boolean },
): Promise<Review> {
  const run = context.store.run(facts.run);
  const { job } = await loadJob(run);
  const calls: ModelCall[] = [];
  const ask = asker(context, job, facts, calls);
  const schema = facts.subtask ? undefined : job.output;
  if (schema) await noteLastPage(run, facts.screen.observation);
  const settled = schema
    ? await settleOutput(schema, facts.claim, await readByRecipe(run, job, facts), ask)
    : { output: facts.claim?.output };
  if ('problem' in settled || !facts.secondLook) return { calls, ...settled };
  const verdict = await ask('second-look', (evidence) =>
    secondLook(
      facts.claim?.output === undefined ? evidence : withoutText(evidence),
      facts.claim && { ...facts.claim, ...settled },
    ),
  );
  if ('problem' in verdict) return { calls, problem: `A second look gave no verdict: ${verdict.problem}` };
  return verdict.meaning.achieved
    ? { calls, ...settled }
    : { calls, problem: `A second look found the task unfinished: ${verdict.meaning.reason ?? ''}` };
}

/** Has a model answer the agent's question in the user's place. */
export async function answer(
  context: AgentContext,
  facts: Case & { question: string },
): Promise<{ calls: ModelCall[]; text?: string }> {
  const { job } = await loadJob(context.store.run(facts.run));
  const calls: ModelCall[] = [];
  const answered = await asker(
    context,
    job,
    facts,
    calls,
  )('answer', (evidence) => answerQuestion(evidence, facts.question));
  return { calls, text: 'meaning' in answered ? answered.meaning.answer : undefined };
}
