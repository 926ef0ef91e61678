import { z } from 'zod';
import type { RunHandle } from '../client/run-handle.js';
import { hasEnded, type RunResult, type RunSummary } from '../contract/run.js';
import { asConflict } from './start.js';
import { waitFor } from './waiting.js';

/** Long enough for a live worker to take the call in, so that the status returned is not the one before it. */
const TAKEN_IN_MS = 3000;

const request = z.string().max(400).describe('The `waiting.id` of the request that was shown. No other is released.');
const verdict = z.strictObject({ request, reason: z.string().max(10_000).optional().describe('The model is told') });

/** One way to steer a run, as REST and MCP both offer it. */
export interface Steering {
  summary: string;
  input: z.ZodObject;
  send(run: RunHandle, input: unknown): Promise<RunSummary>;
}

function steering<Input extends z.ZodObject>(
  summary: string,
  input: Input,
  send: (run: RunHandle, input: z.output<Input>) => Promise<void>,
  isTakenIn: (result: RunResult, input: z.output<Input>) => boolean,
): Steering {
  return {
    summary,
    input,
    async send(run, given) {
      const parsed = input.parse(given);
      await send(run, parsed).catch(asConflict);
      return waitFor(run, { ms: TAKEN_IN_MS, until: (result) => isTakenIn(result, parsed) });
    },
  };
}

const nothing = z.strictObject({});
const isReleased = ({ waiting }: RunResult, input: { request: string }): boolean => waiting?.id !== input.request;

export const STEERING = {
  pause: steering(
    'Hold the run before its next action',
    nothing,
    (run) => run.pause(),
    () => true,
  ),
  resume: steering(
    'Go on with a paused run',
    nothing,
    (run) => run.resume(),
    ({ status }) => status !== 'paused',
  ),
  cancel: steering(
    'End the run before its next action',
    nothing,
    (run) => run.cancel(),
    ({ status }) => hasEnded(status),
  ),
  approve: steering('Approve what the run is waiting for', verdict, (run, input) => run.approve(input), isReleased),
  deny: steering('Deny what the run is waiting for', verdict, (run, input) => run.deny(input), isReleased),
  answer: steering(
    "Answer the agent's question",
    z.strictObject({
      request,
      text: z.string().min(1).max(10_000),
      secret: z.boolean().optional().describe('Keep it from the model, which gets a placeholder to type'),
    }),
    (run, { text, ...options }) => run.answer(text, options),
    isReleased,
  ),
};
