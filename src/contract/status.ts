// Apart from the schemas, so that a bundle can use it without zod.
export const OPEN_STATUSES = ['queued', 'running', 'paused', 'waiting'] as const;
export const ENDED_STATUSES = ['completed', 'failed', 'exhausted', 'stuck', 'cancelled', 'error'] as const;
export const STATUSES = [...OPEN_STATUSES, ...ENDED_STATUSES] as const;
export type Status = (typeof STATUSES)[number];
export type EndedStatus = (typeof ENDED_STATUSES)[number];

export function hasEnded(status: Status): status is EndedStatus {
  return ENDED_STATUSES.some((ended) => ended === status);
}
