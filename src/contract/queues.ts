import type { PlatformName } from './platform.js';

/** Workflows and model calls. */
export const SHARED_QUEUE = 'steadyhand';

/** `open` alone, polled by the workers that have a free seat. */
export function platformQueue(platform: PlatformName): string {
  return `steadyhand-${platform}`;
}

/** The sessions that one platform worker holds. */
export function workerQueue(name: string): string {
  return `steadyhand-worker-${name}`;
}

/** Everything of one run or batch that is its own worker, so that a new task never wakes an old one. */
export function privateQueue(id: string): string {
  return `steadyhand-private-${id}`;
}

export function isPrivateQueue(queue: string): boolean {
  return queue.startsWith(privateQueue(''));
}

/** Short, since it is how long a run stalls when a worker dies holding one of its tasks. */
export const WORKFLOW_TASK_TIMEOUT_MS = 3000;
