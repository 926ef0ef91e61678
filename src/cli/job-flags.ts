import { resolve } from 'node:path';
import { type Command, InvalidArgumentError, Option } from 'commander';
import type { JobDraft } from '../client/job-file.js';
import { UsageError } from '../contract/errors.js';
import type { DeviceOptions } from '../workers/options.js';

export interface JobFlags {
  file?: string;
  url?: string;
  platform?: string;
  engine?: string;
  model?: string;
  grounder?: string;
  fallback?: string[];
  maxSteps?: number;
  input?: string[];
  recipe?: string;
  id?: string;
}

export interface DeviceFlags {
  secrets?: string;
  device?: string[];
  headed?: boolean;
  app?: string;
  reset?: string;
}

export function repeatable(value: string, earlier: string[] = []): string[] {
  return [...earlier, value];
}

export function wholeNumber(text: string): number {
  if (!/^[1-9]\d{0,8}$/.test(text)) throw new InvalidArgumentError('It must be a whole number from 1.');
  return Number(text);
}

export function withJobFlags(
  command: Command,
  model = new Option('--model <PROVIDER/NAME>', 'by default, chosen from the keys that are set'),
): Command {
  return command
    .option('-f, --file <JOB.yaml>', 'the job file, which the other flags override')
    .option('--url <URL>', 'where to begin')
    .option('--platform <NAME>', 'web, desktop, android or osworld')
    .option('--engine <NAME>', 'how the model sees and acts; dom by default')
    .addOption(model)
    .option('--grounder <PROVIDER/NAME>', 'a model that finds the targets that --model describes')
    .option('--fallback <PROVIDER/NAME>', 'takes over if the model fails; repeatable', repeatable)
    .option('--max-steps <N>', 'the limit of steps', wholeNumber)
    .option('--input <NAME=VALUE>', 'fills {{NAME}}; repeatable', repeatable)
    .option('--recipe <FILE>', 'play this recipe before asking any model')
    .option('--id <ID>', 'an id is never run twice');
}

export function withDeviceFlags(command: Command): Command {
  return command
    .option('--secrets <FILE>', 'the secrets that jobs may type, each bound to its sites')
    .option(
      '--device <ADDRESS>',
      'a display, "virtual", an adb serial, a VM\'s URL or a CDP endpoint; repeatable',
      repeatable,
    )
    .option('--headed', 'show the browser')
    .option('--app <COMMAND>', 'the application to start on a virtual display')
    .option('--reset <COMMAND>', 'a shell command to run after each session');
}

export function deviceOptions({ secrets, device, headed, app, reset }: DeviceFlags): DeviceOptions {
  return { secrets: secrets && resolve(secrets), devices: device, headed, app, reset };
}

function inputsOf(pairs: string[]): Record<string, string> {
  return Object.fromEntries(
    pairs.map((pair) => {
      const [, name, value] = /^([^=]+)=(.*)$/s.exec(pair) ?? [];
      if (name === undefined || value === undefined)
        throw new UsageError(`--input takes NAME=VALUE, not ${JSON.stringify(pair)}.`);
      return [name.trim(), value];
    }),
  );
}

/** The job file with the flags laid over it. It is validated when it is prepared. */
export async function jobFrom(task: string | undefined, flags: JobFlags): Promise<Record<string, unknown>> {
  if (task && /^\S+\.(ya?ml|json)$/i.test(task))
    throw new UsageError(`${task} looks like a job file, not a task. Give it with -f.`);
  const file: Partial<JobDraft> = flags.file
    ? await (await import('../client/job-file.js')).readJobFile(flags.file)
    : {};
  const { url, model, grounder, fallback, recipe, id } = flags;
  const overrides = {
    task,
    url,
    model,
    grounder,
    fallback,
    recipe,
    id,
    // A flag that names what the file has already keeps the file's options for it.
    platform: flags.platform === file.platform?.name ? undefined : flags.platform,
    engine: flags.engine === file.engine?.name ? undefined : flags.engine,
    inputs: { ...file.inputs, ...inputsOf(flags.input ?? []) },
    limits: { ...file.limits, steps: flags.maxSteps ?? file.limits?.steps },
  };
  return { ...file, ...Object.fromEntries(Object.entries(overrides).filter(([, value]) => value !== undefined)) };
}
