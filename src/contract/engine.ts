import { z } from 'zod';
import { CLAUDE_TOOLS } from './claude.js';
import { shorthand } from './shorthand.js';

export const ENGINE_NAMES = [
  'dom',
  'openai-cua',
  'anthropic-cua',
  'yutori',
  'ui-tars',
  'scalecua',
  'osworld',
  'operate',
] as const;
export type EngineName = (typeof ENGINE_NAMES)[number];

const prompt = {
  prompt: z.string().optional().describe('The path of a template to use instead of the built-in prompt'),
  template: z.string().max(100_000).optional().describe('Such a template itself. `prompt` is read into this.'),
};
const history = z.number().int().min(0).max(50).optional().describe('How many earlier turns the model sees');
const treeTokens = z.number().int().min(100).optional().describe('The most tokens that the element list may take');

export const engineSchema = shorthand(
  z.discriminatedUnion('name', [
    z.strictObject({ name: z.literal('dom'), ...prompt, history, treeTokens }),
    z.strictObject({ name: z.literal('openai-cua'), ...prompt }),
    z.strictObject({
      name: z.literal('anthropic-cua'),
      ...prompt,
      tool: z
        .enum(CLAUDE_TOOLS)
        .optional()
        .describe('The version of the computer tool. By default it follows from the model.'),
    }),
    z.strictObject({ name: z.literal('yutori'), ...prompt, history, treeTokens }),
    z.strictObject({
      name: z.literal('ui-tars'),
      ...prompt,
      history,
      version: z.enum(['1.0', '1.5', 'doubao']).optional(),
    }),
    z.strictObject({
      name: z.literal('scalecua'),
      ...prompt,
      history,
      thinking: z.boolean().optional().describe('Ask for a <think> section; on unless the model has thinking: false'),
      grounderTemplate: z.string().max(100_000).optional().describe("The grounder's template, if it has its own"),
    }),
    z.strictObject({
      name: z.literal('osworld'),
      ...prompt,
      history,
      treeTokens,
      observation: z.enum(['screenshot', 'a11y_tree', 'screenshot_a11y_tree', 'som']).default('screenshot'),
      actions: z.enum(['pyautogui', 'computer_13']).default('pyautogui'),
    }),
    z.strictObject({
      name: z.literal('operate'),
      ...prompt,
      history,
      locate: z.enum(['text', 'label', 'percent']).default('text'),
    }),
  ]),
  (name) => ({ name }),
  ENGINE_NAMES,
);
export type EngineOptions = z.infer<typeof engineSchema>;
export type OptionsOf<Name extends EngineName> = Extract<EngineOptions, { name: Name }>;
