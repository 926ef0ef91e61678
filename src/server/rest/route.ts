import type { Context } from 'hono';
import { z } from 'zod';
import type { Client } from '../../client/client.js';
import { messageOf, UsageError } from '../../contract/errors.js';
import { runIdSchema } from '../../contract/job.js';
import { parseInput } from '../../contract/mistakes.js';

const DEEPEST_BODY = 64;

export const idSchema = z.object({ id: runIdSchema });

export function wholeNumber(least: number, most: number): z.ZodCoercedNumber {
  return z.coerce.number().int().min(least).max(most);
}

interface Description {
  method: 'get' | 'post';
  /** Under /api, with parameters as `:name`. */
  path: string;
  /** OpenAPI's operation id. */
  name: string;
  summary: string;
  /** The schema of the JSON that it returns, or another media type. */
  returns: z.ZodType | string;
  /** A status of success besides 200, and what it means. */
  also?: Record<number, string>;
}

/** A call of the API. The router and the OpenAPI document are both made from these. */
export interface Route extends Description {
  /** Those of the path and those of the query. */
  parameters: z.ZodObject;
  body?: z.ZodType;
  handle(client: Client, context: Context): Promise<Response>;
}

interface Call<Parameters, Body> {
  client: Client;
  parameters: Parameters;
  body: Body;
  /** The body as it was sent. */
  written: unknown;
  context: Context;
}

function isDeeperThan(value: unknown, levels: number): boolean {
  return (
    value instanceof Object && (levels === 0 || Object.values(value).some((inner) => isDeeperThan(inner, levels - 1)))
  );
}

async function readBody({ req }: Context): Promise<unknown> {
  const text = await req.text();
  let value: unknown;
  try {
    value = text.trim() ? JSON.parse(text) : {};
  } catch (error) {
    throw new UsageError(`The body is not JSON: ${messageOf(error)}`);
  }
  if (isDeeperThan(value, DEEPEST_BODY)) throw new UsageError(`The body is nested more than ${DEEPEST_BODY} deep.`);
  return value;
}

/** `answer` returns a response, or a value to send as JSON. */
export function route<Parameters extends z.ZodObject, Body extends z.ZodType = z.ZodUnknown>(
  description: Description & { parameters: Parameters; body?: Body },
  answer: (call: Call<z.output<Parameters>, z.output<Body> | undefined>) => Promise<object>,
): Route {
  return {
    ...description,
    async handle(client, context) {
      const parameters = parseInput(description.parameters, { ...context.req.query(), ...context.req.param() });
      const written = description.body && (await readBody(context));
      const body = description.body && parseInput(description.body, written);
      const answered = await answer({ client, parameters, body, written, context });
      return answered instanceof Response ? answered : context.json(answered);
    },
  };
}
