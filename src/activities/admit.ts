import { UsageError } from '../contract/errors.js';
import type { Job } from '../contract/job.js';
import type { Rules } from '../contract/loop.js';
import { type Model, modelLabel } from '../contract/model.js';
import { fillInputs } from '../contract/placeholders.js';
import { locatesOutput } from '../contract/recipe.js';
import { accessProblem, addressVariables, DEFAULT_KEY_VARIABLES, defaultModel, missingKey } from '../models/access.js';
import { warmProvider } from '../models/call.js';
import { isPriced } from '../models/price.js';
import type { ModelAccess } from './context.js';
import { lineUp } from './line-up.js';
import { outputValidator } from './output.js';

const DEFAULT_STEPS = 50;

function modelsOf(job: Job): Model[] {
  return [job.model, job.planModel, job.grounder, ...job.fallback.map(({ model }) => model)].filter(
    (model) => model !== undefined,
  );
}

/** A job with no model gets one from the keys that are set. A recipe does not: it must spend nothing unasked. */
export function withModel(job: Job, env: ModelAccess['env']): Job {
  return job.model || job.recipe ? job : { ...job, model: defaultModel(env) };
}

function platformProblem({ platform: { name }, ...job }: Job): string | undefined {
  const webOnly = {
    allow: job.allow,
    profile: job.profile,
    'check.url': job.check?.url,
    'check.script': job.check?.script,
    'setup.script': job.setup?.script,
  };
  const [field] = Object.entries(webOnly).find(([, value]) => value !== undefined) ?? [];
  if (field && name !== 'web') return `${field} works on the web only, not on ${name}.`;
  if (job.setup?.app && name !== 'android') return 'setup.app works on android only.';
  if (job.setup?.steps && name !== 'osworld') return 'setup.steps works on osworld only.';
  if (name !== 'web' || !job.url) return undefined;
  const isWebAddress = URL.canParse(job.url) && ['http:', 'https:'].includes(new URL(job.url).protocol);
  return isWebAddress ? undefined : `url must start with http:// or https://, but is ${JSON.stringify(job.url)}.`;
}

/** Why the job cannot do without a model, if it cannot. */
export function modelNeed(job: Job): string | undefined {
  if (!job.recipe) return 'The job needs a model';
  if (job.verify && !job.check) return 'verify needs a model';
  if (job.output && !locatesOutput(job.recipe, job.output))
    return 'The recipe does not say where the output stands, so reading it needs a model';
  return undefined;
}

/**
 * The rules for a job that can work; throws `UsageError` for one that cannot.
 * Without `access` it checks only what holds on any worker.
 */
export async function admit(written: Job, access?: ModelAccess): Promise<Omit<Rules, 'notifies' | 'sealed'>> {
  const job = fillInputs(access ? withModel(written, access.env) : written);
  const models = modelsOf(job);
  const need = access && !job.model && job.fallback.length === 0 && modelNeed(job);
  if (need)
    throw new UsageError(
      `${need}. Name one with --model PROVIDER/NAME${job.recipe ? '' : `, or set ${DEFAULT_KEY_VARIABLES.join(' or ')}`}.`,
    );
  const agents = await lineUp(job);
  const problem =
    platformProblem(job) ??
    models.map((model) => access && accessProblem(model, access.env, access.trusted)).find(Boolean);
  if (problem) throw new UsageError(problem);
  const asksModel = job.questions === 'model' || (job.verify && !job.check);
  if (asksModel && models.length > 0 && !agents.agents.some(({ takesQuestions }) => takesQuestions)) {
    throw new UsageError(
      "verify and `questions: model` need a model that takes questions, which yutori's does not. Add one as a fallback.",
    );
  }
  for (const model of job.limits.usd ? models : []) {
    if (!(await isPriced(model)))
      throw new UsageError(
        `limits.usd cannot be kept, since ${modelLabel(model)} has no known price. Give the model a price.`,
      );
  }
  if (job.output) await outputValidator(job.output);
  return {
    ...agents,
    platform: job.platform.name,
    limits: { ...job.limits, steps: job.limits.steps ?? DEFAULT_STEPS + (job.recipe?.steps.length ?? 0) },
    questions: job.questions,
    onUnknown: job.onUnknown,
    hasCheck: Object.keys(job.check ?? {}).length > 0,
    hasOutput: job.output !== undefined,
  };
}

export function keysMissing(job: Job, env: ModelAccess['env']): string[] {
  return [...new Set(modelsOf(job).flatMap((model) => missingKey(model, env) ?? []))];
}

/** The variables that send the job's models to other endpoints, with their values. */
export function endpointVariables(job: Job, env: ModelAccess['env']): Record<string, string> {
  const names = modelsOf(job).flatMap(({ provider }) => addressVariables(provider));
  return Object.fromEntries(names.flatMap((name) => (env[name] ? [[name, env[name]]] : [])));
}

/** Loads the SDK that the job will need, or with no job, the one that is most likely. */
export async function warmModel(job: Job | undefined, env: ModelAccess['env']): Promise<void> {
  const model = job ? job.model : defaultModel(env);
  if (model && !job?.recipe) await warmProvider(model);
}

/** The model that a job with none would get. Throws if no key is set. */
export function usableModel(env: ModelAccess['env']): string {
  const model = defaultModel(env);
  if (!model)
    throw new UsageError(
      `Only recipes and local models work until one of these is set: ${DEFAULT_KEY_VARIABLES.join(', ')}`,
    );
  return modelLabel(model);
}
