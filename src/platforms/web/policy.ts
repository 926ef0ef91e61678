import { lookup } from 'node:dns/promises';
import { BlockList } from 'node:net';
import type { CDPSession } from 'playwright-core';
import { clip } from '../../contract/describe.js';
import { onSites } from '../../contract/sites.js';
import { ownPorts } from '../../local/ports.js';

const LOOPBACK = new BlockList();
LOOPBACK.addSubnet('127.0.0.0', 8);
LOOPBACK.addSubnet('0.0.0.0', 8);
LOOPBACK.addSubnet('::', 127, 'ipv6');
const LOOPBACK_NAMES = [
  'localhost',
  'localhost.',
  '*.localhost',
  '*.localhost.',
  '127.*',
  '0.0.0.0',
  '[::1]',
  '[::]',
  '[::ffff:*]',
];

export const OWN_PORT = "that port is Steadyhand's own";

/** Why the browser may not show a URL, if it may not. */
export function refusal(url: string, allow: string[] | undefined): string | undefined {
  if (url === 'about:blank' || url === 'about:srcdoc') return undefined;
  if (!/^https?:/.test(url)) return 'only http and https addresses can be opened';
  return allow && !onSites(url, allow) ? `this job allows only ${allow.join(', ')}` : undefined;
}

export function blockedNote(url: string, why: string): string {
  return `The browser did not go to ${clip(url, 200)}: ${why}.`;
}

export async function isOwnPort(url: string, ports: number[]): Promise<boolean> {
  const { hostname, port } = new URL(url);
  if (!ports.includes(Number(port))) return false;
  if (/(^|\.)localhost\.?$/.test(hostname)) return true;
  const addresses = await lookup(hostname.replaceAll(/[[\]]/g, ''), { all: true }).catch(() => []);
  return addresses.some(({ address, family }) => LOOPBACK.check(address, family === 6 ? 'ipv6' : 'ipv4'));
}

/** Interception never sees a WebSocket, so these ports are also put offline for each page and its workers. */
export async function cutOff(session: CDPSession, ports: number[]): Promise<void> {
  const conditions = { offline: true, latency: 0, downloadThroughput: -1, uploadThroughput: -1 };
  const rules = ports.map((port) => ({ urlPattern: `ws{s}?://*:${port}/*`, ...conditions }));
  await session.send('Network.emulateNetworkConditionsByRule', { matchedNetworkConditions: rules });
}

/** For the ports known at the start, this also holds in shared and service workers. */
export function resolverRules(): string[] {
  const rules = ownPorts().flatMap((port) => LOOPBACK_NAMES.map((name) => `MAP ${name}:${port} ~NOTFOUND`));
  return rules.length > 0 ? [`--host-resolver-rules=${rules.join(',')}`] : [];
}
