import { stopHosts } from '../host/process.js';
import { stopEmbeddedServer } from '../temporal/embedded.js';

/** Ends what commands leave running in this home folder. */
export async function stopBackground(): Promise<{ hosts: number; server: boolean }> {
  const [hosts, server] = await Promise.all([stopHosts(), stopEmbeddedServer()]);
  return { hosts, server };
}
