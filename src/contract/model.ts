import { z } from 'zod';
import { shorthand } from './shorthand.js';

export const PROVIDER_NAMES = [
  'openai',
  'anthropic',
  'azure',
  'vllm',
  'huggingface',
  'ollama',
  'gemini',
  'qwen',
  'openrouter',
  'volcengine',
  'yutori',
] as const;
export type ProviderName = (typeof PROVIDER_NAMES)[number];

const perMillion = z.number().min(0);

/** How a model writes a point. */
const coordinatesSchema = shorthand(
  z.discriminatedUnion('kind', [
    z.strictObject({ kind: z.literal('pixels') }),
    z.strictObject({
      kind: z.literal('grid'),
      width: z.number().positive().default(1000),
      height: z.number().positive().optional(),
    }),
    z.strictObject({
      kind: z.literal('smart-resize'),
      minPixels: z.number().int().positive().optional(),
      maxPixels: z.number().int().positive().optional(),
    }),
  ]),
  (kind) => (kind === 'grid' ? { kind, height: 1000 } : { kind }),
  ['pixels', 'grid', 'smart-resize'],
);
export type Coordinates = z.infer<typeof coordinatesSchema>;

export const modelSchema = shorthand(
  z.strictObject({
    provider: z.enum(PROVIDER_NAMES),
    name: z.string().min(1, 'Write the model as provider/name'),
    baseUrl: z.url({ protocol: /^https?$/ }).optional(),
    temperature: z.number().min(0).max(2).optional(),
    topP: z.number().min(0).max(1).optional(),
    maxTokens: z.number().int().positive().optional(),
    thinking: z
      .union([z.boolean(), z.enum(['minimal', 'low', 'medium', 'high', 'xhigh', 'max']), z.number().int().min(1024)])
      .optional()
      .describe('On or off, an effort, or a budget in tokens'),
    imageDetail: z.enum(['low', 'high', 'auto', 'original']).optional(),
    maxImages: z.number().int().positive().optional().describe('The most images in one request. The latest are kept.'),
    textLast: z.boolean().optional().describe('Put the text of a message after its images'),
    coordinates: coordinatesSchema.optional(),
    price: z
      .strictObject({
        input: perMillion,
        output: perMillion,
        cacheRead: perMillion.optional(),
        cacheWrite: perMillion.optional(),
      })
      .optional()
      .describe('US dollars for a million tokens'),
    requestsPerMinute: z
      .number()
      .int()
      .min(1)
      .max(60_000)
      .optional()
      .describe('The most that all workers send together'),
    retry: z
      .strictObject({
        attempts: z.number().int().min(1).max(100).default(8),
        maxWaitSeconds: z
          .number()
          .positive()
          .default(7200)
          .describe('A longer Retry-After counts as a failure for good'),
        timeoutSeconds: z.number().positive().max(3000).default(300),
      })
      .prefault({}),
    extra: z.record(z.string(), z.unknown()).optional().describe('Request fields, passed through as they are'),
  }),
  (text) => {
    const [provider, ...name] = text.split('/');
    return { provider, name: name.join('/') };
  },
);
export type Model = z.infer<typeof modelSchema>;

export function modelLabel(model: Model): string {
  return `${model.provider}/${model.name}`;
}
