import { z } from 'zod';
import { UsageError } from '../contract/errors.js';
import { siteSchema } from '../contract/job.js';
import { PLATFORM_NAMES } from '../contract/platform.js';
import type { Secret } from '../host/protocol.js';
import { YamlFile } from '../local/yaml-file.js';

const entrySchema = z
  .strictObject({
    value: z.string().min(1).optional(),
    env: z.string().optional(),
    totp: z.string().optional(),
    sites: z.array(siteSchema).default([]),
    platforms: z.array(z.enum(PLATFORM_NAMES).exclude(['web'])).default([]),
  })
  .refine(
    ({ value, env, totp }) => [value, env, totp].filter(Boolean).length === 1,
    'Give exactly one of value, env and totp',
  )
  .refine(
    ({ sites, platforms }) => sites.length + platforms.length > 0,
    'Say where it may be typed: sites, or platforms',
  );

const fileSchema = z.record(z.string(), entrySchema);

async function toSecret(
  name: string,
  { value, env, totp, sites, platforms }: z.infer<typeof entrySchema>,
): Promise<Secret> {
  const text = value ?? totp ?? process.env[env ?? ''];
  if (!text) throw new UsageError(`The secret ${name} comes from the variable ${env}, which is not set.`);
  try {
    if (totp) (await import('../host/totp.js')).totpFrom(totp).generate();
  } catch {
    throw new UsageError(`The totp of the secret ${name} is neither a base32 seed nor an otpauth:// URI.`);
  }
  return { name, text, kind: totp ? 'totp' : 'value', sites, platforms };
}

/** Reads a secrets file. The result gives the secrets of the names asked for, and throws if one cannot be had. */
export async function readSecretsFile(path: string | undefined): Promise<(names: string[]) => Promise<Secret[]>> {
  const entries = new Map(Object.entries(path ? (await YamlFile.read(path, 'secrets file')).parse(fileSchema) : {}));
  return (names) =>
    Promise.all(
      names.map(async (name) => {
        const entry = entries.get(name);
        if (entry) return toSecret(name, entry);
        throw new UsageError(
          `The job names the secret ${name}, but ${path ? "the worker's secrets file does not" : 'the worker was given no --secrets file'}.`,
        );
      }),
    );
}
