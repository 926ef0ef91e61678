import { z } from 'zod';
import { readJson, writePrivate } from '../../local/files.js';
import { withLock } from '../../local/lock.js';

const cookieSchema = z.object({
  name: z.string(),
  value: z.string(),
  domain: z.string(),
  path: z.string(),
  /** Unix seconds, or -1 for a session cookie. */
  expires: z.number(),
  httpOnly: z.boolean(),
  secure: z.boolean(),
  sameSite: z.enum(['Strict', 'Lax', 'None']),
  partitionKey: z.string().optional(),
  /** The other half of the partition's key. Without it Playwright puts a site's own cookie where the site never looks. */
  _crHasCrossSiteAncestor: z.boolean().optional(),
});
type Cookie = z.infer<typeof cookieSchema>;

/** Items by origin. */
export const storageSchema = z.record(z.string(), z.record(z.string(), z.string()));
export const loginSchema = z.object({ cookies: z.array(cookieSchema), localStorage: storageSchema });
export type Login = z.infer<typeof loginSchema>;

const profileSchema = loginSchema.extend({ version: z.literal(1) });

export async function readProfile(file: string | undefined): Promise<Login> {
  const { cookies = [], localStorage = {} } = (file ? await readJson(file, profileSchema) : undefined) ?? {};
  return { cookies, localStorage };
}

export function writeProfile(file: string, login: Login): Promise<void> {
  return writePrivate(file, `${JSON.stringify({ version: 1, ...login }, null, 2)}\n`);
}

/** Applies to `saved` what changed from `before` to `after`. */
function merge<Value>(
  saved: Record<string, Value>,
  before: Record<string, Value>,
  after: Record<string, Value>,
): Record<string, Value> {
  const same = (a: unknown, b: unknown): boolean => JSON.stringify(a) === JSON.stringify(b);
  // What another run has renewed meanwhile outlives this run's removal of the older value.
  const kept = Object.entries(saved).filter(([key, value]) => Object.hasOwn(after, key) || !same(before[key], value));
  const changed = Object.entries(after).filter(([key, value]) => !same(before[key], value));
  return Object.fromEntries([...kept, ...changed]);
}

function byIdentity(cookies: Cookie[]): Record<string, Cookie> {
  return Object.fromEntries(
    cookies.map((cookie) => [
      JSON.stringify([cookie.domain, cookie.path, cookie.name, cookie.partitionKey, cookie._crHasCrossSiteAncestor]),
      // The browser rounds the times that it is given.
      cookieSchema.parse({ ...cookie, expires: Math.round(cookie.expires) }),
    ]),
  );
}

/** Saves only what this session changed, so that parallel runs do not undo each other. */
export async function mergeProfile(file: string, before: Login, after: Login): Promise<void> {
  await withLock(`${file}.lock`, async () => {
    const saved = await readProfile(file);
    const cookies = Object.values(
      merge(byIdentity(saved.cookies), byIdentity(before.cookies), byIdentity(after.cookies)),
    );
    const localStorage = { ...saved.localStorage };
    for (const [origin, items] of Object.entries(after.localStorage)) {
      localStorage[origin] = merge(localStorage[origin] ?? {}, before.localStorage[origin] ?? {}, items);
      if (Object.keys(localStorage[origin]).length === 0) delete localStorage[origin];
    }
    await writeProfile(file, { cookies, localStorage });
  });
}
