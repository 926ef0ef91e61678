import { createHash } from 'node:crypto';
import { Client, Connection, isGrpcServiceError } from '@temporalio/client';
import type { DataConverter } from '@temporalio/common';
import { messageOf, UsageError } from '../contract/errors.js';
import { sealedDataConverter } from './codec.js';
import { useEmbeddedServer } from './embedded.js';
import { type Cluster, chosenCluster } from './settings.js';

const CLUSTER_ANSWER_MS = 10_000;
const GRPC = { notFound: 5, permissionDenied: 7, unauthenticated: 16 };

export interface Temporal extends Cluster {
  client: Client;
  dataConverter: DataConverter;
  sealed: boolean;
  /** A name for this server and namespace that stays the same from one command to the next. */
  cluster: string;
  close(this: void): Promise<void>;
}

/** Connects to the cluster that Temporal's standard settings select, or else to the embedded server. */
export async function connectTemporal(options: { say?(this: void, message: string): void } = {}): Promise<Temporal> {
  const cluster = await chosenCluster();
  return cluster ? connectCluster(cluster) : connectEmbedded(options.say ?? (() => {}));
}

/** Throws unless this is the server that a run or a batch was started on. */
export function requireOwnCluster({ cluster }: Temporal, record: { id: string; cluster?: string }): void {
  if (record.cluster && record.cluster !== cluster) {
    throw new UsageError(
      `${record.id} is on another Temporal server (${record.cluster}, not ${cluster}). Check TEMPORAL_ADDRESS.`,
    );
  }
}

async function connectEmbedded(say: (message: string) => void): Promise<Temporal> {
  const dataConverter = sealedDataConverter();
  const server = await useEmbeddedServer(say);
  const connectionOptions = { address: server.address };
  const connection = await Connection.connect({
    ...connectionOptions,
    connectTimeout: 60_000,
    // A restart takes a fraction of a second, and loopback is never behind a proxy.
    channelArgs: {
      'grpc.initial_reconnect_backoff_ms': 50,
      'grpc.max_reconnect_backoff_ms': 200,
      'grpc.enable_http_proxy': 0,
    },
  }).catch((error: unknown) => {
    server.release();
    throw error;
  });
  let closing: Promise<void> | undefined;
  return {
    client: new Client({ connection, dataConverter }),
    connectionOptions,
    namespace: 'default',
    dataConverter,
    sealed: true,
    cluster: 'embedded',
    close: () => (closing ??= connection.close().finally(() => server.release())),
  };
}

async function connectCluster(cluster: Cluster): Promise<Temporal> {
  const { connectionOptions, namespace } = cluster;
  const key = process.env.STEADYHAND_PAYLOAD_KEY;
  const dataConverter = key ? sealedDataConverter(key) : {};
  const name = await identify(cluster);
  const connection = Connection.lazy(connectionOptions);
  return {
    ...cluster,
    client: new Client({ connection, namespace, dataConverter }),
    dataConverter,
    sealed: Boolean(key),
    cluster: name,
    close: () => connection.close(),
  };
}

/** Asks once, with no retries, so that a wrong setting shows at once. The name does not depend on the address used. */
async function identify({ connectionOptions, namespace }: Cluster): Promise<string> {
  let probe: Connection | undefined;
  try {
    const { workflowService } = (probe = Connection.lazy({ ...connectionOptions, interceptors: [] }));
    const { namespaceInfo } = await probe.withDeadline(Date.now() + CLUSTER_ANSWER_MS, () =>
      workflowService.describeNamespace({ namespace }),
    );
    const id = namespaceInfo?.id || connectionOptions.address;
    return `${namespace}-${createHash('sha256').update(id).digest('hex').slice(0, 8)}`;
  } catch (error) {
    throw new UsageError(`Temporal at ${connectionOptions.address} ${whatWentWrong(error, namespace)}`);
  } finally {
    await probe?.close();
  }
}

function whatWentWrong(error: unknown, namespace: string): string {
  const { code, details } = isGrpcServiceError(error) ? error : { code: undefined, details: messageOf(error) };
  const status: number | undefined = code;
  if (status === GRPC.notFound) return `has no namespace "${namespace}". Check TEMPORAL_NAMESPACE.`;
  if (status === GRPC.permissionDenied || status === GRPC.unauthenticated) {
    return `refused access to namespace "${namespace}" (${details}). Check TEMPORAL_API_KEY or the client certificate.`;
  }
  return `cannot be reached (${details.trim()}). Check TEMPORAL_ADDRESS and TEMPORAL_TLS; with no address, the embedded server is used.`;
}
