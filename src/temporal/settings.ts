import { existsSync, readFileSync } from 'node:fs';
import { homedir } from 'node:os';
import { join } from 'node:path';
import type { ConnectionOptions } from '@temporalio/client';
import type { ClientConnectConfig } from '@temporalio/envconfig';
import { messageOf, UsageError } from '../contract/errors.js';

export interface Cluster {
  // Not envconfig's type: it brings in the worker's declarations, which do not compile with newer @types/node.
  connectionOptions: {
    address: string;
    tls?: ConnectionOptions['tls'];
    apiKey?: string;
    metadata?: ConnectionOptions['metadata'];
  };
  namespace: string;
}

function profilesFile(): string {
  const folder =
    process.platform === 'darwin'
      ? join(homedir(), 'Library', 'Application Support')
      : process.env.XDG_CONFIG_HOME || join(homedir(), '.config');
  return process.env.TEMPORAL_CONFIG_FILE || join(folder, 'temporalio', 'temporal.toml');
}

/** A quick look, which spares most commands the loading of Temporal's settings reader. */
export function hasClusterSettings(): boolean {
  const { env } = process;
  const isSet = env.TEMPORAL_ADDRESS || env.TEMPORAL_API_KEY || env.TEMPORAL_PROFILE || env.TEMPORAL_CONFIG_FILE;
  return Boolean(isSet) || existsSync(profilesFile());
}

/** The cluster that Temporal's standard variables and profiles select, if they give an address. */
export async function chosenCluster(): Promise<Cluster | undefined> {
  if (!hasClusterSettings()) return undefined;
  const { connectionOptions, namespace = 'default' } = await readSettings();
  const address = connectionOptions.address?.trim();
  if (address?.includes('://')) {
    throw new UsageError(
      `Temporal's address is HOST:PORT, not a URL such as ${address}. TEMPORAL_TLS=true turns on TLS.`,
    );
  }
  if (address) return { connectionOptions: { ...connectionOptions, address }, namespace };
  if (connectionOptions.apiKey) throw new UsageError('A Temporal API key is set, but TEMPORAL_ADDRESS is not.');
  return undefined;
}

async function readSettings(): Promise<ClientConnectConfig> {
  const file = process.env.TEMPORAL_CONFIG_FILE;
  // The reader passes over a missing file, which would quietly put runs on the embedded server.
  if (file && !existsSync(file)) throw new UsageError(`TEMPORAL_CONFIG_FILE is set to ${file}, which does not exist.`);
  const { loadClientConnectConfig } = await import('@temporalio/envconfig');
  // `NAME=` in a .env file means that it is not set.
  const set = Object.entries(process.env).flatMap(([name, value]) => (value ? [[name, value] as const] : []));
  try {
    const text = existsSync(profilesFile()) ? readFileSync(profilesFile(), 'utf8').trim() : '';
    // The reader fails on a file with no profiles in it.
    const data = /^[^#\n]*profile/m.test(text) ? text : '[profile]';
    return loadClientConnectConfig({ configSource: { data }, overrideEnvVars: Object.fromEntries(set) });
  } catch (error) {
    // Later lines quote the file, which can hold a key.
    throw new UsageError(`Temporal's connection settings cannot be read: ${messageOf(error).split('\n')[0]}`);
  }
}
