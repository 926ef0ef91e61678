import { z } from 'zod';
import type { ActionType } from './action.js';
import { shorthand } from './shorthand.js';

export const PLATFORM_NAMES = ['web', 'desktop', 'android', 'osworld'] as const;
export type PlatformName = (typeof PLATFORM_NAMES)[number];

const side = z.number().int().min(200).max(7680);
const viewport = z.tuple([side, side]).describe('Width and height');

export const platformSchema = shorthand(
  z.discriminatedUnion('name', [
    z.strictObject({
      name: z.literal('web'),
      viewport: viewport.default([1280, 720]),
      pixelRatio: z.number().min(0.5).max(4).default(1),
      locale: z.string().optional(),
      timezone: z.string().optional(),
      proxy: shorthand(
        z.strictObject({
          server: z.string().regex(/^[^@]+$/, 'Give the credentials as username and password'),
          username: z.string().optional(),
          password: z
            .string()
            .regex(/^\{\{secret:[\w.-]+\}\}$/, 'Must be a {{secret:name}} placeholder')
            .optional(),
        }),
        (server) => ({ server }),
      ).optional(),
    }),
    z.strictObject({ name: z.literal('desktop'), viewport: viewport.optional() }),
    z.strictObject({ name: z.literal('android') }),
    z.strictObject({ name: z.literal('osworld') }),
  ]),
  (name) => ({ name }),
  PLATFORM_NAMES,
);
export type PlatformOptions = z.infer<typeof platformSchema>;

/** What a device can do. `wait`, `zoom` and the control actions work on all of them and are not listed. */
export const abilitiesSchema = z.object({
  actions: z.array(z.custom<ActionType>((value) => typeof value === 'string')),
  os: z.enum(['linux', 'macos', 'windows', 'android']),
});
export type Abilities = z.infer<typeof abilitiesSchema>;

export const setupSchema = z.strictObject({
  script: z.string().optional().describe('JavaScript to run in the first page'),
  app: z.string().optional().describe('An Android app to open'),
  steps: z
    .array(z.object({ type: z.string(), parameters: z.record(z.string(), z.unknown()).default({}) }))
    .optional()
    .describe("An OSWorld task's set-up steps, run in the VM"),
});
export type Setup = z.infer<typeof setupSchema>;

export const checkSchema = z.strictObject({
  text: z.string().min(1).optional().describe('Text that must be on the screen'),
  url: z.string().min(1).optional().describe('Part of the last URL; * stands for anything'),
  file: z
    .string()
    .min(1)
    .optional()
    .describe('The name of a file that must have been downloaded; * stands for anything'),
  script: z.string().min(1).optional().describe('An expression that must be truthy in the page'),
});
export type Check = z.infer<typeof checkSchema>;
