import { z } from 'zod';
import { toJsonSchema } from '../../contract/shorthand.js';
import { packageVersion } from '../../local/package.js';
import type { Route } from './route.js';

function asJson(schema: z.ZodType): object {
  const { $schema: _, ...described } = toJsonSchema(schema);
  return { 'application/json': { schema: described } };
}

function operationOf({ path, name, summary, parameters, body, returns, also = {} }: Route): object {
  const { properties = {}, required = [] } = toJsonSchema(parameters);
  const content = typeof returns === 'string' ? { [returns]: {} } : asJson(returns);
  const successes = Object.entries({ 200: 'Success', ...also }).map(([status, description]) => [
    status,
    { description, content },
  ]);
  return {
    operationId: name,
    summary,
    parameters: Object.entries(properties).map(([parameter, schema]) => ({
      name: parameter,
      in: path.includes(`:${parameter}`) ? 'path' : 'query',
      required: required.includes(parameter),
      schema,
    })),
    requestBody: body && { required: !body.safeParse({}).success, content: asJson(body) },
    responses: { ...Object.fromEntries(successes), default: { $ref: '#/components/responses/refusal' } },
  };
}

export function openApiDocument(routes: Route[]): object {
  const paths: Record<string, object> = {};
  for (const route of routes) {
    const path = `/api${route.path.replaceAll(/:(\w+)/g, '{$1}')}`;
    paths[path] = { ...paths[path], [route.method]: operationOf(route) };
  }
  return {
    openapi: '3.1.0',
    info: { title: 'Steadyhand', version: packageVersion() },
    security: [{ token: [] }],
    paths,
    components: {
      securitySchemes: { token: { type: 'http', scheme: 'bearer' } },
      responses: { refusal: { description: 'The cause, in words', content: asJson(z.object({ error: z.string() })) } },
    },
  };
}
