import { setTimeout as delay } from 'node:timers/promises';
import { z } from 'zod';
import { ActionError, messageOf } from '../../contract/errors.js';
import type { Size } from '../../contract/geometry.js';
import { mapStrings } from '../../contract/placeholders.js';
import type { Setup } from '../../contract/platform.js';
import type { Guest } from './guest.js';
import { lastError } from './input.js';

type Run = (guest: Guest) => Promise<unknown>;

const command = z.strictObject({
  command: z.union([z.string(), z.array(z.string())]),
  shell: z.boolean().default(false),
});
const path = z.strictObject({ path: z.string() });
const window = z.strictObject({
  window_name: z.string(),
  strict: z.boolean().optional(),
  by_class: z.boolean().optional(),
});

function posted(endpoint: string, schema: z.ZodType<object>): z.ZodType<Run> {
  return schema.transform(
    (body): Run =>
      (guest) =>
        guest.post(`/setup/${endpoint}`, body),
  );
}

const execute = command.transform(
  (step): Run =>
    async (guest) => {
      const executed = await guest.execute(step.command, step.shell);
      if (executed.returncode !== 0) throw new Error(`it exited with ${executed.returncode}. ${lastError(executed)}`);
    },
);

/** Each kind of step that the guest's API offers, from its parameters to the way to run it. */
const STEPS = new Map<string, z.ZodType<Run>>(
  Object.entries({
    execute,
    command: execute,
    launch: posted('launch', command),
    open: posted('open_file', path),
    activate_window: posted('activate_window', window),
    close_window: posted('close_window', window),
    download: z
      .strictObject({ files: z.array(z.object({ url: z.url({ protocol: /^https?$/ }), path: z.string() })) })
      .transform(
        ({ files }): Run =>
          async (guest) => {
            for (const file of files) await guest.post('/setup/download_file', file);
          },
      ),
    sleep: z.strictObject({ seconds: z.number().min(0).max(600) }).transform(
      ({ seconds }): Run =>
        () =>
          delay(seconds * 1000),
    ),
  }),
);

function withScreenSize(text: string, { width, height }: Size): string {
  return text.replaceAll(/\{SCREEN_(WIDTH|HEIGHT)(_HALF)?\}/g, (_, side: string, half?: string) =>
    String(Math.floor((side === 'WIDTH' ? width : height) / (half ? 2 : 1))),
  );
}

/** Checks every step before it runs any. */
export async function runSetupSteps(guest: Guest, steps: NonNullable<Setup['steps']>, size: Size): Promise<void> {
  const planned = steps.map(({ type, parameters }, index) => {
    const label = `Set-up step ${index + 1} (${type})`;
    const parsed = STEPS.get(type)?.safeParse(mapStrings(parameters, (text) => withScreenSize(text, size)));
    if (!parsed) {
      const offered = [...STEPS.keys()].join(', ');
      throw new ActionError(
        `${label} cannot be done through the guest's API, which offers ${offered}. No step was run.`,
      );
    }
    if (!parsed.success)
      throw new ActionError(`${label} is not valid, so no step was run. ${z.prettifyError(parsed.error)}`);
    return { label, run: parsed.data };
  });
  for (const { label, run } of planned) {
    // Never a DeviceLost, on which the host would run the steps again from the first.
    await run(guest).catch((error: unknown) => {
      throw new ActionError(`${label} failed: ${messageOf(error)}`.trim());
    });
  }
}
