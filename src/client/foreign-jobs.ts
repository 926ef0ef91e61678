import { readFileSync } from 'node:fs';
import { resolve } from 'node:path';
import { z } from 'zod';
import { messageOf, UsageError } from '../contract/errors.js';
import type { Coordinates } from '../contract/model.js';
import { setupSchema } from '../contract/platform.js';

const text = z.string().nullish();
const amount = z.number().positive().nullish();

/** Only these keys are read, so an `api_key` never reaches the job. */
const scalecuaModelSchema = z.object({
  engine_type: z.enum(['openai', 'anthropic', 'azure', 'vllm', 'huggingface']),
  model: text,
  model_name: text,
  base_url: text,
  azure_endpoint: text,
  endpoint_url: text,
  temperature: z.number().nullish(),
  prompt_template: text,
  enable_thinking: z.boolean().nullish(),
  resize_corrds: z.boolean().nullish(),
  smart_resize: z.boolean().nullish(),
  grounding_width: amount,
  grounding_height: amount,
  grounding_coord: amount,
  min_pixels: amount,
  max_pixels: amount,
});
type ScalecuaModel = z.infer<typeof scalecuaModelSchema>;

const scalecuaSchema = z.object({
  planner_model: scalecuaModelSchema,
  ui_grounding_model: scalecuaModelSchema.nullish(),
});
const osworldSchema = z.object({ instruction: z.string(), config: setupSchema.shape.steps.nullable() });

function read<Schema extends z.ZodType>(schema: Schema, document: unknown, format: string): z.infer<Schema> {
  const parsed = schema.safeParse(document);
  if (!parsed.success) throw new UsageError(`This ${format} cannot be read:\n${z.prettifyError(parsed.error)}`);
  return parsed.data;
}

/** A key that is present but undefined would hide a default, or a flag that is merged in later. */
function defined(fields: Record<string, unknown>): Record<string, unknown> {
  return Object.fromEntries(Object.entries(fields).filter(([, value]) => value !== undefined && value !== null));
}

function coordinatesOf(model: ScalecuaModel): Partial<Coordinates> {
  const width = model.grounding_coord ?? model.grounding_width;
  const height = model.grounding_coord ?? model.grounding_height;
  // No screen is 1 by 1 or 1000 by 1000, so such a size means a grid even where the file does not say so.
  const isResized = model.resize_corrds ?? model.smart_resize ?? (!width || width !== height);
  if (isResized)
    return { kind: 'smart-resize', ...defined({ minPixels: model.min_pixels, maxPixels: model.max_pixels }) };
  return { kind: 'grid', ...defined(width ? { width, height } : { width: 1000, height: 1000 }) };
}

function modelOf(model: ScalecuaModel, points: boolean): Record<string, unknown> {
  return defined({
    provider: model.engine_type,
    // A Text Generation Inference endpoint serves one model, under this name.
    name: model.model ?? model.model_name ?? (model.engine_type === 'huggingface' ? 'tgi' : undefined),
    baseUrl: model.base_url || model.azure_endpoint || model.endpoint_url || undefined,
    temperature: model.temperature ?? (points ? 0 : undefined),
    coordinates: points ? coordinatesOf(model) : undefined,
  });
}

function grounderTemplate(path: string): string {
  try {
    return readFileSync(path, 'utf8');
  } catch (error) {
    throw new UsageError(`The prompt_template of ui_grounding_model cannot be read: ${messageOf(error)}`);
  }
}

function fromScalecua(document: unknown): Record<string, unknown> {
  const { planner_model: planner, ui_grounding_model: grounder } = read(
    scalecuaSchema,
    document,
    'ScaleCUA agent file',
  );
  return defined({
    engine: defined({
      name: 'scalecua',
      prompt: planner.prompt_template ? resolve(planner.prompt_template) : undefined,
      grounderTemplate: grounder?.prompt_template ? grounderTemplate(resolve(grounder.prompt_template)) : undefined,
      thinking: planner.enable_thinking,
    }),
    model: modelOf(planner, !grounder),
    grounder: grounder && modelOf(grounder, true),
  });
}

function fromOsworld(document: unknown): Record<string, unknown> {
  const { instruction, config } = read(osworldSchema, document, 'OSWorld task');
  return {
    task: instruction,
    platform: 'osworld',
    engine: 'osworld',
    ...(config?.length && { setup: { steps: config } }),
  };
}

/** The job that a ScaleCUA agent file or an OSWorld task stands for; undefined for any other document. */
export function fromForeignFormat(document: unknown): Record<string, unknown> | undefined {
  if (typeof document !== 'object' || document === null || 'task' in document) return undefined;
  if ('planner_model' in document || 'ui_grounding_model' in document) return fromScalecua(document);
  const isOsworld = 'instruction' in document && ['evaluator', 'snapshot', 'config'].some((key) => key in document);
  return isOsworld ? fromOsworld(document) : undefined;
}
