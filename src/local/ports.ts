import { rm } from 'node:fs/promises';
import { join } from 'node:path';
import { addClaim, liveClaims } from './claims.js';
import { homePath } from './home.js';
import type { ProcessIdentity } from './identity.js';

/** Marks a port as ours until the returned function is called or `owner` (this process by default) ends. */
export async function registerPort(
  port: number,
  owner?: ProcessIdentity,
  home = homePath(),
): Promise<() => Promise<void>> {
  const folder = join(home, 'ports');
  const claim = addClaim(folder, String(port), owner);
  return () => rm(join(folder, claim), { force: true });
}

/** The ports that live Steadyhand processes of this home listen on. The agent's browser is kept off them. */
export function ownPorts(): number[] {
  return [...new Set(liveClaims(homePath('ports')).map(({ label }) => Number(label)))];
}
